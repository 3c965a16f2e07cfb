//! The predefined names of both dialects, and the core's library packages. A package is declared
//! only when a program names it.

use lectern_source::{Name, Span};

use super::Checker;
use super::scopes::{EntityId, EntityKind, Intrinsic, ScopeId};
use crate::ast::Mode::{In, Out};
use crate::ast::{self, Mode};
use crate::exact::Exact;
use crate::typed::{Body, Constraint, ExceptionId, Formal, Role, TypeId, TypeKind, Types};

/// A parameter's name, subtype, mode and default.
type Parameter = (&'static str, TypeId, Mode, Option<i64>);

pub(super) const FILES: &str = "a file";

#[rustfmt::skip]
const ASCII_NAMES: [(&str, u8); 20] = [
    ("Exclam", b'!'), ("Quotation", b'"'), ("Sharp", b'#'), ("Dollar", b'$'),
    ("Percent", b'%'), ("Ampersand", b'&'), ("Colon", b':'), ("Semicolon", b';'),
    ("Query", b'?'), ("At_Sign", b'@'), ("L_Bracket", b'['), ("Back_Slash", b'\\'),
    ("R_Bracket", b']'), ("Circumflex", b'^'), ("Underline", b'_'), ("Grave", b'`'),
    ("L_Brace", b'{'), ("Bar", b'|'), ("R_Brace", b'}'), ("Tilde", b'~'),
];

impl Checker<'_> {
    pub(super) fn declare_standard(&mut self) {
        self.symbols.open_new("".into());
        let root = self.symbols.scopes.push(Default::default());
        let first = self.predefine("", EntityKind::Error);
        debug_assert!(root == ScopeId::ROOT && first == EntityId::ERROR);
        self.predefine("False", EntityKind::Literal(TypeId::BOOLEAN, 0));
        self.predefine("True", EntityKind::Literal(TypeId::BOOLEAN, 1));
        for ty in [TypeId::BOOLEAN, TypeId::INTEGER, TypeId::FLOAT] {
            self.predefine_type(ty);
        }
        for name in ["Constraint_Error", "Program_Error", "Storage_Error"] {
            self.predefine_exception(name);
        }
        if self.is_core() { self.declare_core() } else { self.declare_ada_cs() }
    }

    fn declare_ada_cs(&mut self) {
        for name in ["Invalid_Input", "Eof_Error", "Numeric_Error", "Time_Limit"] {
            self.predefine_exception(name);
        }
        self.predefine_type(TypeId::TEXT);
        self.predefine("Real", EntityKind::Type(TypeId::FLOAT));
        self.predefine("Next", EntityKind::Literal(TypeId::LINE_END, 0));
        use Intrinsic::*;
        for (name, intrinsic) in [("Read", Read), ("Write", Write), ("Succ", Succ), ("Pred", Pred)]
        {
            self.predefine(name, EntityKind::Intrinsic(intrinsic));
        }
        let integer = |name| (name, TypeId::INTEGER, In, None);
        let parameters = [("S", TypeId::TEXT, In, None), integer("From"), integer("Count")];
        self.library("Substr", "ada_substring", &parameters, TypeId::TEXT);
    }

    fn declare_core(&mut self) {
        for name in ["ADA.IO_EXCEPTIONS.DATA_ERROR", "ADA.IO_EXCEPTIONS.END_ERROR"] {
            self.program.exceptions.push(name.to_owned());
        }
        self.predefine_type(TypeId::CHARACTER);
        self.predefine_subtype("Natural", TypeId::INTEGER, 0, i32::MAX.into());
        let positive = self.predefine_subtype("Positive", TypeId::INTEGER, 1, i32::MAX.into());
        let (indices, component) = ([positive].into(), TypeId::CHARACTER);
        for (name, kind) in [
            ("Long_Integer", TypeKind::Integer { bits: 64 }),
            ("Long_Long_Integer", TypeKind::Integer { bits: 64 }),
            ("Long_Float", TypeKind::Float { digits: 15 }),
            (
                "String",
                TypeKind::Array { indices, component, is_anonymous: false, is_bounded: false },
            ),
        ] {
            self.string = self.new_type(name.into(), kind);
            self.predefine_type(self.string);
        }
        self.predefine_package("Standard", ScopeId::STANDARD);
        if self.names.get("ascii").is_some() {
            let ascii = self.library_package("ASCII.", Self::declare_ascii);
            self.predefine_package("ASCII", ascii);
        }
    }

    fn declare_ascii(&mut self) {
        let letters = (b'a'..=b'z').map(|code| (format!("LC_{}", char::from(code - 32)), code));
        let others = Types::control_characters().chain(ASCII_NAMES);
        for (name, code) in others.map(|(name, code)| (name.to_owned(), code)).chain(letters) {
            let value =
                self.constant(Exact::Small(code.into()), TypeId::CHARACTER, Span::default());
            let object = self.new_object(name.as_str().into(), TypeId::CHARACTER, Role::Constant);
            self.predefine(&name, EntityKind::Object(object, Some(value)));
        }
    }

    /// How to name what real Ada predefines and this dialect lacks.
    pub(super) fn missing_feature(&self, name: Name) -> Option<&'static str> {
        Some(match &self.names[name] {
            "duration" => "`Duration`",
            "short_integer" | "short_short_integer" | "short_float" | "long_long_float" => {
                "this numeric type"
            }
            "wide_character" | "wide_string" => "a wide character type",
            "numeric_error" => "`Numeric_Error`",
            "tasking_error" => "tasking",
            "character" => "`Character`",
            "natural" => "`Natural`",
            "positive" => "`Positive`",
            "file_type" | "file_mode" | "in_file" | "out_file" | "append_file"
            | "standard_input" | "standard_output" | "standard_error" | "current_input"
            | "current_output" => FILES,
            _ => return None,
        })
    }

    /// Where to find input and output, for a program that uses their names in vain.
    pub(super) fn library_advice(&self, name: Name) -> Option<&'static str> {
        let is_text_io = matches!(
            &self.names[name],
            "ada" | "text_io" | "put" | "put_line" | "new_line" | "get" | "get_line" | "skip_line"
        );
        is_text_io.then_some(match self.is_core() {
            true => "start the file with `with Ada.Text_IO; use Ada.Text_IO;`",
            false => "Ada/CS has `Read` and `Write` for input and output",
        })
    }

    pub(super) fn with_clause(&mut self, unit: ast::ExprId) {
        let span = self.span(unit);
        let path = self.spell(span).to_ascii_lowercase().split_whitespace().collect::<String>();
        let (name, declare): (_, fn(&mut Self)) = match path.as_str() {
            "ada" => {
                self.ada_package();
                return;
            }
            "ada.text_io" | "text_io" => ("Text_IO", Self::declare_text_io),
            "ada.integer_text_io" => ("Integer_Text_IO", Self::declare_integer_io),
            "ada.float_text_io" => ("Float_Text_IO", Self::declare_float_io),
            _ => {
                let help = "the library is Ada.Text_IO, Ada.Integer_Text_IO and Ada.Float_Text_IO";
                let feature = format!("the library unit {}", self.quote(unit));
                self.report(self.dialect.lacks(span, &feature).help(help));
                self.has_lost_names = true;
                return;
            }
        };
        let package = match self.units.get(name) {
            Some(&package) => package,
            None => self.library_package(&format!("Ada.{name}."), declare),
        };
        self.units.insert(name, package);
        let parent = if path.starts_with("ada.") { self.ada_package() } else { ScopeId::ROOT };
        if self.symbols.scopes[parent]
            .entities
            .iter()
            .any(|&unit| self.symbols.entities[unit].region == Some(package))
        {
            return;
        }
        if parent == ScopeId::ROOT {
            return self.predefine_package(name, package);
        }
        self.symbols.open(parent);
        self.predefine_package(name, package);
        self.symbols.export(self.symbols.scopes[parent].entities.len() - 1);
        self.symbols.close();
    }

    fn ada_package(&mut self) -> ScopeId {
        if !self.units.contains_key("ada") {
            let package = self.library_package("Ada.", |_| {});
            self.units.insert("ada", package);
            self.predefine_package("Ada", package);
        }
        self.units["ada"]
    }

    fn library_package(&mut self, path: &str, declare: fn(&mut Self)) -> ScopeId {
        let package = self.symbols.open_new(path.into());
        declare(self);
        self.symbols.export(0);
        self.symbols.close();
        package
    }

    fn declare_text_io(&mut self) {
        let base = self.new_type("Count".into(), TypeKind::Integer { bits: 32 });
        self.predefine_subtype("Count", base, 0, i32::MAX.into());
        let positive = self.predefine_subtype("Positive_Count", base, 1, i32::MAX.into());
        self.predefine_subtype("Field", TypeId::INTEGER, 0, 255);
        self.predefine_subtype("Number_Base", TypeId::INTEGER, 2, 16);
        self.predefine("Data_Error", EntityKind::Exception(ExceptionId::DATA_ERROR));
        self.predefine("End_Error", EntityKind::Exception(ExceptionId::END_ERROR));
        let (string, character) = (self.string, TypeId::CHARACTER);
        let natural = self.integer_subtype("Natural", TypeId::INTEGER, 0, i32::MAX.into());
        let procedures: [(_, _, &[Parameter]); 9] = [
            ("Put", "ada_put_character", &[("Item", character, In, None)]),
            ("Put", "ada_put_string", &[("Item", string, In, None)]),
            ("Put_Line", "ada_put_line", &[("Item", string, In, None)]),
            ("New_Line", "ada_new_line", &[("Spacing", positive, In, Some(1))]),
            ("Set_Col", "ada_set_column", &[("To", positive, In, None)]),
            ("Get", "ada_get_character", &[("Item", character, Out, None)]),
            ("Get", "ada_get_string", &[("Item", string, Out, None)]),
            ("Skip_Line", "ada_skip_line", &[("Spacing", positive, In, Some(1))]),
            (
                "Get_Line",
                "ada_get_line_into",
                &[("Item", string, Out, None), ("Last", natural, Out, None)],
            ),
        ];
        for (name, routine, parameters) in procedures {
            self.library(name, routine, parameters, TypeId::VOID);
        }
        self.library("Get_Line", "ada_get_line", &[], string);
        self.library("End_Of_Line", "ada_end_of_line", &[], TypeId::BOOLEAN);
        self.library("End_Of_File", "ada_end_of_file", &[], TypeId::BOOLEAN);
    }

    fn declare_integer_io(&mut self) {
        let field = self.integer_subtype("Field", TypeId::INTEGER, 0, 255);
        let base = self.integer_subtype("Number_Base", TypeId::INTEGER, 2, 16);
        let item = |mode| ("Item", TypeId::INTEGER, mode, None);
        let put = [item(In), ("Width", field, In, Some(11)), ("Base", base, In, Some(10))];
        self.library("Put", "ada_put_integer", &put, TypeId::VOID);
        self.library("Get", "ada_get_integer", &[item(Out)], TypeId::VOID);
    }

    fn declare_float_io(&mut self) {
        let field = self.integer_subtype("Field", TypeId::INTEGER, 0, 255);
        let item = |mode| ("Item", TypeId::FLOAT, mode, None);
        let width = |name, default| (name, field, In, Some(default));
        let put = [item(In), width("Fore", 2), width("Aft", 5), width("Exp", 3)];
        self.library("Put", "ada_put_float", &put, TypeId::VOID);
        self.library("Get", "ada_get_float", &[item(Out)], TypeId::VOID);
    }

    fn intern(&mut self, spelling: &str) -> Name {
        self.names.intern(&spelling.to_ascii_lowercase())
    }

    fn predefine(&mut self, spelling: &str, kind: EntityKind) -> EntityId {
        let name = self.intern(spelling);
        self.symbols.add(name, spelling.into(), None, kind)
    }

    fn predefine_package(&mut self, spelling: &str, scope: ScopeId) {
        let entity = self.predefine(spelling, EntityKind::Package);
        self.symbols.entities[entity].region = Some(scope);
    }

    fn predefine_type(&mut self, ty: TypeId) {
        self.predefine(&self.types()[ty].name.clone(), EntityKind::Type(ty));
    }

    fn predefine_exception(&mut self, spelling: &str) {
        let id = self.program.exceptions.push(spelling.to_ascii_uppercase());
        self.predefine(spelling, EntityKind::Exception(id));
    }

    fn predefine_subtype(&mut self, name: &str, parent: TypeId, low: i64, high: i64) -> TypeId {
        let ty = self.integer_subtype(name, parent, low, high);
        self.predefine_type(ty);
        ty
    }

    fn integer_subtype(&mut self, name: &str, parent: TypeId, low: i64, high: i64) -> TypeId {
        let ty = self
            .program
            .types
            .add_subtype(parent, Constraint::Static(Exact::Small(low), Exact::Small(high)));
        self.program.types[ty].name = name.into();
        ty
    }

    /// Declares a subprogram whose body is a routine of lectern's library.
    fn library(
        &mut self,
        name: &str,
        routine: &'static str,
        parameters: &[Parameter],
        result: TypeId,
    ) {
        let mut formal = |&(name, ty, mode, default): &Parameter| {
            let default =
                default.map(|value| self.constant(Exact::Small(value), ty, Span::default()));
            let object = self.new_object(name.into(), ty, Role::Parameter(mode));
            Formal { name: self.intern(name), object, ty, mode, default }
        };
        let formals = parameters.iter().map(&mut formal).collect();
        let id = self.new_subprogram(name.into(), Span::default(), formals, result);
        self.program.subprograms[id].body = Body::Library(routine);
        self.predefine(name, EntityKind::Subprogram(id));
    }
}
