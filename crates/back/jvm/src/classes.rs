//! Puts the methods into classes: `Main`, more like it if its constant pool would overflow, and one
//! for each record.

use std::sync::Arc;

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use lectern_classfile::access::{ABSTRACT, FINAL, INTERFACE, PUBLIC, STATIC};
use lectern_classfile::descriptor::class_of;
use lectern_classfile::{
    Class, Code, Constant, Field, Hierarchy, Item, Kind, Member, Method, Name, OBJECT, Opcode,
    Operand, Type, Version,
};
use lectern_ir::{Record, Shape};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Program;
use crate::data::{Data, ELEMENTS, Holder};
use crate::link::Linked;
use crate::names::is_jasmin_word;
use crate::routine::MAIN;

/// The pool slots that the methods of one class may take, which leaves room for the fields and for the
/// method that crosses the line.
const POOL_ROOM: usize = 35_000;
/// Each takes up to two slots of the pool.
const FIELDS_IN_A_CLASS: usize = 5_000;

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
        class_of(data.stored(vector)).zip(data.types.element_of(lectern_ir::Type::Ref(vector)))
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
    let interfaces: IndexMap<Name, (), FxBuildHasher> =
        declared.interfaces.iter().map(|&each| (data.classes[each].clone(), ())).collect();
    class.interfaces.extend(interfaces.into_keys());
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

/// The static fields that the methods mention. One that only the initializer
/// writes is final, so that HotSpot takes its array, and that array's length, for constants.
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

/// Something that takes room in a constant pool.
#[derive(PartialEq, Eq, Hash)]
enum Pooled<'a> {
    Member(&'a Member),
    Constant(&'a Constant),
    Class(&'a str),
}

/// Adds what a method needs to a pool, and gives no less than the slots that it gains.
fn add_to_pool<'a>(method: &'a Method, pool: &mut FxHashSet<Pooled<'a>>) -> usize {
    let mut slots = 2;
    let mut add = |entry, cost| slots += if pool.insert(entry) { cost } else { 0 };
    for item in method.code.iter().flat_map(|code| &code.items) {
        match item {
            Item::Instruction(instruction) => match &instruction.operand {
                Operand::Member(member) => {
                    add(Pooled::Member(member), 4);
                    add(Pooled::Class(&member.class), 2);
                }
                Operand::Constant(constant) => add(Pooled::Constant(constant), 2),
                Operand::Class(class) | Operand::MultiArray { descriptor: class, .. } => {
                    add(Pooled::Class(class), 2);
                }
                _ => {}
            },
            Item::Frame(frame) => {
                for ty in frame.locals.iter().chain(&frame.stack) {
                    if let Type::Object(class) = ty {
                        add(Pooled::Class(class), 2);
                    }
                }
            }
            _ => {}
        }
    }
    slots
}

/// Fills `Main`, and then as many further classes as the methods and fields need.
fn distribute(mut main: Class, mut methods: Vec<Method>, fields: Vec<Field>) -> Vec<Class> {
    let is_for_jvm = |method: &mut Method| {
        !method.is_static()
            || method.name == "<clinit>"
            || method.descriptor == "([Ljava/lang/String;)V"
    };
    main.methods.extend(methods.extract_if(.., is_for_jvm));
    let (mut pool, mut counts) = (FxHashSet::default(), vec![0]);
    let mut slots = main.methods.iter().map(|method| add_to_pool(method, &mut pool)).sum::<usize>();
    let items = methods.iter().flat_map(|method| &method.code).map(|code| code.items.len() + 1);
    let is_small = slots + 6 * items.sum::<usize>() < POOL_ROOM;
    for method in &methods {
        if slots > POOL_ROOM {
            (pool, slots) = Default::default();
            counts.push(0);
        }
        slots += if is_small { 0 } else { add_to_pool(method, &mut pool) };
        *counts.last_mut().expect("there is a class") += 1;
    }

    let needed = counts.len().max(fields.len().div_ceil(FIELDS_IN_A_CLASS));
    let version = main.version;
    let part = |number| Class::new(version, FINAL, &format!("{MAIN}$part{number}"), OBJECT);
    let mut classes: Vec<Class> = [main].into_iter().chain((1..needed).map(part)).collect();
    let (mut methods, mut fields) = (methods.into_iter(), fields.into_iter());
    for (class, count) in classes.iter_mut().zip(counts.into_iter().chain(std::iter::repeat(0))) {
        class.methods.splice(..0, methods.by_ref().take(count));
        class.fields.splice(..0, fields.by_ref().take(FIELDS_IN_A_CLASS));
    }
    // `Main` initializes them.
    classes[1..]
        .iter_mut()
        .flat_map(|class| &mut class.fields)
        .for_each(|field| field.access = STATIC);
    classes
}

/// Makes the mentions of `Main` follow the members that went to the rest of the first `parts`.
fn redirect(classes: &mut [Class], parts: usize) {
    let mut moved: FxHashMap<(Name, Name), Arc<Member>> = FxHashMap::default();
    for class in &classes[1..parts] {
        let methods = class.methods.iter().map(|method| (&method.name, &method.descriptor));
        let fields = class.fields.iter().map(|field| (&field.name, &field.descriptor));
        for (name, descriptor) in methods.chain(fields) {
            let member = crate::routine::member(&class.name, name, descriptor);
            moved.insert((name.clone(), descriptor.clone()), member);
        }
    }
    let methods = classes.iter_mut().flat_map(|class| &mut class.methods);
    for item in methods.flat_map(|method| &mut method.code).flat_map(|code| &mut code.items) {
        if let Item::Instruction(instruction) = item
            && let Operand::Member(member) = &mut instruction.operand
            && member.class == MAIN
            && let Some(new) = moved.get(&(member.name.clone(), member.descriptor.clone()))
        {
            *member = new.clone();
        }
    }
}
