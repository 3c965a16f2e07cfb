//! The standard streams. One buffer serves both outputs: it is emptied before and after each write
//! to standard error.

use lectern_classfile::Opcode::*;

use super::process::instance_method;
use crate::MAIN;
use crate::aggregates::construct;
use crate::routine::{INT, Routine, Var};

pub(super) const OUTPUT_STREAM: i32 = 1;
const BUFFER_BYTES: i32 = 16384;
/// What a shell reports for a program that SIGPIPE ended.
const CLOSED_PIPE_STATUS: i32 = 141;

const OUTPUT: &str = "rt$output [B";
const OUTPUT_LENGTH: &str = "rt$output_length I";
const INPUT: &str = "rt$input [B";
const INPUT_NEXT: &str = "rt$input_next I";
const INPUT_END: &str = "rt$input_end I";

pub(super) fn allocate_output(code: &mut Routine) {
    allocate(code, OUTPUT);
}

fn allocate(code: &mut Routine, buffer: &str) {
    code.int(BUFFER_BYTES);
    code.new_array("[B");
    code.put_static(buffer);
}

/// `field++`, as a value.
fn advance(code: &mut Routine, field: &str) {
    code.get_static(field);
    code.each(&[Dup, Iconst1, Iadd]);
    code.put_static(field);
}

/// Makes `System.out` write to the buffer.
pub(super) fn buffer_system_out(code: &mut Routine, _: &[Var]) {
    code.class(New, "java/io/PrintStream");
    code.op(Dup);
    construct(code, MAIN);
    code.named(Invokespecial, "java/io/PrintStream/<init>(Ljava/io/OutputStream;)V");
    code.invoke("java/lang/System/setOut(Ljava/io/PrintStream;)V");
}

/// The one method that an `OutputStream` must have.
pub(crate) fn write_stream_method() -> Routine {
    let mut code = instance_method("write", &[INT]);
    code.int(OUTPUT_STREAM);
    code.load(code.params()[1]);
    code.invoke("rt$write_byte(II)V");
    code.ret();
    code
}

/// Does `work` if the stream is standard error.
fn if_errors(code: &mut Routine, stream: Var, work: impl FnOnce(&mut Routine)) {
    code.load(stream);
    code.int(OUTPUT_STREAM);
    code.unless(IfIcmpeq, work);
}

fn flush_to(code: &mut Routine, stream: Var) {
    code.load(stream);
    code.invoke("rt$flush(I)V");
}

pub(super) fn write_byte(code: &mut Routine, params: &[Var]) {
    let (stream, byte) = (params[0], params[1]);
    if_errors(code, stream, Routine::flush_output);
    code.get_static(OUTPUT_LENGTH);
    code.int(BUFFER_BYTES);
    code.unless(IfIcmpne, Routine::flush_output);
    code.get_static(OUTPUT);
    advance(code, OUTPUT_LENGTH);
    code.load(byte);
    code.op(Bastore);
    if_errors(code, stream, |code| flush_to(code, stream));
}

pub(super) fn write(code: &mut Routine, params: &[Var]) {
    let &[stream, bytes, start, count] = params else { unreachable!("it has four parameters") };
    if_errors(code, stream, Routine::flush_output);
    let again = code.here();
    code.load(count);
    code.int(BUFFER_BYTES);
    code.get_static(OUTPUT_LENGTH);
    code.op(Isub);
    code.invoke("java/lang/Math/min(II)I");
    let taken = code.keep("I");
    code.load_all(&[bytes, start]);
    code.get_static(OUTPUT);
    code.get_static(OUTPUT_LENGTH);
    code.load(taken);
    code.invoke("java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V");
    code.get_static(OUTPUT_LENGTH);
    code.load(taken);
    code.op(Iadd);
    code.put_static(OUTPUT_LENGTH);
    code.load_all(&[count, taken]);
    code.unless(IfIcmpeq, |code| {
        flush_to(code, stream);
        for (var, change) in [(start, Iadd), (count, Isub)] {
            code.load_all(&[var, taken]);
            code.op(change);
            code.store(var);
        }
        code.goto(again);
    });
    if_errors(code, stream, |code| flush_to(code, stream));
}

