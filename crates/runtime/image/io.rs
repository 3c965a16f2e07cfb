//! Buffered standard input and output, the program's arguments, and the ways to end.

use crate::system::{self, Call, Global};

const BUFFER: usize = 1 << 16;
const STDOUT: usize = 1;
const STDERR: usize = 2;
const INTERRUPTED: usize = 4;
const BROKEN_PIPE: usize = 32;

/// A debugger takes what waits here when the program stops, hence the fixed order of the fields.
#[repr(C)]
pub struct Output {
    len: usize,
    bytes: [u8; BUFFER],
    /// A person who is watching sees each line as it ends.
    is_terminal: bool,
}

struct Input {
    next: usize,
    len: usize,
    bytes: [u8; BUFFER],
}

pub static OUTPUT: Global<Output> =
    Global::new(Output { len: 0, is_terminal: false, bytes: [0; BUFFER] });
static INPUT: Global<Input> = Global::new(Input { next: 0, len: 0, bytes: [0; BUFFER] });
/// Where the kernel put the number of arguments, which their addresses follow.
static ARGUMENTS: Global<usize> = Global::new(0);

pub fn start(process_stack: usize) {
    const GET_TERMINAL_SETTINGS: usize = 0x5401;
    *ARGUMENTS.get() = process_stack;
    let mut settings = [0u8; 64];
    let asked = system::call(
        Call::Control,
        [STDOUT, GET_TERMINAL_SETTINGS, settings.as_mut_ptr() as usize],
    );
    OUTPUT.get().is_terminal = asked.is_ok();
}

// Generated code takes an `i32` result with its upper half zero, so these give `usize`.

pub extern "sysv64" fn write(stream: u32, address: usize, _length: u32, start: u32, count: u32) {
    put(stream as usize, system::bytes(address + start as usize, count as usize));
}

pub extern "sysv64" fn write_byte(stream: u32, byte: u8) {
    put(stream as usize, &[byte]);
}

pub extern "sysv64" fn read_byte() -> usize {
    let input = INPUT.get();
    while input.next == input.len {
        flush();
        match system::call(Call::Read, [0, input.bytes.as_mut_ptr() as usize, BUFFER]) {
            Err(INTERRUPTED) => {}
            Ok(0) | Err(_) => return u32::MAX as usize,
            Ok(len) => (input.next, input.len) = (0, len),
        }
    }
    input.next += 1;
    input.bytes[input.next - 1].into()
}

pub extern "sysv64" fn argument_count() -> usize {
    system::word(*ARGUMENTS.get()).saturating_sub(1)
}

pub extern "sysv64" fn argument_byte(argument: u32, index: u32) -> usize {
    let text = *system::word(*ARGUMENTS.get() + 16 + 8 * argument as usize);
    match system::bytes(text + index as usize, 1)[0] {
        0 => u32::MAX as usize,
        byte => byte.into(),
    }
}

pub extern "sysv64" fn exit(status: u32) -> ! {
    flush();
    leave(status)
}

pub extern "sysv64" fn stack_overflow() -> ! {
    fail("stack overflow")
}

pub extern "sysv64" fn out_of_memory() -> ! {
    fail("out of memory")
}

pub fn fail(cause: &str) -> ! {
    report("run-time error: ", cause, 1)
}

/// For a fault of lectern's own.
pub fn fault(cause: &str) -> ! {
    report("internal error, please report it: ", cause, 101)
}

pub fn complain(text: &[u8]) {
    put(STDERR, text);
}

fn report(kind: &str, cause: &str, status: u32) -> ! {
    [kind, cause, "\n"].iter().for_each(|text| complain(text.as_bytes()));
    leave(status)
}

fn leave(status: u32) -> ! {
    loop {
        _ = system::call(Call::Exit, [status as usize]);
    }
}

#[inline(always)]
fn put(stream: usize, text: &[u8]) {
    let output = OUTPUT.get();
    match output.bytes.get_mut(output.len..output.len + text.len()) {
        Some(room) if stream == STDOUT && !(output.is_terminal && text.contains(&b'\n')) => {
            room.copy_from_slice(text);
            output.len += text.len();
        }
        _ => {
            flush();
            send(stream, text);
        }
    }
}

#[cold]
fn flush() {
    let output = OUTPUT.get();
    send(STDOUT, &output.bytes[..core::mem::take(&mut output.len)]);
}

#[cold]
fn send(stream: usize, mut text: &[u8]) {
    while !text.is_empty() {
        match system::call(Call::Write, [stream, text.as_ptr() as usize, text.len()]) {
            Ok(sent) => text = &text[sent..],
            Err(INTERRUPTED) => {}
            // The status that a shell shows for the signal, which the parent has chosen to ignore.
            Err(BROKEN_PIPE) => leave(141),
            Err(_) if stream == STDOUT => fail("the output could not be written"),
            Err(_) => return,
        }
    }
}
