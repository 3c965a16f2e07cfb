//! From the model to Jasmin text, which stays within Jasmin 2.4's syntax wherever that has any.

use std::fmt::{self, Display, Formatter};

use lectern_source::Span;

use super::print_attributes::{attributes, raw_attribute};
use super::words::{Access, Word, double_text, float_text, word};
use crate::descriptor::interface_count;
use crate::{
    Class, Code, Constant, Dynamic, Field, Form, Handle, Instruction, Item, JavaString, Label,
    Member, Method, Opcode, Operand, StackMap, Type, Version, access,
};

impl Class {
    /// The text of a class that has been through [`Class::finish`].
    pub fn to_jasmin(&self) -> String {
        Listing { class: self, remark: &|_| None }.to_string()
    }
}

/// A class as text, with a comment at the end of any line for which `remark` has one.
pub(crate) struct Listing<'a> {
    pub class: &'a Class,
    pub remark: &'a dyn Fn(Subject) -> Option<String>,
}

/// What a line of a [`Listing`] shows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    /// The class, a field or a method.
    Declaration { flags: u16, span: Span },
    /// With the index of its method.
    Instruction { method: usize, span: Span },
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let class = self.class;
        if class.version != Version::JASMIN {
            writeln!(f, ".bytecode {}.{}", class.version.major, class.version.minor)?;
        }
        if let Some(file) = &class.source_file {
            match word(file).to_string() {
                bare if bare == *file => writeln!(f, ".source {bare}")?,
                _ => writeln!(f, ".source {}", JavaString::from(file.as_str()))?,
            }
        }
        let directive = if class.is_interface() { ".interface" } else { ".class" };
        let flags = class.access & !(access::SUPER | access::INTERFACE);
        let line =
            format_args!("{directive} {}{}", Access { flags, of_method: false }, word(&class.name));
        self.line(f, line, Subject::Declaration { flags: class.access, span: class.span })?;
        class.superclass.iter().try_for_each(|name| writeln!(f, ".super {}", word(name)))?;
        class.interfaces.iter().try_for_each(|name| writeln!(f, ".implements {}", word(name)))?;
        attributes(f, "", &class.attributes)?;
        if !class.fields.is_empty() {
            writeln!(f)?;
        }
        class.fields.iter().try_for_each(|field| self.field(f, field))?;
        class
            .methods
            .iter()
            .enumerate()
            .try_for_each(|(index, method)| self.method(f, index, method))
    }
}

