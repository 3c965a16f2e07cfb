//! How a program starts and ends, its arguments, and its exceptions.
//!
//! An instance of `Main` is both the body of the program's thread and the stream behind
//! `System.out`, since there may be no other class.

use lectern_classfile::Opcode::*;
use lectern_classfile::{Constant, Name};

use super::streams::{OUTPUT_STREAM, allocate_output};
use crate::MAIN;
use crate::aggregates::{construct, for_each_index};
use crate::literals::push_string;
use crate::routine::{Callee, Op, Routine, Var};

/// The one exception that every `raise` throws, and the value that was raised.
const SIGNAL: &str = "rt$signal Ljava/lang/Throwable;";
pub(crate) const RAISED: &str = "rt$raised Ljava/lang/Object;";
const ARGUMENTS: &str = "rt$arguments [Ljava/lang/String;";

const THROWABLE: &str = "java/lang/Throwable";
const OUT_OF_MEMORY: &str = "java/lang/OutOfMemoryError";
const CATCH: &str = "rt$catch(Ljava/lang/Throwable;)V";
const LINE: &str = "rt$line(Ljava/lang/Throwable;Z)I";
const FAULT_STATUS: i32 = 101;

/// The program runs on a thread of its own, since only a new thread can be given a large stack.
pub(crate) fn write_main(stack_bytes: i64) -> Routine {
    let mut code = Routine::new(&Callee::new("main", vec!["[Ljava/lang/String;".into()], None));
    code.load_all(&code.params());
    code.put_static(ARGUMENTS);
    allocate_output(&mut code);
    construct(&mut code, "java/lang/RuntimeException");
    code.put_static(SIGNAL);
    code.class(New, "java/lang/Thread");
    code.each(&[Dup, AconstNull]);
    construct(&mut code, MAIN);
    push_string(&mut code, b"program");
    code.constant(Constant::Long(stack_bytes));
    let types = "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;Ljava/lang/String;J)V";
    code.named(Invokespecial, &format!("java/lang/Thread/<init>{types}"));
    code.invoke_virtual("java/lang/Thread/start()V");
    code.ret();
    code
}

/// A method of the instance of `Main`, with no result.
pub(super) fn instance_method(name: &str, params: &[Name]) -> Routine {
    let params = [&[format!("L{MAIN};").into()], params].concat();
    Routine::new(&Callee::of(Invokevirtual, MAIN, name, params, None))
}

/// The thread's body. `start` runs the program and pushes its exit status.
pub(crate) fn write_run(start: impl FnOnce(&mut Routine)) -> Routine {
    let mut code = instance_method("run", &[]);
    let running = code.here();
    start(&mut code);
    code.invoke("rt$exit(I)V");
    let ended = code.catch(running, THROWABLE);

    let reporting = code.here();
    code.invoke(CATCH);
    let (no_room, fault) = (code.new_label(), code.new_label());
    code.ops.push(Op::Catch { start: reporting, handler: no_room, class: OUT_OF_MEMORY });
    code.ops.push(Op::Catch { start: reporting, handler: fault, class: THROWABLE });
    code.die("an exception was raised and not handled");
    code.ret();
    code.place(no_room);
    code.op(Pop);
    code.die("out of memory");
    code.ret();
    code.place(fault);
    code.flush_output();
    code.invoke_virtual("java/lang/Throwable/printStackTrace()V");
    code.int(FAULT_STATUS);
    code.invoke("rt$exit(I)V");
    code.place(ended);
    code.ret();
    code
}

impl Routine {
    /// Ends the program with a plain message.
    pub(crate) fn die(&mut self, cause: &str) {
        push_string(self, format!("error: {cause}").as_bytes());
        self.invoke("rt$die(Ljava/lang/String;)V");
    }

    pub(super) fn flush_output(&mut self) {
        self.int(OUTPUT_STREAM);
        self.invoke("rt$flush(I)V");
    }

    pub(super) fn low_byte(&mut self) {
        self.int(0xff);
        self.op(Iand);
    }
}

pub(super) fn exit(code: &mut Routine, status: &[Var]) {
    code.flush_output();
    code.load_all(status);
    code.low_byte();
    code.invoke("java/lang/System/exit(I)V");
}

