import java.io.*;
import java.util.*;

public class Exceptions extends Check {
    static class Own extends RuntimeException {
        final int code;
        Own(int code) { super("code " + code); this.code = code; }
        public String getMessage() { return super.getMessage() + "!"; }
    }

    static class Resource implements AutoCloseable {
        public void close() { throw new Own(2); }
    }

    static int unwind(int level) {
        int progress = 0;
        try {
            progress = 1;
            if (level == 0) throw new Own(level);
            progress = 2;
            return unwind(level - 1);
        } catch (IllegalStateException | ArithmeticException wrong) {
            return -1;
        } finally {
            show("leaving", level, progress);
        }
    }

    public static void main(String[] arguments) throws Exception {
        try { unwind(2); } catch (Own own) { show(own, own.code, own.getLocalizedMessage(), own.getStackTrace()[0], own.fillInStackTrace() == own); }
        try (Resource resource = new Resource()) { throw new Own(1); } catch (Own own) { show(own, own.getSuppressed()[0]); }
        try { arguments[arguments.length] = ""; } catch (RuntimeException thrown) {
            StackTraceElement frame = thrown.getStackTrace()[0];
            show(frame.getClassName(), frame.getMethodName(), frame.getLineNumber());
        }
        try { throw null; } catch (NullPointerException thrown) { show(thrown); }
        Throwable cause = new Error("cause");
        for (Throwable each : new Throwable[] {
            new Throwable(), new Throwable(cause), new Throwable("m", cause), new Exception(cause), new Exception("m", cause), new Error(cause),
            new RuntimeException(cause), new IllegalArgumentException("m", cause), new IllegalStateException(), new UnsupportedOperationException("m"),
            new IndexOutOfBoundsException(3), new ArrayIndexOutOfBoundsException(4), new InterruptedException("m"), new AssertionError(5),
            new AssertionError("m"), new EOFException(), new UncheckedIOException(new IOException("m")), new InputMismatchException("m"),
            new NumberFormatException().initCause(cause), new ExceptionInInitializerError(cause).getException(),
        }) {
            show(each, each.getMessage(), each.getCause(), each instanceof Exception, each instanceof RuntimeException);
        }
        Thread failing = new Thread(null, new Runnable() { public void run() { throw new Own(3); } }, "worker", 1 << 20);
        failing.start();
        failing.join();
        try { failing.start(); } catch (IllegalThreadStateException thrown) { show("started already"); }
        System.out.print("unfinished line");
        throw new IllegalStateException("last", new Own(4));
    }

    Object attempt(int which) { return null; }
}
