//! Names that C and its headers leave free, kept as near to the source's as can be.

use cranelift_entity::SecondaryMap;
use lectern_ir::{
    Bytes, Field, FuncId, Global, Method, Module, Origin, Record, Shape, ShapeKind, Type, Types,
};
use rustc_hash::FxHashMap;

use crate::reserved::{is_reserved, starts_badly};

const LONGEST: usize = 100;
/// How much of a string's text its name shows.
const STRING_LABEL: usize = 32;

/// One name space.
#[derive(Default)]
pub(crate) struct Names<'a> {
    /// For each name, the last number that was tried after it.
    taken: FxHashMap<String, u32>,
    /// The names that it must not hide.
    outer: Option<&'a Names<'a>>,
    is_file: bool,
}

impl<'a> Names<'a> {
    pub(crate) fn within(outer: &'a Names) -> Names<'a> {
        Names { outer: Some(outer), ..Names::default() }
    }

    /// A reserved name gains `_`, and a repeated one a number.
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let legal = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut stem: String = wanted.chars().take(LONGEST).map(legal).collect();
        if starts_badly(&stem, self.is_file) {
            stem.insert_str(0, if stem.starts_with('_') { "x" } else { "x_" });
        }
        let mut name =
            if is_reserved(&stem, self.is_file) { format!("{stem}_") } else { stem.clone() };
        let first = name.clone();
        let is_hiding = |name: &str| self.outer.is_some_and(|outer| outer.taken.contains_key(name));
        let mut number = self.taken.get(&first).copied().unwrap_or(1);
        while self.taken.contains_key(&name) || is_hiding(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(first, number);
        name
    }
}

/// The names of all that a file may define.
#[derive(Default)]
pub(crate) struct FileNames {
    pub all: Names<'static>,
    pub functions: SecondaryMap<FuncId, String>,
    pub globals: SecondaryMap<Global, String>,
    pub records: SecondaryMap<Record, String>,
    pub fields: SecondaryMap<Field, String>,
    pub methods: SecondaryMap<Method, String>,
    pub strings: SecondaryMap<Bytes, String>,
    /// By the shape of the elements.
    pub slices: SecondaryMap<Shape, String>,
    pub classes: SecondaryMap<Shape, String>,
}

/// The member that holds a parent's fields.
pub(crate) const BASE: &str = "base";

impl FileNames {
    pub(crate) fn of(module: &Module) -> FileNames {
        let (decls, types) = (&module.decls, &module.decls.types);
        let mut names = FileNames::default();
        let all = &mut names.all;
        all.is_file = true;
        // The program's own have the first claim.
        for origin in [Origin::Program, Origin::Library] {
            let has_origin = |id: &FuncId| decls.functions[*id].origin == origin;
            for id in module.functions().map(|body| body.id).filter(has_origin) {
                names.functions[id] = all.claim(&decls.functions[id].name);
            }
            for (id, global) in decls.globals.iter().filter(|(_, data)| data.origin == origin) {
                names.globals[id] = all.claim(&global.name);
            }
        }
        for (record, data) in &types.records {
            names.records[record] = all.claim(&data.name);
            let mut members = Names::default();
            data.parent.inspect(|_| _ = members.claim(BASE));
            for &field in &data.fields {
                names.fields[field] = members.claim(&types.fields[field].name);
            }
        }
        let mut methods = Names::default();
        for (id, method) in &types.methods {
            let owner = &types.records[method.owner].name;
            names.methods[id] = methods.claim(&format!("{owner}_{}", method.name));
        }
        for (id, bytes) in &decls.bytes {
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(STRING_LABEL)]);
            let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            let label = match &bytes[..] {
                _ if !words.is_empty() => words.join("_"),
                [] => "empty".to_owned(),
                b"\n" => "newline".to_owned(),
                b" " => "space".to_owned(),
                _ => "marks".to_owned(),
            };
            names.strings[id] = all.claim(&format!("str_{label}"));
        }
        for shape in types.shapes() {
            let label = label(types, shape, 2);
            names.slices[shape] = all.claim(&format!("slice_{label}"));
            names.classes[shape] = all.claim(&format!("class_{label}"));
        }
        names
    }
}

/// A word for a shape, which tells of its parts to this depth.
fn label(types: &Types, shape: Shape, depth: u32) -> String {
    let part = |part| if depth == 0 { "more".to_owned() } else { label(types, part, depth - 1) };
    match types[shape] {
        ShapeKind::Scalar(Type::Ref(to) | Type::Place(to) | Type::Slice(to)) => part(to) + "_ref",
        ShapeKind::Scalar(Type::Func(_)) => "function".to_owned(),
        ShapeKind::Scalar(ty) => format!("{ty:?}").to_lowercase(),
        ShapeKind::Narrow { bytes, signed } => {
            format!("{}{}", if signed { 'i' } else { 'u' }, 8 * bytes)
        }
        ShapeKind::Record(record) => types.records[record].name.clone(),
        ShapeKind::Array(element, length) => format!("{}x{length}", part(element)),
        ShapeKind::Vector(element) => part(element) + "_vector",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn illegal_reserved_and_clashing_names_change() {
        let mut file = Names { is_file: true, ..Names::default() };
        let wanted = ["sum", "set-car!", "set_car?", "int", "time", "floorf", "1+", "", "rt_new"];
        let given =
            ["sum", "set_car_", "set_car__2", "int_", "time_", "floorf_", "x_1_", "x_", "x_rt_new"];
        assert_eq!(wanted.map(|name| file.claim(name)), given);
        let mut locals = Names::within(&file);
        let wanted = ["time", "sum", "i", "i", "i_2", "i", "size_t"];
        let given = ["time", "sum_2", "i", "i_2", "i_2_2", "i_3", "size_t_"];
        assert_eq!(wanted.map(|name| locals.claim(name)), given);
    }
}
