package java.lang;

import java.io.PrintStream;
import lectern.Native;
import lectern.Runtime;

/** Its stack trace has one frame: the program's own line where it was made. */
public class Throwable implements java.io.Serializable {
    private final byte[] site = Runtime.site;
    private final String message;
    private Throwable cause;
    private Throwable[] suppressed;
    private boolean hasCause;

    public Throwable() { message = null; }
    public Throwable(String message) { this.message = message; }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }

    public Throwable(String message, Throwable cause) {
        this.message = message;
        this.cause = cause;
        hasCause = true;
    }

    public String getMessage() { return message; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }
    public Throwable fillInStackTrace() { return this; }

    public Throwable initCause(Throwable cause) {
        if (hasCause) {
            throw new IllegalStateException("Can't overwrite cause with " + (cause == null ? "a null" : cause), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        hasCause = true;
        return this;
    }

    public final void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        if (other == null) throw new NullPointerException("Cannot suppress a null exception.");
        Throwable[] earlier = getSuppressed();
        suppressed = new Throwable[earlier.length + 1];
        System.arraycopy(earlier, 0, suppressed, 0, earlier.length);
        suppressed[earlier.length] = other;
    }

    public final Throwable[] getSuppressed() { return suppressed == null ? new Throwable[0] : suppressed.clone(); }

    public String toString() {
        String name = Runtime.text(Native.exceptionName(this)), message = getLocalizedMessage();
        return message == null ? name : name.concat(": ").concat(message);
    }

    public StackTraceElement[] getStackTrace() {
        return site == null ? new StackTraceElement[0] : new StackTraceElement[] {new StackTraceElement(site)};
    }

    public void printStackTrace() { printStackTrace(System.err); }

    public void printStackTrace(PrintStream out) {
        // The bound ends a circle of causes.
        Throwable each = this;
        for (int count = 0; each != null && count < 100; count++, each = each.getCause()) {
            if (count > 0) out.print("Caused by: ");
            out.println(each.toString());
            if (each.site != null) out.println("\tat ".concat(Runtime.text(each.site)));
        }
    }
}

public final class StackTraceElement implements java.io.Serializable {
    /** `CLASS.METHOD(FILE:LINE)`, perhaps with no line. */
    private final String text;
    private final int dot, open, colon;

    StackTraceElement(byte[] site) {
        text = Runtime.text(site);
        open = text.indexOf('(');
        dot = text.lastIndexOf('.', open);
        colon = text.lastIndexOf(':');
    }

    public String getClassName() { return text.substring(0, dot); }
    public String getMethodName() { return text.substring(dot + 1, open); }
    public String toString() { return text; }

    public int getLineNumber() {
        int line = 0;
        for (int i = colon + 1; i < text.length - 1; i++) line = 10 * line + text.chars[i] - '0';
        return colon < open ? -1 : line;
    }
}
