//! List scheduling (Gibbons and Muchnick): of the instructions whose operands are ready, the one
//! with the longest chain of latencies behind it goes first.
//!
//! Starting work early keeps more values alive. So when registers run short it falls back on the
//! source order (after Goodman and Hsu), and it leaves alone all but innermost loops, since an
//! out-of-order processor gains little from it.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lectern_ir::Trace;

use crate::liveness::{LiveSet, Liveness};
use crate::{Block, Code, Event, Op, Order, Registers, Target, Tie, VReg};

/// A region's instructions are sets in one word.
const LARGEST_REGION: usize = 64;
/// How many instructions may be under way at once.
const UNITS: usize = 4;
/// Scheduling stops taking risks when only this many registers are free.
const SPARE_REGISTERS: usize = 3;

/// An instruction as a node of the dependence graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Task {
    /// The instructions whose results it needs, and all that it must follow, as sets of bits.
    pub inputs: u64,
    pub follows: u64,
    pub latency: u32,
    /// The cycles for which it keeps its unit busy.
    pub duration: u32,
    /// The longest path of latencies from here to the end.
    pub priority: u32,
    ready_at: u32,
}

/// Within the region under way, which instructions define and read a register.
#[derive(Clone, Copy, Default)]
struct Mentions {
    definer: u64,
    readers: u64,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    nodes: Vec<Task>,
    mentions: SecondaryMap<VReg, Mentions>,
    /// What is live after the region under way.
    live: LiveSet,
    order: Vec<usize>,
    /// For each unit, the cycle in which it can start another instruction.
    free_at: Vec<u32>,
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

impl Scheduler {
    pub(crate) fn run<T: Target>(
        &mut self,
        code: &mut Code<T>,
        liveness: &Liveness,
        registers: &Registers,
        trace: &mut Trace<Event>,
    ) {
        for block in code.blocks.keys() {
            let Range { start, mut end } = code.blocks[block].insts;
            if !code.blocks[block].in_innermost_loop || end - start <= UNITS {
                continue;
            }
            self.start_block(code, liveness, block);
            while end > start {
                let movable = code.insts[start..end]
                    .iter()
                    .rev()
                    .take_while(|inst| inst.order != Order::Fixed);
                let region = end - movable.take(LARGEST_REGION).count().max(1)..end;
                if region.len() > 2 {
                    self.schedule(code, region.clone(), registers, UNITS, trace);
                }
                for inst in code.insts[region.clone()].iter().rev() {
                    inst.result.into_iter().for_each(|result| self.live.remove(result));
                    code.uses(inst).for_each(|used| self.live.insert(used));
                }
                end = region.start;
            }
        }
    }

    pub(crate) fn start_block<T: Target>(
        &mut self,
        code: &Code<T>,
        liveness: &Liveness,
        block: Block,
    ) {
        self.live.reset(code.vregs.len());
        liveness.live_out(code, block).for_each(|vreg| self.live.insert(vreg));
    }

    pub(crate) fn schedule<T: Target>(
        &mut self,
        code: &mut Code<T>,
        region: Range<usize>,
        registers: &Registers,
        units: usize,
        trace: &mut Trace<Event>,
    ) {
        self.build_graph(code, region.clone());
        trace.record(|| Event::Region { start: region.start, tasks: self.nodes.clone() });
        self.free_at.clear();
        self.free_at.resize(units, 0);
        self.choose_order(code, region.clone(), registers, trace);
        self.reorder(code, region);
    }

