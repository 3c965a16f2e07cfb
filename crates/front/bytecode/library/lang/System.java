package java.lang;

import java.io.*;
import lectern.Native;
import lectern.Runtime;

public final class System {
    public static InputStream in;
    public static PrintStream out, err;

    private static int hashes;

    private static void in() { in = new StandardInput(); }
    private static void out() { out = new PrintStream(1); }
    private static void err() { err = new PrintStream(2); }

    public static void setIn(InputStream stream) { in = stream; }
    public static void setOut(PrintStream stream) { out = stream; }
    public static void setErr(PrintStream stream) { err = stream; }
    public static void exit(int status) { Native.host_exit(status & 0xff); }
    public static void gc() {}
    public static String lineSeparator() { return "\n"; }
    public static String getProperty(String key) { return getProperty(key, null); }

    /** The survey refuses a program that asks for any other. */
    public static String getProperty(String key, String otherwise) {
        if (key.equals("line.separator")) return "\n";
        return key.equals("file.encoding") || key.equals("sun.jnu.encoding") ? "UTF-8" : otherwise;
    }

    public static int identityHashCode(Object object) {
        hashes += 0x61c88647;
        return object == null ? 0 : Native.identityHash(object, hashes >>> 1 | 1);
    }

    /** A call that is known to copy between arrays of one type does not come here. */
    public static void arraycopy(Object from, int start, Object to, int at, int count) {
        if (!Native.copyAlike(from, start, to, at, count)) copyUnalike(from, start, to, at, count);
    }

    private static void copyUnalike(Object from, int start, Object to, int at, int count) {
        if (from == null || to == null) throw new NullPointerException();
        if (!(from instanceof Object[] && to instanceof Object[])) {
            throw new ArrayStoreException(Runtime.mismatch(from, to));
        }
        Object[] source = (Object[]) from, target = (Object[]) to;
        if ((start | at | count) < 0 || start > source.length - count || at > target.length - count) {
            Runtime.failCopy(null, null, source.length, start, target.length, at, count);
        }
        for (int i = 0; i < count; i++) target[at + i] = source[start + i];
    }
}

/** A thread runs to its end when it is started, which is one of the orders that Java allows. */
public class Thread implements Runnable {
    private static int unnamed;

    private final Runnable task;
    private String name;
    private boolean isStarted;

    public Thread() { this((Runnable) null); }
    public Thread(String name) { this(null, name); }
    public Thread(Runnable task) { this(task, Runtime.with("Thread-", unnamed++)); }
    public Thread(ThreadGroup group, Runnable task, String name) { this(task, name); }
    public Thread(ThreadGroup group, Runnable task, String name, long stack) { this(task, name); }

    public Thread(Runnable task, String name) {
        this.task = task;
        this.name = name;
    }

    public void run() {
        if (task != null) task.run();
    }

    public void start() throws IllegalThreadStateException {
        if (isStarted) throw new IllegalThreadStateException();
        isStarted = true;
        try {
            run();
        } catch (Throwable thrown) {
            Runtime.report(name, thrown);
        }
    }

    public final void join() throws InterruptedException {}
    public final String getName() { return name; }
    public final void setName(String name) { this.name = name; }
}

public abstract class ThreadGroup {}
