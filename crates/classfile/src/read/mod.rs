//! From the bytes of a class file to the model, keeping all that can be read of a damaged one.

mod code;
mod input;
mod instruction;
mod lazy;
mod parts;
mod pool;

use lectern_source::{Diagnostic, MAX_SOURCE_BYTES, Span};

use self::input::{Index, Input, Read, span};
pub use self::lazy::LazyClass;
use self::pool::{Entry, LITERALS};
use crate::constant::tag;
use crate::write::MAGIC;
use crate::{Attribute, Class, Field, Method, Name, OBJECT, Type, Version};

/// Past this many, a file is too broken for more faults to help.
const MOST_FAULTS: usize = 20;

/// A class file, read as far as it goes. All spans are byte offsets in the file.
pub struct Reading {
    /// Its name is empty if the file breaks off before that.
    pub class: Class,
    /// What is wrong with the file's structure. Only without any is the class whole.
    pub faults: Vec<Diagnostic>,
    /// What may explain the faults of a method, should it have any.
    pub(crate) suspicions: Vec<Diagnostic>,
    pool: Vec<Option<Entry>>,
    reached_end: bool,
}

/// How the pool's entries are counted and numbered.
#[derive(Clone, Copy)]
struct Counting {
    /// The count of an empty pool.
    first: usize,
    counts_wide_twice: bool,
    numbers_wide_twice: bool,
}

const PROPER: Counting = Counting { first: 1, counts_wide_twice: true, numbers_wide_twice: true };

/// The ways in which people get it wrong.
const MISCOUNTS: [Counting; 4] = [
    Counting { counts_wide_twice: false, numbers_wide_twice: false, ..PROPER },
    Counting { counts_wide_twice: false, ..PROPER },
    Counting { numbers_wide_twice: false, ..PROPER },
    Counting { first: 0, ..PROPER },
];

impl Reading {
    /// A miscounted pool garbles all that follows it. So if the file reads better under one of
    /// the usual miscounts, that is its fault.
    pub fn of(bytes: &[u8]) -> Reading {
        let proper = Reading::counted(bytes, PROPER);
        if proper.faults.is_empty() {
            return proper;
        }
        let better = MISCOUNTS.into_iter().find_map(|counting| {
            let mut reading = Reading::counted(bytes, counting);
            let is_better =
                reading.reached_end && reading.faults.len() < proper.faults.len().div_ceil(2);
            let fault = reading.miscount(counting).filter(|_| is_better)?;
            reading.faults.insert(0, fault);
            Some(reading)
        });
        better.unwrap_or(proper)
    }

    fn counted(bytes: &[u8], counting: Counting) -> Reading {
        let mut reader = Reader::default();
        let mut class = Class::new(Version::JASMIN, 0, "", OBJECT);
        let (mut input, mut outline) = (Input::new(bytes), Outline::default());
        let outcome = reader.outline(&mut input, counting, &mut class, &mut outline);
        reader.fill(&mut class, outline);
        let reached_end = outcome.is_ok() && input.rest().is_empty();
        let surplus = input.rest().len();
        let plural = if surplus == 1 { "" } else { "s" };
        match outcome {
            Err(fault) => reader.report(fault),
            Ok(()) if reached_end => {}
            Ok(()) => reader.report(Diagnostic::error(
                span(input.at, bytes.len()),
                format!("the class ends here, but the file goes on for {surplus} byte{plural}"),
            )),
        }
        let Reader { pool, mut faults, suspicions, .. } = reader;
        faults.sort_by_key(|fault| fault.span.start);
        Reading { class, faults, suspicions, pool, reached_end }
    }