    fn build_graph<T: Target>(&mut self, code: &Code<T>, region: Range<usize>) {
        self.nodes.clear();
        let (mut reads, mut checks, mut writes) = (0, 0, 0);
        for (index, inst) in code.insts[region].iter().enumerate() {
            let (this, traits) = (1 << index, Code::<T>::traits(inst));
            let inputs = code.uses(inst).fold(0, |set, used| set | self.mentions[used].definer);
            let mut follows = inputs
                | match inst.order {
                    Order::Free => 0,
                    Order::Reads | Order::Checks => checks | writes,
                    Order::Writes => reads | checks | writes,
                    Order::Fixed => this - 1,
                };
            // A register that is written again must wait for those who want its old value.
            if let Some(Mentions { definer, readers }) = inst.result.map(|to| self.mentions[to]) {
                follows |= definer | readers;
            }
            // Overwriting an operand costs no move only after its other readers have gone.
            if let Some(first) = code.uses(inst).next().filter(|_| traits.tie != Tie::None) {
                follows |= self.mentions[first].readers;
            }
            match inst.order {
                Order::Free => {}
                Order::Reads => reads |= this,
                Order::Checks => checks |= this,
                Order::Writes | Order::Fixed => writes |= this,
            }
            code.uses(inst).for_each(|used| self.mentions[used].readers |= this);
            inst.result.into_iter().for_each(|result| self.mentions[result].definer = this);
            let latency = u32::from(traits.latency)
                + if inst.order == Order::Reads { T::READ_LATENCY } else { 0 };
            let duration = if let Op::Target(op) = inst.op { T::duration(op) } else { 1 };
            self.nodes.push(Task {
                inputs,
                follows,
                latency,
                duration,
                priority: latency,
                ready_at: 0,
            });
        }
        for index in (0..self.nodes.len()).rev() {
            let Task { inputs, follows, priority, .. } = self.nodes[index];
            for earlier in members(follows) {
                let node = &mut self.nodes[earlier];
                let wait = if inputs >> earlier & 1 != 0 { node.latency } else { 0 };
                node.priority = node.priority.max(priority + wait);
            }
        }
    }

    fn choose_order<T: Target>(
        &mut self,
        code: &Code<T>,
        region: Range<usize>,
        registers: &Registers,
        trace: &mut Trace<Event>,
    ) {
        let insts = &code.insts[region.clone()];
        let class = |vreg: VReg| code.vregs[vreg].kind.class() as usize;
        let mut pressure = self.pressure_on_entry(code, region.clone());
        let mut waiting = u64::MAX >> (64 - insts.len());
        let mut cycle = 0;
        self.order.clear();
        while waiting != 0 {
            let free_at = self.free_at.iter_mut().min().expect("there is a unit");
            cycle = cycle.max(*free_at);
            let nodes = &self.nodes;
            let ready = || members(waiting).filter(|&index| nodes[index].follows & waiting == 0);
            let is_tight =
                (0..2).any(|c| pressure[c] + SPARE_REGISTERS >= registers.allocatable[c].len());
            let urgency =
                |&index: &usize| (nodes[index].ready_at.max(cycle), Reverse(nodes[index].priority));
            let next = if is_tight { ready().next() } else { ready().min_by_key(urgency) };
            let next = next.expect("the first instruction that waits is always ready");
            let Task { ready_at, latency, duration, .. } = nodes[next];
            cycle = cycle.max(ready_at);
            *free_at = cycle + duration;
            trace.record(|| {
                let ready = ready().map(|index| (index, nodes[index].ready_at)).collect();
                Event::Scheduled { cycle, task: next, ready, is_short_of_registers: is_tight }
            });
            waiting &= !(1 << next);
            self.order.push(next);
            if let Some(result) = insts[next].result {
                pressure[class(result)] += 1;
                for reader in members(self.mentions[result].readers) {
                    let reader = &mut self.nodes[reader];
                    if reader.inputs >> next & 1 != 0 {
                        reader.ready_at = reader.ready_at.max(cycle + latency);
                    }
                }
            }
            for used in code.uses(&insts[next]) {
                let readers = &mut self.mentions[used].readers;
                let was_last = std::mem::replace(readers, *readers & waiting) == 1 << next;
                let dies = usize::from(was_last && !self.live.contains(used));
                pressure[class(used)] = pressure[class(used)].saturating_sub(dies);
            }
        }
    }

    /// How many values of each class are live before the region.
    fn pressure_on_entry<T: Target>(&self, code: &Code<T>, region: Range<usize>) -> [usize; 2] {
        let used = code.insts[region].iter().flat_map(|inst| code.uses(inst));
        let mut dying: Vec<VReg> = used.filter(|&used| !self.live.contains(used)).collect();
        dying.sort_unstable();
        dying.dedup();
        let mut pressure = [0; 2];
        for &vreg in
            self.live.members().iter().chain(&dying).filter(|&&v| self.mentions[v].definer == 0)
        {
            pressure[code.vregs[vreg].kind.class() as usize] += 1;
        }
        pressure
    }

    fn reorder<T: Target>(&mut self, code: &mut Code<T>, region: Range<usize>) {
        let original = code.insts[region.clone()].to_vec();
        for (inst, &index) in code.insts[region].iter_mut().zip(&self.order) {
            *inst = original[index].clone();
            inst.result.into_iter().for_each(|result| self.mentions[result] = Mentions::default());
        }
    }
}