/// [`write`], where a slice of bytes has an offset and a length.
pub(super) fn write_window(code: &mut Routine, params: &[Var]) {
    let &[stream, bytes, offset, _, start, count] = params else { unreachable!("it has six") };
    code.load_all(&[stream, bytes, offset, start]);
    code.op(Iadd);
    code.load(count);
    code.invoke("rt$write(I[BII)V");
}

/// Empties the buffer into a stream.
pub(super) fn flush(code: &mut Routine, stream: &[Var]) {
    code.get_static(OUTPUT_LENGTH);
    code.unless(Ifeq, |code| {
        code.get_static("java/io/FileDescriptor/out Ljava/io/FileDescriptor;");
        let file = code.keep("Ljava/io/FileDescriptor;");
        if_errors(code, stream[0], |code| {
            code.get_static("java/io/FileDescriptor/err Ljava/io/FileDescriptor;");
            code.store(file);
        });
        code.class(New, "java/io/FileOutputStream");
        code.op(Dup);
        code.load(file);
        code.named(Invokespecial, "java/io/FileOutputStream/<init>(Ljava/io/FileDescriptor;)V");
        let sink = code.keep("Ljava/io/FileOutputStream;");
        let start = code.here();
        code.load(sink);
        code.get_static(OUTPUT);
        code.int(0);
        code.get_static(OUTPUT_LENGTH);
        code.invoke_virtual("java/io/FileOutputStream/write([BII)V");
        let written = code.catch(start, "java/io/IOException");
        code.op(Pop);
        end_quietly_if_pipe(code, sink);
        code.load(stream[0]);
        code.int(OUTPUT_STREAM);
        code.unless(IfIcmpne, |code| {
            discard_output(code);
            code.die("the output could not be written");
        });
        code.place(written);
        discard_output(code);
    });
}

fn discard_output(code: &mut Routine) {
    code.int(0);
    code.put_static(OUTPUT_LENGTH);
}

/// Java gives the cause of a failed write only in the user's language, but a pipe has no position.
fn end_quietly_if_pipe(code: &mut Routine, sink: Var) {
    let start = code.here();
    code.load(sink);
    code.invoke_virtual("java/io/FileOutputStream/getChannel()Ljava/nio/channels/FileChannel;");
    code.invoke_virtual("java/nio/channels/FileChannel/position()J");
    code.op(Pop2);
    let is_file = code.catch(start, "java/io/IOException");
    code.op(Pop);
    code.int(CLOSED_PIPE_STATUS);
    code.invoke("java/lang/System/exit(I)V");
    code.place(is_file);
}

/// Input that cannot be read has ended.
pub(super) fn read_byte(code: &mut Routine, _: &[Var]) {
    code.get_static(INPUT_NEXT);
    code.get_static(INPUT_END);
    code.unless(IfIcmplt, |code| {
        code.flush_output();
        code.get_static(INPUT);
        code.unless(Ifnonnull, |code| allocate(code, INPUT));
        let start = code.here();
        code.get_static("java/lang/System/in Ljava/io/InputStream;");
        code.get_static(INPUT);
        code.invoke_virtual("java/io/InputStream/read([B)I");
        code.put_static(INPUT_END);
        let read = code.catch(start, "java/io/IOException");
        code.op(Pop);
        code.return_int(-1);
        code.place(read);
        code.int(0);
        code.put_static(INPUT_NEXT);
        code.get_static(INPUT_END);
        code.unless(Ifgt, |code| code.return_int(-1));
    });
    code.get_static(INPUT);
    advance(code, INPUT_NEXT);
    code.op(Baload);
    code.low_byte();
}
