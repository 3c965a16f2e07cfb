//! The state of a running program, and all that is too rare or too large for the inner loop:
//! translation, exceptions, exhaustion and allocation.

use cranelift_entity::EntityRef;
use lectern_ir::{Classes, FuncId, Host, Module};

use crate::bytecode::{Code, Entry, Op, Pc, Program, Reg, slice};
use crate::execute::Stop;
use crate::heap::Heap;
use crate::host::Streams;
use crate::memory::{self, HEADER, Layout, Memory};
use crate::{Environment, Error, Fault, Options, translate};

/// Endless recursion through small frames should not take a gigabyte to notice.
const MOST_FRAMES: usize = 12_000_000;

/// The part of each stack that is kept for the functions that report exhaustion.
const RESERVE_SHARE: usize = 64;

pub(crate) struct Machine<'a> {
    pub module: &'a Module,
    pub classes: Classes,
    pub program: Program,
    pub layout: Layout,
    pub memory: Box<[u8]>,
    pub heap: Heap,
    pub registers: Box<[i64]>,
    /// The frames that wait for a call to return.
    pub frames: Vec<Frame>,
    pub now: Frame,
    pub limits: Limits,
    pub arrays_top: u32,
    /// What was raised, until it is caught.
    pub exception: i64,
    pub streams: Streams<'a>,
    /// While exhaustion is being reported, how many frames there were when that began.
    exhausted_at: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// The next op.
    pub pc: Pc,
    /// Where its window starts on the register stack.
    pub base: u32,
    /// Its locals lie just below this address.
    pub locals_top: u32,
    /// Where the result of its call goes.
    pub result: Reg,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub registers: u64,
    pub locals_top: u64,
    pub frames: usize,
}