impl Listing<'_> {
    fn line(&self, f: &mut Formatter, text: fmt::Arguments, subject: Subject) -> fmt::Result {
        let Some(remark) = (self.remark)(subject) else { return writeln!(f, "{text}") };
        let text = text.to_string();
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        writeln!(f, "{first:<39} ; {}{rest}", remark.replace(char::is_control, " "))
    }

    fn field(&self, f: &mut Formatter, field: &Field) -> fmt::Result {
        let value = field.value.as_ref().map_or(String::new(), |value| format!(" = {value}"));
        let flags = Access { flags: field.access, of_method: false };
        let (name, descriptor) = (word(&field.name), word(&field.descriptor));
        let line = format_args!(".field {flags}{name} {descriptor}{value}");
        self.line(f, line, Subject::Declaration { flags: field.access, span: field.span })?;
        if !field.attributes.is_empty() {
            attributes(f, "    ", &field.attributes)?;
            writeln!(f, ".end field")?;
        }
        Ok(())
    }

    fn method(&self, f: &mut Formatter, index: usize, method: &Method) -> fmt::Result {
        let flags = Access { flags: method.access, of_method: true };
        let line = format_args!(".method {flags}{}", Word([&method.name, &method.descriptor]));
        writeln!(f)?;
        self.line(f, line, Subject::Declaration { flags: method.access, span: method.span })?;
        method.throws.iter().try_for_each(|name| writeln!(f, "    .throws {}", word(name)))?;
        attributes(f, "    ", &method.attributes)?;
        if let Some(code) = &method.code {
            self.code(f, index, code)?;
        }
        writeln!(f, ".end method")
    }

    fn code(&self, f: &mut Formatter, method: usize, code: &Code) -> fmt::Result {
        let name = |label| LabelName(code, label);
        writeln!(f, "    .limit stack {}\n    .limit locals {}", code.max_stack, code.max_locals)?;
        let mut previous = &[][..];
        for item in &code.items {
            match item {
                Item::Instruction(instruction) => {
                    let subject = Subject::Instruction { method, span: instruction.span };
                    self.line(f, format_args!("    {}", instruction.display(code)), subject)?;
                }
                Item::Label(label) => writeln!(f, "{}:", name(*label))?,
                Item::Line(line) => writeln!(f, "    .line {line}")?,
                Item::Comment(text) => text.lines().try_for_each(|line| {
                    let is_unsafe = |letter: char| letter.is_control() && letter != '\t';
                    writeln!(f, "    ; {}", line.replace(is_unsafe, " "))
                })?,
                Item::Frame(_) if !self.class.version.has_frames() => {}
                Item::Frame(map) => {
                    frame(f, code, map, previous)?;
                    previous = &map.locals;
                }
            }
        }
        for handler in &code.handlers {
            let class = match handler.class.as_deref() {
                None => "all".into(),
                Some("all") => "'all'".into(),
                Some(class) => word(class).to_string(),
            };
            let [start, end, target] = [handler.start, handler.end, handler.target].map(name);
            writeln!(f, "    .catch {class} from {start} to {end} using {target}")?;
        }
        for variable in &code.variables {
            let Some(called) = &variable.name else { continue };
            write!(
                f,
                "    .var {} is {} {}",
                variable.slot,
                word(called),
                word(&variable.descriptor)
            )?;
            if let Some(signature) = &variable.signature {
                write!(f, " signature {}", JavaString::from(signature.as_str()))?;
            }
            match variable.range {
                Some((start, end)) => writeln!(f, " from {} to {}", name(start), name(end))?,
                None => writeln!(f)?,
            }
        }
        // After an instruction, `.attribute` belongs to the code rather than to the method.
        code.attributes.iter().try_for_each(|attribute| raw_attribute(f, "    ", attribute))
    }
}

fn frame(f: &mut Formatter, code: &Code, map: &StackMap, previous: &[Type<Label>]) -> fmt::Result {
    let kept = map.locals.iter().zip(previous).take_while(|(new, old)| new == old).count();
    match kept {
        0 => writeln!(f, "    .stack")?,
        _ if kept == previous.len() => writeln!(f, "    .stack use locals")?,
        _ => writeln!(f, "    .stack use {kept} locals")?,
    }
    let locals = map.locals[kept..].iter().map(|ty| ("locals", ty));
    for (place, ty) in locals.chain(map.stack.iter().map(|ty| ("stack", ty))) {
        write!(f, "        {place} ")?;
        match ty {
            Type::Top | Type::ReturnAddress(_) => writeln!(f, "Top"),
            Type::Int => writeln!(f, "Integer"),
            Type::Float => writeln!(f, "Float"),
            Type::Long => writeln!(f, "Long"),
            Type::Double => writeln!(f, "Double"),
            Type::Null => writeln!(f, "Null"),
            Type::UninitializedThis => writeln!(f, "UninitializedThis"),
            Type::Object(class) => writeln!(f, "Object {}", word(class)),
            Type::Uninitialized(site) => writeln!(f, "Uninitialized {}", LabelName(code, *site)),
        }?;
    }
    writeln!(f, "    .end stack")
}

struct LabelName<'a>(&'a Code, Label);

impl Display for LabelName<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0.label_name(self.1) {
            Some(name) => word(name).fmt(f),
            None => write!(f, "L{}", self.1.index()),
        }
    }
}

impl Instruction {
    /// As Jasmin text, which is several lines for a switch. `code` gives the labels' names.
    pub fn display(&self, code: &Code) -> impl Display {
        fmt::from_fn(move |f| self.write_text(f, code))
    }

