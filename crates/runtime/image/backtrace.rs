//! The short backtrace after a run-time error, from the table of calls.

use crate::abi::{Call, Routine};
use crate::system::{self, Global, table, word};
use crate::{io, program, stack};

const MOST_LINES: usize = 12;

#[derive(Clone, Copy)]
struct Line {
    /// The addresses of two texts.
    name: u32,
    file: u32,
    line: u32,
    times: usize,
}

struct Backtrace {
    lines: [Line; MOST_LINES],
    len: usize,
    is_cut_short: bool,
    /// Whether it was taken when an exception was raised, whose frames are gone by now.
    is_kept: bool,
}

static BACKTRACE: Global<Backtrace> = Global::new(Backtrace {
    lines: [Line { name: 0, file: 0, line: 0, times: 0 }; MOST_LINES],
    len: 0,
    is_cut_short: false,
    is_kept: false,
});

/// For an exception that nothing will handle. `slot` holds the return address into its frame.
#[cold]
pub fn keep(slot: usize) {
    BACKTRACE.get().take(slot);
    BACKTRACE.get().is_kept = true;
}

/// Ends a program that has reported an error.
pub extern "sysv64" fn print_and_exit(slot: usize) -> ! {
    let backtrace = BACKTRACE.get();
    if !backtrace.is_kept {
        backtrace.take(slot);
    }
    for &Line { name, file, line, times } in &backtrace.lines[..backtrace.len] {
        [b"    at ", text(name), b" (", text(file), b":"].into_iter().for_each(io::complain);
        number(line as usize);
        io::complain(b")");
        if times > 1 {
            io::complain(b", ");
            number(times);
            io::complain(b" times");
        }
        io::complain(b"\n");
    }
    if backtrace.is_cut_short {
        io::complain(b"    at ...\n");
    }
    io::exit(1)
}

impl Backtrace {
    fn take(&mut self, mut slot: usize) {
        (self.len, self.is_cut_short) = (0, false);
        let (mut addresses, mut last) = (stack::ReturnAddresses::new(), None::<&Call>);
        while !self.is_cut_short {
            let address = addresses.behind(*word(slot)) as u32;
            last =
                last.filter(|call| call.return_address == address).or_else(|| find_call(address));
            let Some(call) = last else { return };
            let (mut routine, mut line) = (call.routine, call.line);
            slot += 8 + table::<Routine>(routine as usize).frame_size as usize;
            while routine != 0 {
                let &Routine { name, file, is_entry, caller, call_line, .. } =
                    table(routine as usize);
                // The entry is the compiler's own, unless the fault is there.
                if name != 0 && line != 0 && (is_entry == 0 || self.len == 0) {
                    self.add(Line { name, file, line, times: 1 });
                }
                (routine, line) = (caller, call_line);
            }
        }
    }

    fn add(&mut self, line: Line) {
        match self.lines[..self.len].last_mut() {
            Some(last)
                if !self.is_cut_short && (last.name, last.line) == (line.name, line.line) =>
            {
                last.times += 1
            }
            _ if self.len == MOST_LINES => self.is_cut_short = true,
            _ => (self.lines[self.len], self.len) = (line, self.len + 1),
        }
    }
}

fn find_call(return_address: u32) -> Option<&'static Call> {
    let calls: &[Call] = system::tables(program().calls as usize, program().call_count as usize);
    calls
        .binary_search_by_key(&return_address, |call| call.return_address)
        .ok()
        .map(|at| &calls[at])
}

fn text(address: u32) -> &'static [u8] {
    let length = if address == 0 { 0 } else { *table::<u32>(address as usize) };
    system::bytes(address as usize + 4, length as usize)
}

fn number(value: usize) {
    if value >= 10 {
        number(value / 10);
    }
    io::complain(&[b'0' + (value % 10) as u8]);
}