    fn miscount(&self, counting: Counting) -> Option<Diagnostic> {
        if counting.first == 0 {
            let message = format!(
                "the pool's count must be {}: one more than its last index",
                self.pool.len()
            );
            return Some(Diagnostic::error(span(8, 10), message));
        }
        let mut entries = self
            .pool
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, entry.as_ref()?)));
        let (index, wide) =
            entries.find(|(_, entry)| matches!(entry.tag, tag::LONG | tag::DOUBLE))?;
        let kind = if wide.tag == tag::LONG { "long" } else { "double" };
        let message = format!(
            "the {kind} at #{index} is given one pool slot, but a long or a double takes two"
        );
        let help =
            format!("the next entry is #{}, and the pool's count includes both slots", index + 2);
        Some(Diagnostic::error(span(wide.offset, wide.offset + 9), message).help(help))
    }

    /// The constant pool as a table: each entry's index, offset, tag, contents and meaning.
    pub(crate) fn pool_listing(&self) -> impl Iterator<Item = String> {
        pool::listing(&self.pool)
    }
}

#[derive(Default)]
struct Reader {
    /// By index.
    pool: Vec<Option<Entry>>,
    /// Each bootstrap method and its arguments.
    bootstraps: Vec<(Index, Vec<Index>)>,
    faults: Vec<Diagnostic>,
    suspicions: Vec<Diagnostic>,
    /// Whether the pool's entries go unchecked until they are used.
    is_trusting: bool,
}

/// Attributes by name, with their contents not yet read.
type Ranges<'a> = Vec<(Name, Input<'a>)>;

/// The first pass finds the attributes, since code needs the bootstrap methods at the very end.
#[derive(Default)]
struct Outline<'a> {
    fields: Vec<Declaration<'a>>,
    methods: Vec<Declaration<'a>>,
    attributes: Ranges<'a>,
}

struct Declaration<'a> {
    access: u16,
    name: Name,
    descriptor: Name,
    span: Span,
    attributes: Ranges<'a>,
}

impl Reader {
    fn has_room_for_faults(&self) -> bool {
        self.faults.len() < MOST_FAULTS
    }

    /// One fault for each place is enough, and the first knows most.
    fn report(&mut self, fault: Diagnostic) {
        if self.has_room_for_faults() && self.faults.iter().all(|known| known.span != fault.span) {
            self.faults.push(fault);
        }
    }