    fn write_text(&self, f: &mut Formatter, code: &Code) -> fmt::Result {
        let form = self.opcode.form();
        let suffix = |wide: bool| if wide { "_w" } else { "" };
        f.write_str(self.opcode.mnemonic())?;
        match &self.operand {
            Operand::None => Ok(()),
            Operand::Int(value) => write!(f, " {value}"),
            Operand::Local { slot, wide } => write!(f, "{} {slot}", suffix(*wide)),
            Operand::Increment { slot, by, wide } => write!(f, "{} {slot} {by}", suffix(*wide)),
            Operand::Constant(Constant::Class(class)) | Operand::Class(class) => {
                write!(f, " {}", word(class))
            }
            Operand::Constant(constant) => write!(f, " {constant}"),
            Operand::Label(label) => write!(f, " {}", LabelName(code, *label)),
            Operand::Switch(switch) => {
                if let (Form::Table, Some(low), Some(high)) =
                    (form, switch.cases.first(), switch.cases.last())
                {
                    write!(f, " {} {}", low.0, high.0)?;
                }
                for &(key, label) in &switch.cases {
                    match form {
                        Form::Table => write!(f, "\n        {}", LabelName(code, label))?,
                        _ => write!(f, "\n        {key} : {}", LabelName(code, label))?,
                    }
                }
                write!(f, "\n        default : {}", LabelName(code, switch.default))
            }
            Operand::Member(member) => {
                let is_interface_call = self.opcode == Opcode::Invokeinterface;
                write_member(f, member, form == Form::Field, is_interface_call)?;
                match interface_count(&member.descriptor) {
                    Some(count) if is_interface_call => write!(f, " {count}"),
                    _ => Ok(()),
                }
            }
            Operand::CallSite(site) => write!(f, " {}{site}", Word([&site.name, &site.descriptor])),
            Operand::Primitive(element) => write!(f, " {}", element.name),
            Operand::MultiArray { descriptor, dimensions } => {
                write!(f, " {} {dimensions}", word(descriptor))
            }
        }
    }
}

fn write_member(
    f: &mut Formatter,
    member: &Member,
    is_field: bool,
    implies_interface: bool,
) -> fmt::Result {
    let Member { class, name, descriptor, on_interface } = member;
    if is_field {
        return write!(f, " {} {}", Word([class, "/", name]), word(descriptor));
    }
    let mark = if *on_interface && !implies_interface { " interface" } else { "" };
    write!(f, "{mark} {}", Word([class, "/", name, descriptor]))
}

/// As an operand: bare if it is a number or a string, and otherwise after a word for its kind.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Constant::Int(value) => write!(f, "{value}"),
            Constant::Long(value) => write!(f, "{value}"),
            Constant::Float(bits) => f.write_str(&float_text(*bits)),
            Constant::Double(bits) => f.write_str(&double_text(*bits)),
            Constant::String(text) => write!(f, "{text}"),
            Constant::Class(name) => write!(f, "class {}", word(name)),
            Constant::MethodType(descriptor) => write!(f, "methodtype {}", word(descriptor)),
            Constant::MethodHandle(handle) => write!(f, "methodhandle {handle}"),
            Constant::Dynamic(dynamic) => {
                write!(f, "dynamic {} {}{dynamic}", word(&dynamic.name), word(&dynamic.descriptor))
            }
            Constant::Utf8(text) => write!(f, "utf8 {text}"),
            Constant::NameAndType(pair) => {
                write!(f, "nameandtype {} {}", word(&pair.0), word(&pair.1))
            }
            Constant::Module(name) => write!(f, "module {}", word(name)),
            Constant::Package(name) => write!(f, "package {}", word(name)),
        }
    }
}

/// A constant in a place where nothing else tells a `long` from an `int`.
pub(super) fn typed(constant: &Constant) -> impl Display {
    let prefix = if matches!(constant, Constant::Long(_)) { "long " } else { "" };
    fmt::from_fn(move |f| write!(f, "{prefix}{constant}"))
}

impl Display for Handle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let kind = Handle::KINDS[usize::from(self.kind) - 1];
        f.write_str(kind)?;
        write_member(f, &self.member, self.is_field(), kind == "invokeinterface")
    }
}

/// The bootstrap method and its arguments, after a blank.
impl Display for Dynamic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, " {} {{", self.bootstrap)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", typed(argument)))?;
        f.write_str(" }")
    }
}
