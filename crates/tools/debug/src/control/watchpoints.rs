//! Watchpoints. The three mechanisms differ only in how often they halt the program: each halt
//! compares the watched bytes with those last seen, so all three report the same changes.
//!
//! They are off during a collection. The collector is given the watched addresses as roots, and
//! gives back where they have gone.

use std::ops::Range;

use lectern_runtime::abi;

use super::{Debuggee, Kind};
use crate::plumbing::Result;
use crate::process::{Halt, PAGE, Trigger};
use crate::program::{Entry, Hooks, Memory};
use crate::stack::{Frame, Inspector};
use crate::values::{Storage, Value};

/// Each halt reads all of it.
const LARGEST: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mechanism {
    Registers,
    Pages,
    Steps,
}

impl Mechanism {
    pub(crate) const NAMES: [(&str, Mechanism); 3] =
        [("registers", Mechanism::Registers), ("pages", Mechanism::Pages), ("steps", Mechanism::Steps)];

    pub(super) fn description(self) -> &'static str {
        ["debug register", "page protection", "single-stepping"][self as usize]
    }
}

pub(crate) struct Watch<'p> {
    pub text: String,
    pub mechanism: Mechanism,
    pub steps: u64,
    pub(super) address: u64,
    value: Value<'p>,
    /// As last seen, and as last shown.
    bytes: Vec<u8>,
    shown: String,
    owner: Option<Owner<'p>>,
}

/// The call whose frame a watched variable lies in.
struct Owner<'p> {
    base: u64,
    function: Option<Entry<'p>>,
    return_address: u64,
}

impl<'p> Watch<'p> {
    fn extent(&self) -> Range<u64> {
        self.address..self.address + self.bytes.len() as u64
    }

    fn is_on_heap(&self) -> bool {
        self.address >= abi::HEAP_START
    }

    pub(super) fn traps(&self, hooks: &Hooks) -> Vec<u64> {
        let meets_collector = self.is_on_heap() || self.value.holds_references() || self.mechanism != Mechanism::Registers;
        let ends = self.owner.iter().flat_map(|owner| [owner.return_address, hooks.unwound]);
        ends.chain(meets_collector.then_some(hooks.collecting)).collect()
    }

    pub(super) fn triggers(&self) -> Vec<Trigger> {
        if self.mechanism == Mechanism::Registers { cover(self.extent()).collect() } else { vec![] }
    }

    pub(super) fn pages(&self) -> impl Iterator<Item = u64> + use<> {
        let Range { start, end } = if self.mechanism == Mechanism::Pages { self.extent() } else { 0..0 };
        (start & !(PAGE - 1)..end).step_by(PAGE as usize)
    }

    /// Whether its frame has returned, has been unwound, or has been taken over by a tail call.
    fn has_ended(&self, inspector: Inspector<'_, 'p>, has_changed: bool) -> bool {
        let (Some(owner), Some(process)) = (&self.owner, inspector.process) else { return false };
        let is_taken_over = || {
            let activation = inspector.activations().find(|activation| activation.base >= owner.base);
            activation.is_some_and(|it| inspector.program.function_at(it.address) != owner.function)
        };
        process.registers.rsp >= owner.base || has_changed && is_taken_over()
    }
}

/// The fewest aligned pieces of 1, 2, 4 or 8 bytes that make up some memory exactly.
fn cover(mut rest: Range<u64>) -> impl Iterator<Item = Trigger> {
    std::iter::from_fn(move || {
        let size = [8, 4, 2, 1].into_iter().find(|&size| rest.start.is_multiple_of(size) && rest.start + size <= rest.end)?;
        rest.start += size;
        Some(Trigger::Write(rest.start - size, size))
    })
}

impl<'p> Debuggee<'p> {
    /// Without a mechanism, takes debug registers if enough are free, and otherwise says why not.
    pub(crate) fn plan_watch(
        &mut self,
        text: &str,
        value: Value<'p>,
        frame: Option<&Frame<'p>>,
        chosen: Option<Mechanism>,
    ) -> Result<(Kind<'p>, Option<String>)> {
        let Some((value, address, size)) = self.inspector().extent(value)? else {
            return Err(error!("only a variable, a field or an element can be watched; add `if` for a condition"));
        };
        let on_heap = self.breakpoints.iter().filter_map(|it| it.watch()).filter(|it| it.is_on_heap()).count();
        if size == 0 || address < self.program.globals.start {
            return Err(error!("`{text}` can never change"));
        } else if size > LARGEST {
            return Err(error!("`{text}` is over {} MiB; watch a part of it", LARGEST >> 20));
        } else if address >= abi::HEAP_START && on_heap == abi::MOST_WATCHED {
            return Err(error!("only {on_heap} places on the heap can be watched at once"));
        }
        let wants_registers = chosen.is_none_or(|chosen| chosen == Mechanism::Registers);
        let lack = wants_registers.then(|| self.lack_of_registers(cover(address..address + size).count())).flatten();
        let mechanism = match (chosen, &lack) {
            (Some(_), Some(lack)) => return Err(error!("{lack}; `--by pages` needs none")),
            (Some(chosen), None) => chosen,
            (None, Some(_)) => Mechanism::Pages,
            (None, None) => Mechanism::Registers,
        };
        let inspector = self.inspector();
        let activation = match address {
            _ if self.program.globals.contains(&address) => None,
            ..abi::STACK_TOP => inspector.activations().find(|activation| activation.base > address),
            // An array of variable length lies apart from its frame.
            abi::STACK_TOP..abi::HEAP_START => frame.map(|frame| frame.activation.clone()),
            _ => None,
        };
        let owner = activation.and_then(|it| {
            let function = self.program.function_at(it.address);
            Some(Owner { base: it.base, function, return_address: inspector.return_address(it.base)? })
        });
        let bytes = if self.process.is_some() { self.process.read(address, size)? } else { vec![0; size as usize] };
        let shown = inspector.show(&value);
        Ok((Kind::Data(Watch { text: text.into(), mechanism, steps: 0, address, value, bytes, shown, owner }), lack))
    }