    fn outline<'a>(
        &mut self,
        input: &mut Input<'a>,
        counting: Counting,
        class: &mut Class,
        outline: &mut Outline<'a>,
    ) -> Read {
        if input.rest().len() as u64 > MAX_SOURCE_BYTES {
            return Err(Diagnostic::error(
                span(0, 0),
                "the class file is larger than the limit of 64 MiB",
            ));
        }
        if input.u4()? != MAGIC {
            return Err(Diagnostic::error(
                span(0, 4),
                "this is no class file: one begins with ca fe ba be",
            ));
        }
        class.version = Version { minor: input.u2()?, major: input.u2()? };
        if let Some(fault) = misordered(class.version) {
            self.report(fault);
        }
        self.read_pool(input, counting)?;
        if !self.is_trusting {
            self.check_pool();
        }
        input.inside = "the class's header";
        (class.access, class.name) = (input.u2()?, self.class(input.index()?));
        class.span = input.last(4);
        class.superclass = self.optional_class(input.index()?);
        for _ in 0..input.u2()? {
            class.interfaces.push(self.class(input.index()?));
        }
        for (list, inside) in
            [(&mut outline.fields, "the fields"), (&mut outline.methods, "the methods")]
        {
            input.inside = inside;
            for _ in 0..input.u2()? {
                let (access, name, descriptor) =
                    (input.u2()?, self.utf8(input.index()?), self.utf8(input.index()?));
                let declared = list.push_mut(Declaration {
                    access,
                    name,
                    descriptor,
                    span: input.last(6),
                    attributes: vec![],
                });
                self.attribute_ranges(input, &mut declared.attributes)?;
            }
        }
        input.inside = "the class's attributes";
        self.attribute_ranges(input, &mut outline.attributes)
    }

    fn attribute_ranges<'a>(&mut self, input: &mut Input<'a>, ranges: &mut Ranges<'a>) -> Read {
        for _ in 0..input.u2()? {
            let (name, length) = (self.utf8(input.index()?), input.u4()? as usize);
            let inside = if name == "Code" { "a `Code` attribute" } else { "an attribute" };
            ranges.push((name, input.window(length, inside)));
            input.bytes(length)?;
        }
        Ok(())
    }

    /// Reads an attribute's contents, which must fill it. A fault does not reach beyond it.
    fn within(&mut self, mut input: Input, read: impl FnOnce(&mut Reader, &mut Input) -> Read) {
        let (length_field, start) = (input.last(4), input.at);
        match read(self, &mut input) {
            Err(fault) => self.report(fault),
            Ok(()) if input.rest().is_empty() => {}
            Ok(()) => {
                let (declared, used) = (input.end - start, input.at - start);
                self.report(Diagnostic::error(
                    length_field,
                    format!(
                        "the attribute's length is {declared}, but its contents take {used} bytes"
                    ),
                ));
            }
        }
    }

    /// Reads each attribute through `special`, or else part by part if that returns false.
    fn attributes(
        &mut self,
        ranges: Ranges,
        mut special: impl FnMut(&mut Reader, &str, &mut Input) -> Read<bool>,
    ) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        for (name, range) in ranges {
            self.within(range, |reader, input| {
                if !special(reader, &name, input)? {
                    attributes.push(Attribute { parts: reader.parts(&name, input)?, name });
                }
                Ok(())
            });
        }
        attributes
    }

    fn fill(&mut self, class: &mut Class, outline: Outline) {
        class.attributes = self.attributes(outline.attributes, |reader, name, input| {
            match name {
                "SourceFile" => class.source_file = Some(reader.utf8(input.index()?)),
                "BootstrapMethods" => {
                    reader.bootstraps =
                        list(input, |input| Ok((input.index()?, list(input, Input::index)?)))?
                }
                _ => return Ok(false),
            }
            Ok(true)
        });
        for Declaration { access, name, descriptor, span, attributes } in outline.fields {
            let mut value = None;
            let attributes = self.attributes(attributes, |reader, name, input| {
                if name == "ConstantValue" {
                    value = Some(reader.constant(input.index()?, LITERALS));
                }
                Ok(name == "ConstantValue")
            });
            class.fields.push(Field { access, name, descriptor, value, attributes, span });
        }
        for Declaration { access, name, descriptor, span, attributes } in outline.methods {
            let mut method = Method { span, ..Method::new(access, &name, &descriptor, None) };
            method.attributes = self.attributes(attributes, |reader, name, input| {
                match name {
                    "Code" => {
                        method.code =
                            Some(reader.code(*input, Type::parameters(&class.name, &method)));
                        input.bytes(input.rest().len())?;
                    }
                    "Exceptions" => {
                        method.throws = list(input, |input| Ok(reader.class(input.index()?)))?
                    }
                    _ => return Ok(false),
                }
                Ok(true)
            });
            class.methods.push(method);
        }
    }
}

/// A count of two bytes, and that many items.
fn list<'a, T>(
    input: &mut Input<'a>,
    mut item: impl FnMut(&mut Input<'a>) -> Read<T>,
) -> Read<Vec<T>> {
    (0..input.u2()?).map(|_| item(input)).collect()
}

/// The version is the first number of a file, and so the first to show bytes out of order.
fn misordered(version: Version) -> Option<Diagnostic> {
    let is_likely = |major: u16| (45..=99).contains(&major);
    let cause = match version {
        Version { major, .. } if is_likely(major) => return None,
        Version { major, .. } if is_likely(major.swap_bytes()) => {
            "every number must have its high byte first"
        }
        Version { minor, major } if is_likely(minor) && major < 45 => {
            "the minor version must come first"
        }
        _ => return None,
    };
    let message = format!("there is no version {}.{}: {cause}", version.major, version.minor);
    Some(Diagnostic::error(span(4, 8), message))
}
