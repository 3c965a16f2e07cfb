//! How data looks in C.
//!
//! A reference and a place are both a pointer: to a record, or to the first element of an array or
//! a vector. An object's header lies before that address.

use lectern_ir::{Record, Shape, ShapeKind, Sig, Type};

use crate::expr::Expr;
use crate::names::BASE;
use crate::{Need, Program, Writer};

impl Program<'_> {
    /// What a reference or a place of this shape points to.
    pub(crate) fn pointee(&self, shape: Shape) -> Shape {
        match self.decls.types[shape] {
            ShapeKind::Array(element, _) | ShapeKind::Vector(element) => element,
            _ => shape,
        }
    }

    /// Whether `any` tells this record by a tag.
    pub(crate) fn is_tagged(&self, shape: Shape) -> bool {
        self.survey.needs_classes && self.objects.is_pair(shape)
    }

    /// The parent, unless there is nothing to inherit.
    pub(crate) fn base_of(&self, record: Record) -> Option<Record> {
        let types = &self.decls.types;
        types.records[record]
            .parent
            .filter(|&parent| types.size_of(types.records[parent].shape) > 0)
    }
}

impl Writer<'_> {
    /// The declaration of `name`, which may be any declarator, or empty for the type alone.
    pub(crate) fn declare(&mut self, ty: Type, name: &str) -> String {
        let base = match ty {
            Type::Void => "void".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::I32 => "int32_t".to_owned(),
            Type::I64 => "int64_t".to_owned(),
            Type::F32 | Type::F64 => {
                self.support("rt_rounding");
                if ty == Type::F32 { "float" } else { "double" }.to_owned()
            }
            Type::Any => self.support("any"),
            Type::Ref(shape) | Type::Place(shape) => {
                return self.declare_pointer(self.program.pointee(shape), name);
            }
            Type::Slice(element) => {
                self.needs.insert(Need::Slice(element));
                self.program.names.slices[element].clone()
            }
            Type::Func(sig) => {
                self.needs.insert(Need::FunctionType(sig));
                format!("rt_function{}", sig.as_u32())
            }
            Type::Lanes => unreachable!("only lowered code has lanes"),
            Type::Addr => return format!("void *{name}"),
        };
        joined(base, name)
    }

    fn declare_pointer(&mut self, pointee: Shape, name: &str) -> String {
        match self.program.decls.types[pointee] {
            ShapeKind::Array(..) => self.declare_memory(pointee, &format!("(*{name})")),
            ShapeKind::Record(record) => format!("{} *{name}", self.record(record)),
            _ => lectern_source::with_stack(|| self.declare_memory(pointee, &format!("*{name}"))),
        }
    }

    pub(crate) fn declare_memory(&mut self, mut shape: Shape, name: &str) -> String {
        let mut name = name.to_owned();
        loop {
            match self.program.decls.types[shape] {
                ShapeKind::Scalar(ty) => return self.declare(ty, &name),
                ShapeKind::Narrow { bytes, signed } => {
                    return joined(
                        format!("{}int{}_t", if signed { "" } else { "u" }, 8 * bytes),
                        &name,
                    );
                }
                ShapeKind::Record(record) => {
                    self.needs.insert(Need::Fields(record));
                    return joined(self.record(record), &name);
                }
                ShapeKind::Array(element, length) => {
                    name += &format!("[{}]", length.max(1));
                    shape = element;
                }
                ShapeKind::Vector(_) => unreachable!("a vector exists only behind a reference"),
            }
        }
    }

    pub(crate) fn type_name(&mut self, ty: Type) -> String {
        self.declare(ty, "")
    }

    pub(crate) fn size_of(&mut self, shape: Shape) -> Expr {
        Expr::call("sizeof", [self.declare_memory(shape, "")])
    }

    pub(crate) fn record(&mut self, record: Record) -> String {
        self.needs.insert(Need::Record(record));
        self.program.names.records[record].clone()
    }

    pub(crate) fn class(&mut self, shape: Shape) -> Expr {
        self.needs.insert(Need::Class(shape));
        Expr::word(&self.program.names.classes[shape])
    }

    /// In C, a reference does not convert upward by itself.
    pub(crate) fn convert(&mut self, value: Expr, from: Type, to: Type) -> Expr {
        if from == to || value.text == "NULL" { value } else { value.cast(&self.type_name(to)) }
    }

    /// A function's head, from its result type on.
    pub(crate) fn head(&mut self, result: Type, name: &str, params: &[String]) -> String {
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        self.declare(result, &format!("{name}({params})"))
    }

    pub(crate) fn define_fields(&mut self, record: Record) -> String {
        let Program { decls, names, .. } = self.program;
        let base = self.program.base_of(record).map(|base| (decls.types.records[base].shape, BASE));
        let fields = decls.types.records[record].fields.iter();
        let fields = fields.map(|&field| (decls.types.fields[field].shape, &*names.fields[field]));
        let declare = |(shape, name)| format!("    {};\n", self.declare_memory(shape, name));
        let members: String = base.into_iter().chain(fields).map(declare).collect();
        let name = self.record(record);
        if members.is_empty() {
            return format!("struct {name} {{ char nothing; }};\n");
        }
        format!("struct {name} {{\n{members}}};\n")
    }

    pub(crate) fn define_slice(&mut self, element: Shape) -> String {
        let (at, name) = (self.declare_pointer(element, "at"), &self.program.names.slices[element]);
        format!("typedef struct {{ {at}; int32_t length; }} {name};\n")
    }

    pub(crate) fn define_function_type(&mut self, sig: Sig) -> String {
        let signature = &self.program.decls.types[sig];
        let params: Vec<String> = signature.params.iter().map(|&ty| self.type_name(ty)).collect();
        let name = format!("(*rt_function{})", sig.as_u32());
        format!("typedef {};\n", self.head(signature.result, &name, &params))
    }
}

fn joined(base: String, name: &str) -> String {
    if name.is_empty() || name.starts_with('[') { base + name } else { base + " " + name }
}

/// What initializes a variable of this type to nothing.
pub(crate) fn zero(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "false",
        Type::Ref(_) | Type::Place(_) | Type::Func(_) | Type::Addr => "NULL",
        Type::Slice(_) => "{0}",
        _ => "0",
    }
}
