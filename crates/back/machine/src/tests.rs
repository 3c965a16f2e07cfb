//! The machine layer on a made-up processor with four registers, which also shows what a new target
//! must supply.

use lectern_ir::analysis::CallGraph;
use lectern_ir::{Function, Module, Opcode, Timings, Trace, Value};
use lectern_source::{Diagnostics, Sources};

use crate::*;

struct Toy;

#[derive(Clone, Copy, Debug)]
struct InRegister;

impl Target for Toy {
    type Op = Opcode;
    type Symbol = InRegister;
    type Action = ();

    #[rustfmt::skip]
    fn tiles(op: Opcode) -> &'static [Tile<Toy>] {
        match op {
            Opcode::Add => tiles! {
                multiply_add: (_ (Mul InRegister InRegister) InRegister), cost 3 => ();
                add:          (_ InRegister InRegister),                  cost 1 => ();
            },
            Opcode::FSqrt => &[],
            _ => tiles! { plain: (_ InRegister InRegister), cost 1 => (); },
        }
    }

    fn subtiles(_: InRegister) -> &'static [Tile<Toy>] {
        &[]
    }

    fn leaf_matches(_: InRegister, _: &Function, _: Value) -> bool {
        true
    }

    fn is_free_conversion(_: &Function, _: Value) -> bool {
        false
    }

    fn build(
        selector: &mut Selector<Toy>,
        (): (),
        root: Value,
        captures: &[Capture<Toy>],
    ) -> Opcode {
        for &(_, value) in captures {
            let operand = selector.reg(value);
            selector.push(operand);
        }
        selector.function[root].op
    }

    fn traits(op: Opcode) -> Traits {
        Traits { latency: if op == Opcode::Div { 20 } else { 1 }, ..Traits::PLAIN }
    }
}

fn registers(count: u8) -> Registers {
    Registers {
        allocatable: [(0..count).map(Reg).collect(), (32..32 + count).map(Reg).collect()],
        callee_saved: Reg(3).into(),
        arguments: [&[Reg(0), Reg(1)], &[]],
        result: [Reg(0), Reg(32)],
    }
}

/// Compiles the first function, with the checker on.
fn compile(text: &str, register_count: u8) -> (Machine<Toy>, Vec<Event>) {
    let (sources, mut module) = (Sources::single("t.lir", text), Module::default());
    let mut diagnostics = Diagnostics::default();
    lectern_ir::text::parse(&sources.files()[0], &mut module, &mut diagnostics);
    assert_eq!(diagnostics.all(), []);
    let collections = &Collections::new(&module, &CallGraph::new(&module));
    let (registers, timings) = (&registers(register_count), &Timings::default());
    let mut machine = Machine { trace: Trace::new(true), ..Machine::default() };
    let options =
        Options { registers, collections, cold: &[], schedule: true, verify: true, timings };
    machine.compile(module.functions().next().unwrap(), &options);
    let events = machine.trace.take();
    (machine, events)
}

#[test]
fn the_audit_finds_an_operation_with_no_tile() {
    assert_eq!(audit_tiles::<Toy>(&[], |_| true), Err("no tile covers every `fsqrt`".into()));
}

#[test]
fn the_largest_tile_wins_whichever_way_round_its_operands_are() {
    let text = "fn @f(%a: i32, %b: i32) -> i32 lowered {
        %product: i32 = mul %a, %b
        %sum: i32 = add %a, %product
        return %sum
    }";
    let tiles = compile(text, 4).1.into_iter().filter_map(|event| match event {
        Event::Tiled { candidates, .. } => {
            Some(candidates.iter().find(|c| c.cover.is_some())?.name)
        }
        _ => None,
    });
    assert_eq!(tiles.collect::<Vec<_>>(), ["multiply_add"]);
}

const LOOP: &str = "fn @f(%a: i32, %b: i32, %rare: i32) -> i32 lowered {
    jump top(%a)
top(%i: i32):
    %x: i32 = xor %i, 12345
    %y: i32 = sub %x, %a
    %slow: i32 = div %i, %b
    %next: i32 = or %y, %slow
    %more: bool = cmp lt %next, %b
    branch %more, top(%next), end
end:
    %result: i32 = sub %next, %rare
    return %result
}";

#[test]
fn a_slow_instruction_starts_first_unless_registers_are_short() {
    let first_in_loop = |registers| {
        let code = compile(LOOP, registers).0.code;
        let top = code.blocks.values().find(|block| block.loop_end.is_some()).unwrap();
        code.insts[top.insts.start].op
    };
    assert_eq!([first_in_loop(16), first_in_loop(6)], [Opcode::Div, Opcode::Xor].map(Op::Target));
}

#[test]
fn what_a_loop_does_not_need_is_spilled_and_its_constant_is_made_again() {
    let (machine, events) = compile(LOOP, 4);
    let spills = events.iter().filter_map(|event| match event {
        Event::Spilled { rematerialized, .. } => Some(*rematerialized),
        _ => None,
    });
    assert_eq!(spills.filter(|&rematerialized| rematerialized).count(), 1);
    assert!(events.iter().any(|event| matches!(event, Event::Restart)));
    let in_loop = machine.code.blocks.values().filter(|block| block.in_innermost_loop);
    let operands = in_loop
        .flat_map(|block| &machine.code.insts[block.insts.clone()])
        .flat_map(Inst::operand_range);
    assert!(
        operands.into_iter().all(|at| !matches!(machine.allocation.operands[at], Loc::Slot(_)))
    );
    assert_eq!(machine.allocation.slot_count, 1);
}

#[test]
fn the_checker_catches_each_kind_of_damage() {
    let text = "record Cell { n: i64 }
    fn @f(%kept: any, %other: any) -> bool lowered {
        %made: any = call @make()
        %same: bool = cmp eq %kept, %made
        return %same
    }
    fn @make() -> any lowered {
        %cell: any = allocate Cell
        return %cell
    }";
    let damaged = |damage: fn(&mut Allocation)| {
        let Machine { code, mut allocation, .. } = compile(text, 4).0;
        damage(&mut allocation);
        allocation.check(&code, &registers(4)).unwrap_err()
    };
    assert!(damaged(|allocation| allocation.roots.clear()).contains("may not hold it"));
    assert!(
        damaged(|allocation| allocation.roots[0].1.loc = Loc::Reg(Reg(3))).contains("stack map")
    );
    assert!(damaged(|allocation| allocation.results.fill(Loc::Reg(Reg(2)))).contains("stack map"));
    assert!(damaged(|allocation| allocation.slot_count = 0).contains("not the function's"));
}
