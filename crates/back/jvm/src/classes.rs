//! Puts the methods into classes: `Main`, and one for each record.

use cranelift_entity::EntitySet;
use indexmap::{IndexMap, IndexSet};
use lectern_classfile::access::{ABSTRACT, FINAL, INTERFACE, PUBLIC, STATIC};
use lectern_classfile::descriptor::class_of;
use lectern_classfile::{
    Class, Code, Field, Hierarchy, Kind, Member, Method, Name, OBJECT, Opcode, Operand, Version,
};
use lectern_ir::{Record, Shape, Type};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::data::{Data, ELEMENTS, Holder};
use crate::link::Linked;
use crate::names::is_jasmin_word;
use crate::overflow::{distribute, redirect};
use crate::{MAIN, Program};

pub(crate) fn hierarchy(data: &Data) -> Hierarchy {
    let mut hierarchy = Hierarchy::default();
    for (record, _) in data.types.records.iter().filter(|(_, record)| !record.is_interface) {
        hierarchy.declare(&data.classes[record], superclass(data, record));
    }
    wrappers(data).for_each(|(class, _)| hierarchy.declare(class, OBJECT));
    hierarchy
}

fn superclass<'a>(data: &'a Data, record: Record) -> &'a str {
    data.types.records[record].parent.map_or(OBJECT, |parent| &data.classes[parent])
}

/// The classes that wrap vectors, each with the shape of its elements.
fn wrappers<'a>(data: &'a Data) -> impl Iterator<Item = (&'a str, Shape)> {
    data.wrapped.iter().filter_map(|vector| {
        class_of(data.stored(vector)).zip(data.types.element_of(Type::Ref(vector)))
    })
}

/// `Main` comes first.
pub(crate) fn assemble(program: &Program, mut linked: Linked) -> Vec<Class> {
    let (data, version) = (&program.data, program.version);
    let mut others = vec![];
    if data.has_classes {
        for record in needed_records(data, &linked).iter() {
            let mut class = record_class(data, record, version);
            class.methods.append(&mut linked.virtuals[record]);
            others.push(class);
        }
        for (name, element) in wrappers(data) {
            let mut class = constructible(version, name, OBJECT);
            class.fields.push(Field::new(PUBLIC, ELEMENTS, data.array_of(element)));
            others.push(class);
        }
    }

    let mut main = constructible(version, MAIN, "java/io/OutputStream");
    main.access |= FINAL;
    main.interfaces.push("java/lang/Runnable".into());
    main.source_file = program.decls.files.first().map(|path| file_name(path));
    let fields = static_fields(&linked.methods);
    let mut classes = if data.has_classes {
        distribute(main, linked.methods, fields)
    } else {
        main.methods.splice(..0, linked.methods);
        main.fields.splice(..0, fields);
        vec![main]
    };
    let parts = classes.len();
    classes.append(&mut others);
    if parts > 1 {
        redirect(&mut classes, parts);
    }
    classes
}

/// The records that some method mentions or belongs to, with all that they inherit from.
fn needed_records(data: &Data, linked: &Linked) -> EntitySet<Record> {
    let mut texts: FxHashSet<&str> = FxHashSet::default();
    for method in linked.methods.iter().chain(linked.virtuals.values().flatten()) {
        texts.insert(&method.descriptor);
        for (_, instruction) in method.code.iter().flat_map(Code::instructions) {
            match &instruction.operand {
                Operand::Member(member) => texts.extend([&*member.class, &member.descriptor]),
                Operand::Class(text) | Operand::MultiArray { descriptor: text, .. } => {
                    texts.insert(text);
                }
                _ => {}
            }
        }
    }
    // In a descriptor only other types' letters come before the `L` of a class.
    let in_descriptors = texts.iter().flat_map(|text| text.split(';'));
    let named: FxHashSet<&str> =
        in_descriptors.filter_map(|text| Some(text.split_once('L')?.1)).collect();
    let (records, mut needed) = (&data.types.records, EntitySet::new());
    for (record, class) in &data.classes {
        if texts.contains(&**class)
            || named.contains(&**class)
            || !linked.virtuals[record].is_empty()
        {
            for ancestor in data.types.ancestry(record) {
                if !needed.insert(ancestor) {
                    break;
                }
                needed.extend(records[ancestor].interfaces.iter().copied());
            }
        }
    }
    needed
}

/// A name that Jasmin reads without quotes.
fn file_name(path: &str) -> Name {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let name = name.replace(|letter| !is_plain(letter), "_");
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_word = starts_well && !is_jasmin_word(&name);
    if is_word { name.into() } else { format!("_{name}").into() }
}

fn record_class(data: &Data, record: Record, version: Version) -> Class {
    let (name, declared) = (&data.classes[record], &data.types.records[record]);
    if declared.is_interface {
        return Class::new(version, PUBLIC | INTERFACE | ABSTRACT, name, OBJECT);
    }
    let mut class = constructible(version, name, superclass(data, record));
    let interfaces: IndexSet<Name, FxBuildHasher> =
        declared.interfaces.iter().map(|&each| data.classes[each].clone()).collect();
    class.interfaces.extend(interfaces);
    for part in &data.parts[record] {
        if let Holder::Member(field) = &part.holder {
            class.fields.push(Field::new(PUBLIC, &field.name, &field.descriptor));
        }
    }
    class
}

fn constructible(version: Version, name: &str, superclass: &str) -> Class {
    let mut code = Code::default();
    (code.max_stack, code.max_locals) = (1, 1);
    code.load(Kind::Reference, 0);
    code.member(Opcode::Invokespecial, superclass, "<init>", "()V");
    code.op(Opcode::Return);
    let mut class = Class::new(version, PUBLIC, name, superclass);
    class.methods.push(Method::new(PUBLIC, "<init>", "()V", Some(code)));
    class
}

/// The members of `Main` that a method mentions.
fn own_members(method: &Method) -> impl Iterator<Item = (Opcode, &Member)> {
    let instructions = method.code.iter().flat_map(Code::instructions);
    instructions.filter_map(|(_, instruction)| match &instruction.operand {
        Operand::Member(member) if member.class == MAIN => Some((instruction.opcode, &**member)),
        _ => None,
    })
}

/// The static fields that the methods mention. One that only the initializer writes is final, so
/// that HotSpot takes its array, and that array's length, for constants.
fn static_fields(methods: &[Method]) -> Vec<Field> {
    let mut fields: IndexMap<&Name, Field, FxBuildHasher> = IndexMap::default();
    for method in methods {
        for (opcode, Member { name, descriptor, .. }) in own_members(method) {
            if matches!(opcode, Opcode::Getstatic | Opcode::Putstatic) {
                let field = fields
                    .entry(name)
                    .or_insert_with(|| Field::new(STATIC | FINAL, name, descriptor));
                if opcode == Opcode::Putstatic && method.name != "<clinit>" {
                    field.access = STATIC;
                }
            }
        }
    }
    fields.into_values().collect()
}
