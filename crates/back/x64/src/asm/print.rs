//! Instructions in AT&T syntax.

use cranelift_entity::EntityRef;
use lectern_ir::text::{quote, spell_shape};
use lectern_ir::{Bytes, Decls, FuncId, Global, Method, Opcode, Shape};
use lectern_machine::Reg;
use lectern_source::Sources;
use rustc_hash::FxHashSet;

use super::{Arg, Asm, Avx, Form, Item, Link, Mem, Mnemonic, Runtime, Size};
use crate::registers::is_float;

/// The most of a source line that a comment shows.
const LONGEST_COMMENT: usize = 100;

pub(crate) fn listing(
    function: FuncId,
    items: &[Item],
    decls: &Decls,
    sources: &Sources,
) -> String {
    let mut text = format!("{}:\n", symbol(&decls.functions[function].name));
    lines(function, items, decls, sources, |_, line| text.extend([&line, "\n"]));
    text
}

/// Gives the text of each item that shows, with its index.
pub(crate) fn lines(
    function: FuncId,
    items: &[Item],
    decls: &Decls,
    sources: &Sources,
    mut take: impl FnMut(usize, String),
) {
    let name = |link| link_name(link, function, decls);
    let links = |item: &Item| match *item {
        Item::Inst(asm) => asm.args.map(link_in),
        Item::Jump(_, label) | Item::Entry(label) => [Some(Link::Label(label)), None, None],
        _ => [None; 3],
    };
    let label = |link| if let Link::Label(label) = link { Some(label.0) } else { None };
    let used: FxHashSet<u32> = items.iter().flat_map(links).flatten().filter_map(label).collect();
    for (index, item) in items.iter().enumerate() {
        let text = match *item {
            Item::Inst(asm) => {
                let strings = links(item).into_iter().flatten().filter_map(|link| match link {
                    Link::Ir(Opcode::Bytes, index) => Some(&decls.bytes[Bytes::from_u32(index)]),
                    _ => None,
                });
                let comment: String =
                    strings.map(|text| format!("  # \"{}\"", text.escape_ascii())).collect();
                let (mnemonic, operands) = spell(&asm, name);
                format!("    {mnemonic:<7} {operands}{comment}").trim_end().to_owned()
            }
            Item::Label(label) if used.contains(&label.0) => {
                format!("{}:", name(Link::Label(label)))
            }
            Item::Label(_) | Item::Called(_) => continue,
            Item::Jump(cc, label) => {
                format!("    j{:<6} {}", cc.map_or("mp", |cc| cc.name()), name(Link::Label(label)))
            }
            Item::Align(bytes) => format!("    .balign {bytes}"),
            Item::Bits(bits) => format!("    .quad   {bits:#x}"),
            Item::Entry(label) => format!("    .quad   {}", name(Link::Label(label))),
            Item::Line { file, line } => {
                let source =
                    sources.files().get(file as usize).map_or(&[][..], |file| file.line(line));
                let source =
                    String::from_utf8_lossy(source.trim_ascii()).replace(char::is_control, " ");
                format!(
                    "    # {line}: {}",
                    source.chars().take(LONGEST_COMMENT).collect::<String>()
                )
            }
        };
        take(index, text);
    }
}

fn link_in(arg: Arg) -> Option<Link> {
    match arg {
        Arg::Address(link, _) => Some(link),
        Arg::Mem(mem) => mem.link,
        _ => None,
    }
}

/// The assembler takes any name in double quotes.
fn symbol(name: &str) -> String {
    if quote(name) == name {
        name.into()
    } else {
        format!("\"{}\"", name.as_bytes().escape_ascii())
    }
}

pub(crate) fn link_name(link: Link, function: FuncId, decls: &Decls) -> String {
    let types = &decls.types;
    symbol(&match link {
        Link::Label(label) => return format!(".L{}_{}", own_number(function, decls), label.0),
        Link::Ir(Opcode::Bytes, index) => return format!(".Lstring{index}"),
        Link::Ir(Opcode::Func, index) => decls.functions[FuncId::from_u32(index)].name.clone(),
        Link::Ir(Opcode::Global, index) => decls.globals[Global::from_u32(index)].name.clone(),
        Link::Ir(Opcode::Methods, index) => {
            format!("methods.{}", types.methods[Method::from_u32(index)].name)
        }
        Link::Ir(op, index) => {
            format!("{}.{}", op.name(), spell_shape(types, Shape::from_u32(index)))
        }
        Link::Runtime(entry) => format!("lectern_{}", Runtime::NAMES[entry as usize]),
        Link::Overflow => "lectern_arguments".into(),
    })
}

/// A function's number among the program's own, which follow the library's.
fn own_number(function: FuncId, decls: &Decls) -> usize {
    let all = decls.functions.as_values_slice();
    function.index() - all.partition_point(|decl| decl.origin != lectern_ir::Origin::Program)
}