    fn watches(&mut self) -> impl Iterator<Item = &mut Watch<'p>> {
        self.breakpoints.iter_mut().filter_map(|it| if let Kind::Data(watch) = &mut it.kind { Some(watch) } else { None })
    }

    /// Whether the next instruction must be a single step.
    pub(super) fn count_step(&mut self) -> bool {
        self.watches().filter(|watch| watch.mechanism == Mechanism::Steps).map(|watch| watch.steps += 1).count() > 0
    }

    /// Takes the watched bytes as they are now, after something other than the program has
    /// changed them. A collection does so without changing their meaning.
    pub(crate) fn refresh_watchpoints(&mut self, has_new_meaning: bool) -> Result<()> {
        let inspector = Inspector { program: self.program, process: &self.process };
        for breakpoint in &mut self.breakpoints {
            let Kind::Data(watch) = &mut breakpoint.kind else { continue };
            watch.bytes = self.process.read(watch.address, watch.bytes.len() as u64)?;
            if has_new_meaning {
                watch.shown = inspector.show(&watch.value);
            }
        }
        Ok(())
    }

    /// `roots` is the address of the collector's list.
    pub(super) fn follow_collection(&mut self, is_starting: bool, roots: u64) -> Result<()> {
        let was_collecting = std::mem::replace(&mut self.is_collecting, is_starting);
        let size = 8 * abi::MOST_WATCHED;
        if is_starting {
            let addresses: Vec<u8> = self.watches().filter(|it| it.is_on_heap()).flat_map(|it| it.address.to_le_bytes()).collect();
            return self.running()?.write(roots, &addresses);
        }
        let moved = self.process.read(roots, size as u64)?;
        self.running()?.write(roots, &vec![0; size])?;
        for (watch, &address) in self.watches().filter(|it| it.is_on_heap() && was_collecting).zip(moved.as_chunks().0) {
            watch.address = u64::from_le_bytes(address);
            watch.value.storage_mut().into_iter().for_each(|storage| *storage = Storage::Memory(u64::from_le_bytes(address)));
        }
        self.refresh_watchpoints(false)
    }

    pub(super) fn check_watchpoints(&mut self, halt: Halt, fired: &[Trigger]) -> Result<Vec<String>> {
        let (inspector, mut reports) = (Inspector { program: self.program, process: &self.process }, vec![]);
        let mut ended = vec![];
        for breakpoint in &mut self.breakpoints {
            let (number, Kind::Data(watch)) = (breakpoint.number, &mut breakpoint.kind) else { continue };
            let bytes = self.process.read(watch.address, watch.bytes.len() as u64)?;
            if watch.has_ended(inspector, bytes != watch.bytes) {
                reports.push(format!("Watchpoint {number} on {} has ended with its frame.", watch.text));
                ended.push(number);
            } else if bytes != watch.bytes {
                let change = watch.take_change(inspector, bytes);
                reports.extend(breakpoint.report(inspector, format!("Watchpoint {number}: {change}")));
            } else if watch.triggers().iter().any(|it| fired.contains(it)) || watch.pages().any(|it| halt == Halt::Wrote(it)) {
                breakpoint.false_hits += 1;
            }
        }
        self.breakpoints.retain(|breakpoint| !ended.contains(&breakpoint.number));
        Ok(reports)
    }
}

impl<'p> Watch<'p> {
    /// Says what has changed. Of an array that is the first element to differ, since it may be long.
    fn take_change(&mut self, inspector: Inspector<'_, 'p>, bytes: Vec<u8>) -> String {
        let before = std::mem::replace(&mut self.bytes, bytes);
        let old = std::mem::replace(&mut self.shown, inspector.show(&self.value));
        let (part, old, new) = inspector.changed_element(&self.value, &before, &self.bytes).unwrap_or((String::new(), old, self.shown.clone()));
        // The program stops after the write, which may have been the end of its line.
        let inner = inspector.process.as_ref().and_then(|it| inspector.program.line_at(it.pc() - 1));
        let line = inner.or_else(|| Some(inspector.innermost()?.line));
        let place = line.map_or_else(String::new, |line| format!(" at {}", inspector.program.describe_line(line)));
        format!("{}{part} changed{place}\nOld value = {old}\nNew value = {new}", self.text)
    }
}