impl Limits {
    /// Whether a function can start in a frame that holds nothing but its arguments yet.
    #[inline(always)]
    pub(crate) fn admit(&self, entry: &Entry, base: u32, locals_top: u32, frames: usize) -> bool {
        u64::from(base) + u64::from(entry.registers) <= self.registers
            && u64::from(locals_top) + u64::from(entry.locals) <= self.locals_top
            && frames < self.frames
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        module: &'a Module,
        environment: Environment<'a>,
        options: &Options,
    ) -> Result<Machine<'a>, Error> {
        let classes = Classes::new(&module.decls.types);
        // Under a limit on address space, this leaves room for the rest.
        let spare = memory::zeroed::<u8>(0, u64::from(options.memory) / 2)?;
        let (memory, layout) = memory::reserve(&module.decls, &classes, options.memory)?;
        let register_count = spare.len() as u64 / 16;
        drop(spare);
        let entries = vec![Entry::UNTRANSLATED; module.bodies.len()];
        let mut machine = Machine {
            module,
            classes,
            program: Program { entries, steps_left: options.steps, ..Program::default() },
            memory,
            heap: Heap::new(layout.heap.clone(), options.gc_stress),
            registers: memory::zeroed(0, register_count)?,
            frames: vec![],
            now: Frame { pc: 0, base: 0, locals_top: layout.locals.start, result: 0 },
            limits: Limits::default(),
            arrays_top: layout.arrays.start,
            layout,
            exception: 0,
            streams: Streams::new(environment),
            exhausted_at: None,
        };
        machine.set_exhausted(None);
        Ok(machine)
    }

    pub(crate) fn run(&mut self, entry: FuncId) -> Result<u8, Error> {
        self.enter(entry)?;
        loop {
            match self.execute() {
                Stop::Enter(function) => self.enter(function)?,
                Stop::Finished(status) => return Ok(status as u8),
                Stop::OutOfSteps => return Err(Error::OutOfSteps),
                Stop::Fault(fault) => return Err(self.fault(fault)),
                Stop::Slow => {
                    let op = self.program.ops[self.now.pc as usize - 1];
                    match op.code {
                        Code::Host if Host::ALL[op.b as usize] == Host::Exit => {
                            return Ok(*self.register(0) as u8);
                        }
                        Code::Host => {
                            *self.register(0) = self.call_host(Host::ALL[op.b as usize])?
                        }
                        Code::Raise => self.raise(op.a)?,
                        Code::StackArray => self.stack_array(op)?,
                        Code::StackRelease => self.stack_release(op.a)?,
                        _ => self.allocate(op)?,
                    }
                }
            }
        }
    }

    pub(crate) fn register(&mut self, register: Reg) -> &mut i64 {
        &mut self.registers[(self.now.base + register) as usize]
    }

    /// The function and line of the last op; for one in a host primitive, of its call.
    fn origin(&self) -> (FuncId, u32) {
        let frames = [&self.now].into_iter().chain(self.frames.iter().rev());
        let mut origins = frames.map(|frame| self.program.origins[frame.pc.max(1) as usize - 1]);
        let innermost = origins.next().expect("the running frame comes first");
        if innermost.0.index() < Host::ALL.len() { origins.next() } else { None }
            .unwrap_or(innermost)
    }

    pub(crate) fn fault(&self, fault: Fault) -> Error {
        let (function, line) = self.origin();
        Error::Fault { fault, function: self.module.decls.functions[function].name.clone(), line }
    }

    /// Starts a function in the current frame, which holds nothing but its arguments.
    fn enter(&mut self, function: FuncId) -> Result<(), Error> {
        if self.program.entries[function.index()].pc == Entry::UNTRANSLATED.pc {
            translate::function(
                self.module,
                &self.classes,
                &self.layout,
                &mut self.program,
                function,
            );
        }
        let (entry, depth) = (self.program.entries[function.index()], self.frames.len());
        let is_admitted = self.limits.admit(&entry, self.now.base, self.now.locals_top, depth);
        if is_admitted {
            self.now.pc = entry.pc;
            self.now.locals_top += entry.locals;
            return Ok(());
        }
        let decls = &self.module.decls;
        self.report(decls.on_stack_overflow, decls.functions[function].line, Error::StackOverflow)
    }

    /// Starts the function that reports exhaustion, in the current frame and with the reserves.
    fn report(&mut self, reporter: Option<FuncId>, line: u32, plain: Error) -> Result<(), Error> {
        let Some(reporter) = reporter.filter(|_| self.exhausted_at.is_none()) else {
            return Err(plain);
        };
        self.set_exhausted(Some(self.frames.len()));
        // Should the reporter return, it lands on a fault.
        let pc = translate::fault(&mut self.program, reporter, line, Fault::FailureReturned);
        self.frames.push(Frame { pc, result: 0, ..self.now });
        *self.register(0) = line.into();
        self.enter(reporter)
    }

    /// Reports exhaustion at the last op, as if that had called the reporter.
    fn report_here(&mut self, reporter: Option<FuncId>, plain: Error) -> Result<(), Error> {
        let (function, line) = self.origin();
        self.frames.push(self.now);
        self.now.base += self.program.entries[function.index()].registers;
        self.report(reporter, line, plain)
    }

    fn set_exhausted(&mut self, depth: Option<usize>) {
        self.exhausted_at = depth;
        // The last register is left for the argument of a reporter that does not fit either.
        let kept = |size: usize| if depth.is_some() { 1 } else { size / RESERVE_SHARE };
        let frames = MOST_FRAMES.min(self.registers.len() / 8);
        self.limits = Limits {
            registers: (self.registers.len() - kept(self.registers.len())) as u64,
            locals_top: u64::from(self.layout.locals.end) - kept(self.layout.locals.len()) as u64,
            frames: frames - kept(frames),
        };
    }

    fn raise(&mut self, exception: Reg) -> Result<(), Error> {
        self.exception = *self.register(exception);
        self.now.pc = loop {
            match self.program.site_before(self.now.pc).and_then(|site| site.handler) {
                Some(handler) => break handler,
                None => self.now = self.frames.pop().ok_or(Error::Unhandled)?,
            }
        };
        if self.exhausted_at.is_some_and(|depth| self.frames.len() < depth) {
            self.set_exhausted(None);
        }
        Ok(())
    }

    /// The length in register `c`, and the bytes of so many elements of `#d` bytes.
    fn extent(&mut self, op: Op) -> Result<(u32, u64), Error> {
        let length = u32::try_from(*self.register(op.c));
        let length = length.map_err(|_| self.fault(Fault::NegativeLength))?;
        Ok((length, u64::from(length) * u64::from(op.d)))
    }

    fn allocate(&mut self, op: Op) -> Result<(), Error> {
        let (length, size) = if op.code == Code::New { (0, op.d.into()) } else { self.extent(op)? };
        let attempt = |machine: &mut Self| {
            machine.heap.allocate(&mut Memory(&mut machine.memory), size + u64::from(HEADER))
        };
        let cell = if self.heap.collection_is_due() { None } else { attempt(self) };
        let cell = cell.or_else(|| {
            self.collect();
            attempt(self)
        });
        let Some(object) = cell.map(|cell| cell + HEADER) else {
            return self.report_here(self.module.decls.on_heap_exhausted, Error::HeapExhausted);
        };
        Memory(&mut self.memory).set_header(object, op.b, length);
        *self.register(op.a) = object.into();
        Ok(())
    }

    fn stack_array(&mut self, op: Op) -> Result<(), Error> {
        let ((length, size), start) = (self.extent(op)?, self.arrays_top);
        if size > (self.layout.arrays.end - start).into() {
            return self.report_here(self.module.decls.on_stack_overflow, Error::StackOverflow);
        }
        let size = size.next_multiple_of(8);
        Memory(&mut self.memory).range(start, size).expect("the stack lies in memory").fill(0);
        self.arrays_top += size as u32;
        *self.register(op.a) = slice(start, length);
        Ok(())
    }

    fn stack_release(&mut self, mark: Reg) -> Result<(), Error> {
        let (mark, arrays) = (*self.register(mark), &self.layout.arrays);
        if !(arrays.start.into()..=arrays.end.into()).contains(&mark) || mark % 8 != 0 {
            return Err(self.fault(Fault::BadMark));
        }
        self.arrays_top = mark as u32;
        Ok(())
    }
}