pub(super) fn die(code: &mut Routine, message: &[Var]) {
    code.flush_output();
    code.get_static("java/lang/System/err Ljava/io/PrintStream;");
    code.load_all(message);
    code.invoke_virtual("java/io/PrintStream/println(Ljava/lang/String;)V");
    code.int(1);
    code.invoke("rt$exit(I)V");
}

/// Gives the exception for the caller to throw.
pub(super) fn raise(code: &mut Routine, value: &[Var]) {
    code.load_all(value);
    code.put_static(RAISED);
    code.get_static(SIGNAL);
}

/// Returns once the program has raised something. The JVM's own two errors go to the program's
/// functions for them, which raise or exit; anything else is thrown on.
pub(super) fn catch(code: &mut Routine, thrown: &[Var]) {
    code.load_all(thrown);
    code.get_static(SIGNAL);
    code.unless(IfAcmpeq, |code| {
        let start = code.here();
        for (class, wants_function, handler) in [
            ("java/lang/StackOverflowError", true, "rt$on_stack_overflow(I)V"),
            (OUT_OF_MEMORY, false, "rt$on_heap_exhausted(I)V"),
        ] {
            code.load_all(thrown);
            code.class(Instanceof, class);
            code.unless(Ifeq, |code| {
                code.load_all(thrown);
                code.int(wants_function.into());
                code.invoke(LINE);
                code.invoke(handler);
            });
        }
        let is_neither = code.catch(start, "java/lang/RuntimeException");
        code.invoke(CATCH);
        code.ret();
        code.place(is_neither);
        code.load_all(thrown);
        code.op(Athrow);
    });
}

/// The program's innermost line in a stack trace, or else that of its innermost recursive function.
pub(super) fn line(code: &mut Routine, params: &[Var]) {
    let (thrown, wants_function) = (params[0], params[1]);
    code.load(thrown);
    code.invoke_virtual("java/lang/Throwable/getStackTrace()[Ljava/lang/StackTraceElement;");
    let frames = code.keep("[Ljava/lang/StackTraceElement;");
    code.load(frames);
    code.op(Arraylength);
    let count = code.keep("I");
    for_each_index(code, count, |code, index| {
        let ask = |code: &mut Routine, method: &str| {
            code.load_all(&[frames, index]);
            code.op(Aaload);
            code.invoke_virtual(&format!("java/lang/StackTraceElement/{method}"));
        };
        ask(code, "getClassName()Ljava/lang/String;");
        push_string(code, MAIN.as_bytes());
        code.invoke_virtual("java/lang/String/startsWith(Ljava/lang/String;)Z");
        code.unless(Ifeq, |code| {
            ask(code, "getLineNumber()I");
            let line = code.keep("I");
            code.load(wants_function);
            code.unless(Ifeq, |code| {
                ask(code, "getMethodName()Ljava/lang/String;");
                code.invoke_virtual("java/lang/String/hashCode()I");
                code.invoke("rt$function_line(I)I");
                code.store(line);
            });
            code.load(line);
            code.unless(Ifle, |code| {
                code.load(line);
                code.ret();
            });
        });
    });
    code.int(0);
}

/// A class that first initializes itself where the stack has run out stays broken for good.
pub(super) fn prepare_traces(code: &mut Routine, _: &[Var]) {
    code.get_static(SIGNAL);
    code.int(1);
    code.invoke(LINE);
    code.op(Pop);
}

pub(super) fn argument_count(code: &mut Routine, _: &[Var]) {
    code.get_static(ARGUMENTS);
    code.op(Arraylength);
}

pub(super) fn argument_byte(code: &mut Routine, params: &[Var]) {
    const STRING: &str = "Ljava/lang/String;";
    let (argument, index) = (params[0], params[1]);
    code.get_static(ARGUMENTS);
    code.load(argument);
    code.op(Aaload);
    // The encoding in which the launcher read the arguments.
    push_string(code, b"sun.jnu.encoding");
    push_string(code, b"UTF-8");
    code.invoke(&format!("java/lang/System/getProperty({STRING}{STRING}){STRING}"));
    code.invoke_virtual("java/lang/String/getBytes(Ljava/lang/String;)[B");
    let bytes = code.keep("[B");
    code.load_all(&[index, bytes]);
    code.op(Arraylength);
    code.unless(IfIcmplt, |code| code.return_int(-1));
    code.load_all(&[bytes, index]);
    code.op(Baload);
    code.low_byte();
}
