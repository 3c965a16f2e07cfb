//! The running program, through ptrace: its memory and registers, and the three ways to stop it.
//!
//! - A *trap* is an `int3` written over the first byte of an instruction.
//! - A *debug register* makes the processor itself watch one address.
//! - A *protected page* makes every write to 4 KiB of memory fault.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

use nix::libc::{self, user_regs_struct};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::sys::{prctl, ptrace};
use nix::unistd::Pid;

use crate::plumbing::Result;
use crate::program::{Memory, Program};

pub(crate) const PAGE: u64 = 4096;
pub(crate) const DEBUG_REGISTERS: usize = 4;
/// In DWARF's order.
pub(crate) const REGISTER_NAMES: [&str; 17] = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip"];
const TRAP: u8 = 0xCC;
/// Lets one instruction run although a debug register names it.
const RESUME_FLAG: u64 = 1 << 16;
const STATUS_REGISTER: usize = 6;
const CONTROL_REGISTER: usize = 7;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static CHILD: AtomicI32 = AtomicI32::new(0);

/// Makes Ctrl-C stop the program rather than end the debugger.
#[allow(unsafe_code)]
pub(crate) fn catch_interrupts() -> Result<()> {
    extern "C" fn pass_on(_: i32) {
        IS_INTERRUPTED.store(true, SeqCst);
        if let child @ 1.. = CHILD.load(SeqCst) {
            _ = signal::kill(Pid::from_raw(child), Signal::SIGINT);
        }
    }
    let action = SigAction::new(SigHandler::Handler(pass_on), SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the handler uses only atomics and `kill`, and the old action is not looked at.
    unsafe { signal::sigaction(Signal::SIGINT, &action) }?;
    Ok(())
}

/// Whether Ctrl-C has been pressed since this was last asked.
pub(crate) fn take_interrupt() -> bool {
    IS_INTERRUPTED.swap(false, SeqCst)
}

/// What a debug register watches for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Execute(u64),
    /// An address and a size of 1, 2, 4 or 8, to which it is aligned.
    Write(u64, u64),
    /// Any use of a word.
    Access(u64),
}

/// Why the program stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halt {
    /// At a trap or a debug register, or after a step.
    Trapped,
    /// After a write to this protected page, which has been carried out.
    Wrote(u64),
    /// For a signal that means nothing by itself, and before the next instruction.
    Disturbed,
    Signal(Signal),
    Exited(i32),
    Killed(Signal),
}

pub(crate) struct Process<'p> {
    program: &'p Program,
    pid: Pid,
    is_alive: bool,
    memory: File,
    pub registers: user_regs_struct,
    /// To deliver when it goes on.
    pending: Option<Signal>,
    traps: BTreeSet<u64>,
    triggers: Vec<Trigger>,
    pages: BTreeSet<u64>,
}

