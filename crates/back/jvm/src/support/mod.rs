//! The run-time support of a compiled program: static methods of `Main`, each written only if some
//! code calls it. The host primitives are among them, as `rt$write` for `host_write`.

mod process;
mod streams;
mod values;

use lectern_classfile::Name;
use lectern_classfile::descriptor::Signature;

pub(crate) use self::process::{RAISED, write_main, write_run};
pub(crate) use self::streams::write_stream_method;
use crate::routine::{Callee, Routine, Var};

/// Writes a method, given its parameters.
type Writer = fn(&mut Routine, &[Var]);

/// Each with its name and descriptor.
const METHODS: &[(&str, Writer)] = &[
    ("rt$exit(I)V", process::exit),
    ("rt$die(Ljava/lang/String;)V", process::die),
    ("rt$raise(Ljava/lang/Object;)Ljava/lang/Throwable;", process::raise),
    ("rt$catch(Ljava/lang/Throwable;)V", process::catch),
    ("rt$line(Ljava/lang/Throwable;Z)I", process::line),
    ("rt$prepare_traces()V", process::prepare_traces),
    ("rt$argument_count()I", process::argument_count),
    ("rt$argument_byte(II)I", process::argument_byte),
    ("rt$buffer_system_out()V", streams::buffer_system_out),
    ("rt$write_byte(II)V", streams::write_byte),
    ("rt$write(I[BII)V", streams::write),
    ("rt$write(I[BIIII)V", streams::write_window),
    ("rt$flush(I)V", streams::flush),
    ("rt$read_byte()I", streams::read_byte),
    ("rt$sin(D)D", |code, params| strict_math(code, params, "sin(D)D")),
    ("rt$cos(D)D", |code, params| strict_math(code, params, "cos(D)D")),
    ("rt$tan(D)D", |code, params| strict_math(code, params, "tan(D)D")),
    ("rt$exp(D)D", |code, params| strict_math(code, params, "exp(D)D")),
    ("rt$log(D)D", |code, params| strict_math(code, params, "log(D)D")),
    ("rt$atan2(DD)D", |code, params| strict_math(code, params, "atan2(DD)D")),
    ("rt$pow(DD)D", |code, params| strict_math(code, params, "pow(DD)D")),
    ("rt$bytes(Ljava/lang/String;)[B", values::bytes),
    ("rt$box(J)Ljava/lang/Object;", values::box_integer),
    ("rt$differ(Ljava/lang/Object;Ljava/lang/Object;)Z", values::differ),
    ("rt$pack(Ljava/lang/Object;II)[Ljava/lang/Object;", values::pack),
    ("rt$packed_array([Ljava/lang/Object;)Ljava/lang/Object;", values::packed_array),
    ("rt$packed_number([Ljava/lang/Object;I)I", values::packed_number),
];

fn strict_math(code: &mut Routine, params: &[Var], method: &str) {
    code.load_all(params);
    code.invoke(&format!("java/lang/StrictMath/{method}"));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Support(usize);

impl Support {
    /// By its name and descriptor.
    pub(crate) fn named(text: &str) -> Option<Support> {
        METHODS.iter().position(|&(known, _)| known == text).map(Support)
    }

    pub(crate) fn write(self) -> Routine {
        let (text, write) = METHODS[self.0];
        let (name, descriptor) = text.split_at(text.find('(').expect("it has a descriptor"));
        let signature = Signature::parse(descriptor).expect("the descriptor is well formed");
        let params = signature.parameters().map(Name::from).collect();
        let mut code = Routine::new(&Callee::new(name, params, signature.result.map(Name::from)));
        let params = code.params();
        write(&mut code, &params);
        code.ret();
        code
    }
}
