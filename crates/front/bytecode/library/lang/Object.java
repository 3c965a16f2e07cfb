package java.lang;

import lectern.Native;
import lectern.Runtime;

public class Object {
    public boolean equals(Object other) { return this == other; }

    public int hashCode() { return System.identityHashCode(this); }

    public String toString() {
        return Runtime.nameOf(this).concat("@").concat(Integer.toHexString(hashCode()));
    }

    public final Class<?> getClass() { return Class.named(Native.className(this)); }

    protected Object clone() throws CloneNotSupportedException {
        if (this instanceof Cloneable) return Native.cloneOf(this);
        throw new CloneNotSupportedException(Runtime.nameOf(this));
    }
}

public final class Class<T> {
    private static Class<?> latest;

    private final Class<?> earlier = latest;
    private final byte[] name;

    private Class(byte[] name) { this.name = name; }

    public static Class<?> named(byte[] name) {
        Class<?> known = latest;
        while (known != null && known.name != name) known = known.earlier;
        return known != null ? known : (latest = new Class<Object>(name));
    }

    public String getName() { return Runtime.text(name); }

    public String getSimpleName() { return simple(getName()); }

    private static String simple(String name) {
        if (name.startsWith("[L")) return simple(name.substring(2, name.length() - 1)) + "[]";
        if (name.startsWith("[[")) return simple(name.substring(1)) + "[]";
        if (name.startsWith("[")) return Runtime.elementOf(name) + "[]";
        int start = Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1;
        while (start < name.length() && Character.digit(name.charAt(start), 10) >= 0) start++;
        return name.substring(start);
    }

    public String toString() { return (Native.isInterface(name) ? "interface " : "class ").concat(getName()); }

    public boolean desiredAssertionStatus() { return false; }
}

public abstract class Enum<E extends Enum<E>> implements Comparable<E>, java.io.Serializable {
    private final String name;
    private final int ordinal;

    protected Enum(String name, int ordinal) {
        this.name = name;
        this.ordinal = ordinal;
    }

    public final String name() { return name; }
    public final int ordinal() { return ordinal; }
    public final int compareTo(E other) { return ordinal - other.ordinal(); }
    public String toString() { return name; }
}

public interface Cloneable {}

public interface Comparable<T> { int compareTo(T other); }

public interface Runnable { void run(); }

public interface AutoCloseable { void close() throws Exception; }

public interface Readable {}