impl<'p> Process<'p> {
    /// Starts the executable from memory, stopped before its first instruction.
    #[allow(unsafe_code)]
    pub(crate) fn start(program: &'p Program, arguments: &[OsString], input: Stdio, output: Stdio) -> Result<Self> {
        let failure = |cause: std::io::Error| error!("cannot start the program under ptrace: {cause}");
        let mut file = File::from(memfd_create(c"lectern", MFdFlags::MFD_CLOEXEC)?);
        file.write_all(program.bytes).map_err(failure)?;
        let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
        command.arg0("program").args(arguments).stdin(input).stdout(output);
        // SAFETY: between the fork and the exec, this makes only two system calls.
        unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGKILL).and_then(|()| ptrace::traceme())?)) };
        let pid = Pid::from_raw(command.spawn().map_err(failure)?.id() as i32);
        waitpid(pid, None)?;
        ptrace::setoptions(pid, ptrace::Options::PTRACE_O_EXITKILL)?;
        let memory = File::options().read(true).write(true).open(format!("/proc/{pid}/mem")).map_err(failure)?;
        CHILD.store(pid.as_raw(), SeqCst);
        let (registers, (traps, triggers, pages)) = (ptrace::getregs(pid)?, Default::default());
        Ok(Process { program, pid, is_alive: true, memory, registers, pending: None, traps, triggers, pages })
    }

    pub(crate) fn pc(&self) -> u64 {
        self.registers.rip
    }

    /// In DWARF's order. Of a float register, only the low half is ever a variable.
    pub(crate) fn numbered_registers(&self) -> [Option<u64>; 33] {
        let r = &self.registers;
        let general = [r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp];
        let numbered = [r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip];
        let floats = ptrace::getregset::<ptrace::regset::NT_PRFPREG>(self.pid).ok();
        let floats = floats.iter().flat_map(|all| all.xmm_space.chunks(4));
        let floats = floats.map(|words| u64::from(words[1]) << 32 | u64::from(words[0]));
        let mut all = general.into_iter().chain(numbered).chain(floats);
        std::array::from_fn(|_| all.next())
    }

    /// It works on protected pages too.
    pub(crate) fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        self.memory.write_all_at(bytes, address).map_err(|_| error!("cannot write the memory at {address:#x}"))
    }

    /// Leaves traps at exactly these addresses. Neighbours are written together, since stepping
    /// puts one on every line.
    pub(crate) fn set_traps(&mut self, traps: BTreeSet<u64>) -> Result<()> {
        let changed: Vec<u64> = self.traps.symmetric_difference(&traps).copied().collect();
        for run in changed.chunk_by(|one, next| next - one < PAGE) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let mut code = self.original(first)?[..=(last - first) as usize].to_vec();
            traps.range(first..=last).for_each(|address| code[(address - first) as usize] = TRAP);
            self.write(first, &code)?;
        }
        self.traps = traps;
        Ok(())
    }

    fn original(&self, address: u64) -> Result<&'static [u8]> {
        self.program.code_from(address).ok_or_else(|| error!("there is no code at {address:#x}"))
    }

    pub(crate) fn set_triggers(&mut self, triggers: Vec<Trigger>) -> Result<()> {
        if triggers == self.triggers {
            return Ok(());
        }
        self.triggers.clear();
        self.set_debug_register(CONTROL_REGISTER, 0)?;
        let mut control = 0;
        for (index, trigger) in triggers.iter().enumerate() {
            let (address, kind, size) = match *trigger {
                Trigger::Execute(address) => (address, 0b00, 1),
                Trigger::Write(address, size) => (address, 0b01, size),
                Trigger::Access(address) => (address, 0b11, 8),
            };
            let length = [0b00, 0b01, 0b11, 0b10][size.trailing_zeros() as usize];
            control |= 1 << (2 * index) | (length << 2 | kind) << (16 + 4 * index);
            self.set_debug_register(index, address)?;
        }
        self.set_debug_register(CONTROL_REGISTER, control)?;
        self.triggers = triggers;
        Ok(())
    }

    fn debug_register(index: usize) -> ptrace::AddressType {
        (std::mem::offset_of!(libc::user, u_debugreg) + 8 * index) as _
    }

    fn set_debug_register(&self, index: usize, value: u64) -> Result<()> {
        Ok(ptrace::write_user(self.pid, Process::debug_register(index), value as _)?)
    }

    /// The triggers that the last instruction set off.
    pub(crate) fn take_fired(&self) -> Result<Vec<Trigger>> {
        if self.triggers.is_empty() {
            return Ok(vec![]);
        }
        let status = ptrace::read_user(self.pid, Process::debug_register(STATUS_REGISTER))?;
        self.set_debug_register(STATUS_REGISTER, 0)?;
        Ok((0..).zip(&self.triggers).filter(|(index, _)| status >> index & 1 != 0).map(|(_, it)| *it).collect())
    }

    /// Leaves exactly these pages protected.
    pub(crate) fn set_pages(&mut self, pages: BTreeSet<u64>) -> Result<()> {
        for (from, without, is_writable) in [(&self.pages, &pages, true), (&pages, &self.pages, false)] {
            let changed: Vec<u64> = from.difference(without).copied().collect();
            for run in changed.chunk_by(|page, next| page + PAGE == *next) {
                self.protect(run[0], PAGE * run.len() as u64, is_writable)?;
            }
        }
        self.pages = pages;
        Ok(())
    }

    /// Only the program can protect its own pages, so it is made to run one `syscall`.
    fn protect(&self, address: u64, size: u64, is_writable: bool) -> Result<()> {
        let access = libc::PROT_READ | if is_writable { libc::PROT_WRITE } else { 0 };
        let (rip, rax) = (self.program.hooks.system_call, libc::SYS_mprotect as u64);
        let call = user_regs_struct { rip, rax, orig_rax: !0, rdi: address, rsi: size, rdx: access as u64, ..self.registers };
        ptrace::setregs(self.pid, call)?;
        let mut after = call;
        while after.rip == rip {
            ptrace::step(self.pid, None)?;
            waitpid(self.pid, None)?;
            after = ptrace::getregs(self.pid)?;
        }
        ptrace::setregs(self.pid, self.registers)?;
        if after.rax == 0 { Ok(()) } else { Err(error!("cannot protect the page at {address:#x}")) }
    }

    /// Runs until something stops it. From a trap that is one instruction, as the trap must go back.
    pub(crate) fn go(&mut self, is_one_step: bool) -> Result<Halt> {
        let pc = self.pc();
        if self.triggers.contains(&Trigger::Execute(pc)) {
            self.registers.eflags |= RESUME_FLAG;
            ptrace::setregs(self.pid, self.registers)?;
        }
        if !self.traps.contains(&pc) {
            return self.advance(is_one_step);
        }
        self.write(pc, &self.original(pc)?[..1])?;
        let halt = self.advance(true)?;
        if self.is_alive {
            self.write(pc, &[TRAP])?;
        }
        Ok(halt)
    }

    #[allow(unsafe_code)]
    fn advance(&mut self, is_one_step: bool) -> Result<Halt> {
        let signal = self.pending.take();
        if is_one_step { ptrace::step(self.pid, signal) } else { ptrace::cont(self.pid, signal) }?;
        let signal = match waitpid(self.pid, None)? {
            WaitStatus::Stopped(_, signal) => signal,
            WaitStatus::Exited(_, status) => return Ok(self.ended(Halt::Exited(status))),
            WaitStatus::Signaled(_, signal, _) => return Ok(self.ended(Halt::Killed(signal))),
            _ => return Ok(Halt::Disturbed),
        };
        self.registers = ptrace::getregs(self.pid)?;
        match signal {
            Signal::SIGTRAP if !is_one_step && ptrace::getsiginfo(self.pid)?.si_code == libc::SI_KERNEL => {
                self.registers.rip -= 1;
                ptrace::setregs(self.pid, self.registers)?;
                Ok(Halt::Trapped)
            }
            Signal::SIGTRAP => Ok(Halt::Trapped),
            Signal::SIGINT | Signal::SIGTSTP | Signal::SIGSTOP | Signal::SIGCONT | Signal::SIGWINCH => Ok(Halt::Disturbed),
            _ => {
                // SAFETY: every signal's information has room for an address, which is only compared.
                let page = unsafe { ptrace::getsiginfo(self.pid)?.si_addr() } as u64 & !(PAGE - 1);
                if signal == Signal::SIGSEGV && self.pages.contains(&page) {
                    return self.write_through(page);
                }
                self.pending = Some(signal);
                Ok(Halt::Signal(signal))
            }
        }
    }

    /// Lets the instruction that faulted run, with its page open for just that long.
    fn write_through(&mut self, page: u64) -> Result<Halt> {
        self.protect(page, PAGE, true)?;
        let halt = self.advance(true)?;
        if self.is_alive {
            self.protect(page, PAGE, false)?;
        }
        Ok(if halt == Halt::Trapped { Halt::Wrote(page) } else { halt })
    }

    fn ended(&mut self, halt: Halt) -> Halt {
        self.is_alive = false;
        CHILD.store(0, SeqCst);
        halt
    }
}

impl Memory for Process<'_> {
    fn read(&self, address: u64, size: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size as usize];
        let read = self.memory.read_exact_at(&mut bytes, address);
        read.map(|()| bytes).map_err(|_| error!("cannot read the memory at {address:#x}"))
    }
}

impl Memory for Option<Process<'_>> {
    fn read(&self, address: u64, size: u64) -> Result<Vec<u8>> {
        self.as_ref().ok_or_else(not_running)?.read(address, size)
    }
}

pub(crate) fn not_running() -> crate::Error {
    error!("the program is not running; `run` or `start` starts it")
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        if self.is_alive {
            CHILD.store(0, SeqCst);
            _ = signal::kill(self.pid, Signal::SIGKILL);
            _ = waitpid(self.pid, None);
        }
    }
}
