//! From the model to the bytes of a class file.

mod code;
mod pool;

use lectern_source::{Diagnostic, Span};

use self::pool::Pool;
use crate::{Attribute, Class, Field, JavaString, Method, Opcode, Operand, Part};

pub(crate) const MAGIC: u32 = 0xcafe_babe;

/// The most slots in a constant pool.
const MAX_POOL_SLOTS: usize = 65534;

impl Class {
    /// The class file of a class that has been through [`Class::finish`]. It fails only where
    /// something exceeds the format's limits, or a label was never placed.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let mut writer = Writer { class: self, pool: Pool::default(), out: Output::default() };
        writer.body()?;
        let Writer { mut pool, out: body, .. } = writer;
        let mut entries = Output::default();
        let slots = pool.write(&mut entries);
        within(self.span, "slots in the constant pool", slots, MAX_POOL_SLOTS)?;
        within(self.span, "bytes in one string or name", pool.longest_text, JavaString::MAX_BYTES)?;
        let mut file = Output(Vec::with_capacity(10 + entries.0.len() + body.0.len()));
        file.u4(MAGIC).u2(self.version.minor).u2(self.version.major);
        file.u2(slots as u16 + 1).bytes(&entries.0).bytes(&body.0);
        Ok(file.0)
    }
}

type Written = Result<(), Diagnostic>;

fn within(span: Span, what: &str, count: usize, limit: usize) -> Written {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::error(
        span,
        format!("there are {count} {what}, but the JVM's limit is {limit}"),
    ))
}

/// Big-endian bytes.
#[derive(Default)]
struct Output(Vec<u8>);

impl Output {
    fn u1(&mut self, value: u8) -> &mut Output {
        self.0.push(value);
        self
    }

    fn u2(&mut self, value: u16) -> &mut Output {
        self.bytes(&value.to_be_bytes())
    }

    fn u4(&mut self, value: u32) -> &mut Output {
        self.bytes(&value.to_be_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Output {
        self.0.extend_from_slice(bytes);
        self
    }
}

struct Writer<'a> {
    class: &'a Class,
    pool: Pool<'a>,
    out: Output,
}

/// A list of attributes that is being written.
struct Attributes {
    count_at: usize,
    count: usize,
}

impl<'a> Writer<'a> {
    /// All that follows the pool.
    fn body(&mut self) -> Written {
        let class = self.class;
        for code in class.methods.iter().flat_map(|method| &method.code) {
            for (_, instruction) in code.instructions() {
                if let (Opcode::Ldc, Operand::Constant(loaded)) =
                    (instruction.opcode, &instruction.operand)
                {
                    self.pool.constant(loaded);
                }
            }
        }
        self.out.u2(class.access).u2(self.pool.class(&class.name));
        self.out.u2(class.superclass.as_ref().map_or(0, |name| self.pool.class(name)));
        self.classes("interfaces", &class.interfaces)?;
        self.count("fields", class.fields.len())?;
        class.fields.iter().try_for_each(|field| self.field(field))?;
        self.count("methods", class.methods.len())?;
        class.methods.iter().try_for_each(|method| self.method(method))?;
        let mut list = self.begin_attributes();
        if let Some(file) = &class.source_file {
            let index = self.pool.utf8(file);
            self.index_attribute(&mut list, "SourceFile", index)?;
        }
        self.other_attributes(&mut list, &class.attributes)?;
        if !self.pool.bootstraps.is_empty() {
            self.attribute(&mut list, "BootstrapMethods", Writer::bootstraps)?;
        }
        Ok(())
    }

    fn count(&mut self, what: &str, count: usize) -> Written {
        self.out.u2(count as u16);
        within(self.class.span, what, count, u16::MAX.into())
    }

    fn classes(&mut self, what: &str, names: &'a [crate::Name]) -> Written {
        self.count(what, names.len())?;
        names.iter().for_each(|name| _ = self.out.u2(self.pool.class(name)));
        Ok(())
    }

    fn bootstraps(&mut self) -> Written {
        self.count("bootstrap methods", self.pool.bootstraps.len())?;
        for (method, arguments) in std::mem::take(&mut self.pool.bootstraps) {
            self.out.u2(method);
            self.count("bootstrap arguments", arguments.len())?;
            arguments.into_iter().for_each(|argument| _ = self.out.u2(argument));
        }
        Ok(())
    }

    fn field(&mut self, field: &'a Field) -> Written {
        self.out
            .u2(field.access)
            .u2(self.pool.utf8(&field.name))
            .u2(self.pool.utf8(&field.descriptor));
        let mut list = self.begin_attributes();
        if let Some(value) = &field.value {
            let index = self.pool.constant(value);
            self.index_attribute(&mut list, "ConstantValue", index)?;
        }
        self.other_attributes(&mut list, &field.attributes)
    }

    fn method(&mut self, method: &'a Method) -> Written {
        self.out
            .u2(method.access)
            .u2(self.pool.utf8(&method.name))
            .u2(self.pool.utf8(&method.descriptor));
        let mut list = self.begin_attributes();
        if let Some(code) = &method.code {
            self.attribute(&mut list, "Code", |writer| writer.code(method, code))?;
        }
        if !method.throws.is_empty() {
            self.attribute(&mut list, "Exceptions", |writer| {
                writer.classes("exceptions", &method.throws)
            })?;
        }
        self.other_attributes(&mut list, &method.attributes)
    }

    fn begin_attributes(&mut self) -> Attributes {
        Attributes { count_at: self.out.u2(0).0.len() - 2, count: 0 }
    }

    fn attribute(
        &mut self,
        list: &mut Attributes,
        name: &'a str,
        contents: impl FnOnce(&mut Self) -> Written,
    ) -> Written {
        let start = self.out.u2(self.pool.utf8(name)).u4(0).0.len();
        contents(self)?;
        let length = (self.out.0.len() - start) as u32;
        self.out.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
        list.count += 1;
        self.out.0[list.count_at..][..2].copy_from_slice(&(list.count as u16).to_be_bytes());
        within(self.class.span, "attributes", list.count, u16::MAX.into())
    }

    fn index_attribute(&mut self, list: &mut Attributes, name: &'a str, index: u16) -> Written {
        self.attribute(list, name, |writer| {
            writer.out.u2(index);
            Ok(())
        })
    }

    fn other_attributes(&mut self, list: &mut Attributes, attributes: &'a [Attribute]) -> Written {
        attributes.iter().try_for_each(|attribute| {
            self.attribute(list, &attribute.name, |Writer { out, pool, .. }| {
                for part in &attribute.parts {
                    match part {
                        Part::U1(value) => out.u1(*value),
                        Part::U2(value) => out.u2(*value),
                        Part::U4(value) => out.u4(*value),
                        Part::Bytes(bytes) => out.bytes(bytes),
                        Part::Constant(constant) => out.u2(pool.constant(constant)),
                    };
                }
                Ok(())
            })
        })
    }
}