/// The mnemonic, and the operands with the destination last.
pub(super) fn spell(asm: &Asm, name: impl Fn(Link) -> String) -> (String, String) {
    let &Asm { mnemonic, size, cc, args } = asm;
    let (stem, form) = mnemonic.row();
    if let Form::Avx(avx) = form {
        return (stem.into(), avx_operands(stem, avx, args, name));
    }
    let (suffix, precision) =
        (["b", "w", "l", "q"][size as usize], if size == Size::Q { "d" } else { "s" });
    let mnemonic = match form {
        Form::Set => format!("{stem}{}", cc.name()),
        Form::ConditionalMove => format!("{stem}{}{suffix}", cc.name()),
        Form::Bare(_, wide_name) if size == Size::Q && !wide_name.is_empty() => wide_name.into(),
        Form::Bare(..) | Form::Transfer(..) | Form::Convert(_, 0x2C) => stem.into(),
        Form::Scalar(_) if mnemonic == Mnemonic::FResize => {
            if size == Size::Q { "cvtsd2ss" } else { "cvtss2sd" }.into()
        }
        Form::Scalar(_) if args[2] != Arg::None => format!("v{stem}{precision}"),
        Form::Scalar(_) | Form::ScalarMove | Form::Packed(_) | Form::ScalarEqual => {
            format!("{stem}{precision}")
        }
        Form::BitMove => if size == Size::Q { "movq" } else { "movd" }.into(),
        Form::Move if matches!(args[1], Arg::Imm(value) if size == Size::Q && i32::try_from(value).is_err()) => {
            "movabsq".into()
        }
        _ => format!("{stem}{suffix}"),
    };
    let is_transfer = matches!(form, Form::Transfer(..));
    let operands = args.iter().enumerate().rev().filter_map(|(index, &arg)| {
        let size = match form {
            Form::Load(_, Some(source)) if index == 1 => source,
            Form::Shift(_) if index == 1 => Size::B,
            _ => size,
        };
        let star = if is_transfer { "*" } else { "" };
        Some(match arg {
            Arg::None => return None,
            Arg::Reg(reg) => format!("{star}{}", register(reg, size)),
            Arg::Mem(mem) => format!("{star}{}", memory(mem, &name)),
            Arg::Imm(value) => {
                format!("${}", if size == Size::Q { value } else { (value as i32).into() })
            }
            Arg::Address(link, offset) => {
                format!("{}{}", if is_transfer { "" } else { "$" }, sum(name(link), offset))
            }
        })
    });
    (mnemonic, operands.collect::<Vec<_>>().join(", "))
}

fn avx_operands(stem: &str, avx: Avx, args: [Arg; 3], name: impl Fn(Link) -> String) -> String {
    let immediate = avx.immediate.filter(|_| !stem.starts_with("vcmp"));
    let operands = avx.operands.iter().zip(args).rev().map(|(letter, arg)| {
        match (letter.to_ascii_lowercase(), arg) {
            (_, Arg::Mem(mem)) => memory(mem, &name),
            (b'y', Arg::Reg(reg)) => register(reg, Size::Q).replace('x', "y"),
            (letter, Arg::Reg(reg)) => {
                register(reg, if letter == b'r' { Size::L } else { Size::Q })
            }
            _ => panic!("{arg:?} is no operand of {stem}"),
        }
    });
    let immediate = immediate.map(|byte| format!("${}", byte as i8));
    immediate.into_iter().chain(operands).collect::<Vec<_>>().join(", ")
}

fn sum(name: String, offset: i32) -> String {
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

fn memory(
    Mem { base, index, shift, displacement, link }: Mem,
    name: impl Fn(Link) -> String,
) -> String {
    let front = match link {
        Some(link) => sum(name(link), displacement),
        None if displacement == 0 && base.is_some() => String::new(),
        None => displacement.to_string(),
    };
    let base = base.map(|base| register(base, Size::Q));
    match index {
        Some(index) => format!(
            "{front}({},{},{})",
            base.unwrap_or_default(),
            register(index, Size::Q),
            1 << shift
        ),
        None => base.map_or(front.clone(), |base| format!("{front}({base})")),
    }
}

pub(crate) fn register(reg: Reg, size: Size) -> String {
    let Reg(number) = reg;
    if is_float(reg) {
        return format!("%xmm{}", number - 16);
    }
    match (["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(number as usize), size) {
        (Some(name), Size::B) => format!("%{}l", name.trim_end_matches('x')),
        (Some(name), _) => format!("%{}{name}", ["", "", "e", "r"][size as usize]),
        (None, _) => format!("%r{number}{}", ["b", "w", "d", ""][size as usize]),
    }
}
