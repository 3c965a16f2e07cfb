//! Spreads the members of `Main` over further classes if its constant pool would overflow.

use std::sync::Arc;

use lectern_classfile::access::{FINAL, STATIC};
use lectern_classfile::{
    Class, Constant, Field, Item, Member, Method, Name, OBJECT, Operand, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::MAIN;

/// The pool slots that the methods of one class may take, which leaves room for the fields and for
/// the method that crosses the line.
const POOL_ROOM: usize = 35_000;
/// Each takes up to two slots of the pool.
const FIELDS_IN_A_CLASS: usize = 5_000;

/// Fills `Main`, and then as many further classes as the methods and fields need.
pub(crate) fn distribute(
    mut main: Class,
    mut methods: Vec<Method>,
    fields: Vec<Field>,
) -> Vec<Class> {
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
pub(crate) fn redirect(classes: &mut [Class], parts: usize) {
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
