//! An expression as a function of 64-bit integers, compiled by the x86-64 back end.

use indexmap::IndexSet;
use lectern_explore::SourceMap;
use lectern_explore::native::Native;
use lectern_explore::story::tiling::{Label, TileDeck};
use lectern_ir::{Flags, Function, Inst, Module, Opcode, Shape, Stage, Timings, Type, Value};
use lectern_source::Sources;
use lectern_x64::{Cpu, Options, Watched};

use super::search::{self, Choices};
use super::term::Term;
use crate::Mistake;

const KNOWN: &str = "without `--rules`, an expression has + - * / % & | ^ << >>, `mem(a)` and \
    `a[i]`, and `=` at the top";

/// The deck, and the assembly once registers are allocated.
pub(super) fn select(expression: &Term, map: &SourceMap) -> Result<(TileDeck, String), Mistake> {
    let (address, value) = match (expression.head.as_str(), &expression.parts[..]) {
        ("=", [to, value]) if to.head == "mem" && to.parts.len() == 1 => {
            (Some(&to.parts[0]), value)
        }
        ("=", [to, value]) if to.parts.is_empty() && to.number().is_none() => (None, value),
        _ => (None, expression),
    };
    let leaves = address.into_iter().chain([value]).flat_map(Term::leaves);
    let variables: IndexSet<String> =
        leaves.filter(|leaf| leaf.number().is_none()).map(|leaf| leaf.head.clone()).collect();
    let (mut module, params) = (Module::default(), vec![Type::I64; variables.len()]);
    let id = module.declare_function(
        "expression",
        &params,
        if address.is_some() { Type::Void } else { Type::I64 },
    );
    let mut builder = Builder {
        function: Function::new(id, Stage::Lowered, params),
        variables: &variables,
        has_shifts: false,
    };
    let root = match address {
        Some(address) => {
            let args = [builder.value(address, true)?, builder.value(value, false)?];
            builder.append(Inst::new(Opcode::Write, Type::Void, &args).with_handle(Shape::I64))
        }
        None => builder.value(value, false)?,
    };
    let Builder { mut function, has_shifts, .. } = builder;
    if !needs_tile(&function, root) {
        return Err(Mistake::at(
            value.span,
            "there is no operation here, so nothing to tile",
            super::FORMS,
        ));
    }
    let results = if address.is_some() { &[][..] } else { &[root] };
    function.terminate(Function::ENTRY, Inst::new(Opcode::Return, Type::Void, results), []);
    module.bodies[id] = Some(function);
    let options = Options {
        cpu: Cpu::Baseline,
        registers: None,
        optimize: true,
        verify: false,
        debug: false,
        gc_stress: false,
    };
    let names = Vec::from_iter(variables.iter().cloned());
    let mut told = lectern_x64::watch(
        &mut module,
        &options,
        &Timings::default(),
        &Sources::default(),
        |watched| tell(&watched, root, &names, has_shifts, map),
    );
    Ok(told.remove(0))
}

fn needs_tile(function: &Function, value: Value) -> bool {
    function[value].op != Opcode::Param && !function[value].op.has(Flags::CONSTANT)
}

fn tell(
    watched: &Watched,
    root: Value,
    names: &[String],
    has_shifts: bool,
    map: &SourceMap,
) -> (TileDeck, String) {
    let (function, native) = (watched.function, Native::new(watched, map, names));
    let mut deck = native.tiles(usize::MAX);
    let table = search::tabulate((root, None), |(value, _)| {
        Choices::new(lectern_x64::candidates(function, value), |_, _, leaf| {
            needs_tile(function, leaf).then_some((leaf, None))
        })
    });
    let plan = search::cheapest(&table, (root, None)).expect("some tile always matches");
    let mut emit =
        |goal, chosen: usize, _| (table[&goal].candidates[chosen].name.to_owned(), String::new());
    let label = |value: Value, is_leaf: bool| {
        let text = match function.bits_of(value) {
            Some(number) => number.to_string(),
            None if is_leaf => names[value.as_u32() as usize].clone(),
            None => function[value].op.name().into(),
        };
        Label { text, at: lectern_explore::NOWHERE, is_covered: function.bits_of(value).is_some() }
    };
    let best = search::tiling(&table, &plan, (root, None), &mut emit)
        .map(|(tiling, _)| deck.figure.add(&tiling, &label));
    let mut remark = " The variables are in registers already, so they need no tile.".to_owned();
    if has_shifts {
        remark += " A product with a power of two became a shift beforehand, as in the optimizer.";
    }
    super::compare(&mut deck, 0, best, &remark);
    let lines = watched.assembly.iter();
    (deck, lines.map(|line| format!("{}\n", line.text)).collect())
}

struct Builder<'a> {
    function: Function,
    variables: &'a IndexSet<String>,
    has_shifts: bool,
}

impl Builder<'_> {
    fn append(&mut self, inst: Inst) -> Value {
        self.function.append(Function::ENTRY, inst)
    }

    /// The sums in an address are `offset`, as they are in a program.
    fn value(&mut self, term: &Term, is_address: bool) -> Result<Value, Mistake> {
        let (op, left, right) = match (term.head.as_str(), &term.parts[..]) {
            (name, []) => {
                return Ok(match term.number() {
                    Some(number) => self.function.number(Type::I64, number),
                    None => self.function.params()
                        [self.variables.get_index_of(name).expect("all were gathered")],
                });
            }
            ("mem", [address]) => {
                let address = self.value(address, true)?;
                return Ok(self.append(
                    Inst::new(Opcode::Read, Type::I64, &[address]).with_handle(Shape::I64),
                ));
            }
            ("-", [operand]) => {
                (Opcode::Sub, self.function.number(Type::I64, 0), self.value(operand, false)?)
            }
            (head, [left, right]) if let Some(op) = opcode(head, is_address) => {
                // The tiles expect a constant on the right, where the optimizer puts it.
                let swaps =
                    left.number().is_some() && (op.has(Flags::COMMUTES) || op == Opcode::Offset);
                let (left, right) = if swaps { (right, left) } else { (left, right) };
                (op, self.value(left, op == Opcode::Offset)?, self.value(right, false)?)
            }
            (head, _) => {
                return Err(Mistake::at(
                    term.span,
                    format!("this `{head}` needs a rule of your own"),
                    KNOWN,
                ));
            }
        };
        let (op, right) = match self.function.bits_of(right) {
            Some(factor) if op == Opcode::Mul && factor > 1 && factor.count_ones() == 1 => {
                self.has_shifts = true;
                (Opcode::Shl, self.function.number(Type::I32, factor.ilog2().into()))
            }
            _ => (op, right),
        };
        Ok(self.append(Inst::new(op, Type::I64, &[left, right])))
    }
}

fn opcode(operator: &str, is_address: bool) -> Option<Opcode> {
    use Opcode::*;
    let add = if is_address { Offset } else { Add };
    let table = [
        ("+", add),
        ("-", Sub),
        ("*", Mul),
        ("/", Div),
        ("%", Rem),
        ("&", And),
        ("|", Or),
        ("^", Xor),
        ("<<", Shl),
        (">>", Sar),
    ];
    table.iter().find(|(symbol, _)| *symbol == operator).map(|&(_, op)| op)
}
