//! In the model style, prints through `System.out` wherever that gives the library's bytes. Floats
//! stay with the library, since Java 17 does not always print the fewest digits.

use lectern_ir::{Opcode, Origin, Value};

use super::Translator;
use crate::Style;
use crate::literals::push_string;

impl Translator<'_> {
    /// Writes a call, given as its callee and arguments, if `PrintStream` can stand in for it.
    pub(super) fn print_plainly(&mut self, call: &[Value]) -> bool {
        let (body, decls) = (self.body, self.program.decls);
        let (Style::Model, &[callee, item]) = (self.program.options.style, call) else {
            return false;
        };
        let Some(callee) = body.function_of(callee).map(|id| &decls.functions[id]) else {
            return false;
        };
        let text = (body[item].op == Opcode::Bytes).then(|| &decls.bytes[body[item].handle()]);
        let descriptor = match callee.name.as_str() {
            _ if callee.origin != Origin::Library => return false,
            "io_write_i32" => "I",
            "io_write_i64" => "J",
            "io_write_bool" => "Z",
            "io_write_char" if body.bits_of(item).is_some_and(|c| (0..128).contains(&c)) => "C",
            "io_write_bytes" if text.is_some_and(|text| text.is_ascii()) => "Ljava/lang/String;",
            _ => return false,
        };
        self.code.get_static("java/lang/System/out Ljava/io/PrintStream;");
        match text {
            Some(text) => push_string(&mut self.code, text),
            None => self.push(item),
        }
        self.code.invoke_virtual(&format!("java/io/PrintStream/print({descriptor})V"));
        true
    }
}
