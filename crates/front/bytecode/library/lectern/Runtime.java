package lectern;

/**
 * What instructions need without naming it: `src/hooks.rs` lists the methods. Nearly every program
 * reaches some of these, so they use little else.
 */
public final class Runtime {
    static final String INDEX = "Index ", OUT_OF_BOUNDS = " out of bounds for length ";
    static final String BY_ZERO = "/ by zero", HEAP = "Java heap space", IN_THREAD = "Exception in thread \"";

    /** Where the program last called the library or failed a check, as a stack trace shows it. */
    public static byte[] site;

    private static int literalsRead;

    /** A failure inside the library has no site of its own. */
    private static void at(byte[] place) {
        if (place != null) site = place;
    }

    static void failNull(byte[] place) {
        at(place);
        throw new NullPointerException();
    }

    static void failIndex(byte[] place, int index, int length) {
        at(place);
        throw new ArrayIndexOutOfBoundsException(with(with(INDEX, index).concat(OUT_OF_BOUNDS), length));
    }

    static void failDivisor(byte[] place) {
        at(place);
        throw new ArithmeticException(BY_ZERO);
    }

    static void failOverflow(byte[] place, boolean isLong) {
        throw new ArithmeticException(isLong ? "long overflow" : "integer overflow");
    }

    static void failSize(byte[] place, int length) {
        at(place);
        throw new NegativeArraySizeException(with("", length));
    }

    static void failStore(byte[] place, Object value) {
        at(place);
        throw new ArrayStoreException(nameOf(value));
    }

    static void failCast(byte[] place, Object value, byte[] wanted) {
        at(place);
        String from = nameOf(value), to = text(wanted), first = homeOf(from), second = homeOf(to);
        String homes = first == second
            ? from.concat(" and ").concat(to).concat(" are in ")
            : from.concat(" is in ").concat(first).concat("; ").concat(to).concat(" is in ");
        throw new ClassCastException("class ".concat(from).concat(" cannot be cast to class ")
            .concat(to).concat(" (").concat(homes).concat(second).concat(")"));
    }

    private static String homeOf(String name) {
        boolean isJava = name.startsWith("java.");
        for (int i = 1; i < name.length && name.chars[name.start + i - 1] == '['; i++) {
            isJava = i + 1 == name.length || name.startsWith("Ljava.", i);
        }
        return isJava ? "module java.base of loader 'bootstrap'" : "unnamed module of loader 'app'";
    }

    static void failInterface(byte[] place, Object receiver, byte[] wanted) {
        if (receiver == null) failNull(place);
        at(place);
        throw new IncompatibleClassChangeError("Class ".concat(nameOf(receiver))
            .concat(" does not implement the requested interface ").concat(text(wanted)));
    }

    public static void failCopy(
        byte[] place, byte[] kind, int fromLength, int start, int toLength, int at, int count
    ) {
        at(place);
        boolean isSource = start < 0 || at >= 0 && start > fromLength - count;
        int index = isSource ? start : at;
        String cause = isSource ? "source index " : "destination index ";
        if (index >= 0 && count < 0) {
            cause = with("length ", count).concat(" is negative");
        } else {
            cause = index < 0 ? with(cause, index) : with("last ".concat(cause), (long) index + count);
            cause = cause.concat(" out of bounds for ").concat(kind == null ? "object array" : text(kind));
            cause = with(cause.concat("["), isSource ? fromLength : toLength).concat("]");
        }
        throw new ArrayIndexOutOfBoundsException("arraycopy: ".concat(cause));
    }

    /** Why `System.arraycopy` cannot copy from one to the other. */
    public static String mismatch(Object from, Object to) {
        String source = nameOf(from), target = nameOf(to);
        if (!source.startsWith("[")) return "arraycopy: source type ".concat(source).concat(" is not an array");
        if (!target.startsWith("[")) return "arraycopy: destination type ".concat(target).concat(" is not an array");
        return "arraycopy: type mismatch: can not copy ".concat(elementOf(source)).concat("[] into ")
            .concat(elementOf(target)).concat("[]");
    }

    public static String elementOf(String array) {
        switch (array.chars[array.start + 1]) {
            case 'Z': return "boolean";
            case 'B': return "byte";
            case 'C': return "char";
            case 'S': return "short";
            case 'I': return "int";
            case 'J': return "long";
            case 'F': return "float";
            case 'D': return "double";
            default: return "object array";
        }
    }

    static void failStack(byte[] place) {
        site = place;
        throw new StackOverflowError();
    }

    public static void failHeap(int line) {
        throw Spare.OUT_OF_MEMORY;
    }

    static void failInitializer(Throwable thrown) {
        if (thrown instanceof Error) throw (Error) thrown;
        site = null;
        throw new ExceptionInInitializerError(thrown);
    }

    static void failUninitialized(byte[] place, byte[] name) {
        throw new NoClassDefFoundError("Could not initialize class ".concat(text(name)));
    }

    /** Gives the exit status. */
    static int reportUncaught(Throwable thrown) {
        report("main", thrown);
        return 1;
    }

    public static void report(String thread, Throwable thrown) {
        System.err.print(IN_THREAD.concat(thread).concat("\" "));
        thrown.printStackTrace(System.err);
    }

    /** The literals stand one after another, each with a zero byte after it. */
    static String nextLiteral(byte[] all) {
        int start = literalsRead, end = start;
        while (all[end] != 0) end++;
        literalsRead = end + 1;
        return Utf8.trusted(all, start, end);
    }

    static String[] arguments() {
        String[] arguments = new String[Native.host_argument_count()];
        for (int i = 0; i < arguments.length; i++) {
            int length = 0;
            while (Native.host_argument_byte(i, length) >= 0) length++;
            byte[] bytes = new byte[length];
            for (int at = 0; at < length; at++) bytes[at] = (byte) Native.host_argument_byte(i, at);
            arguments[i] = Utf8.decode(bytes, 0, length);
        }
        return arguments;
    }

    static Class<?> classNamed(byte[] name) {
        return Class.named(name);
    }

    static float floatRemainder(float a, float b) {
        return (float) doubleRemainder(a, b);
    }

    static double doubleRemainder(double a, double b) {
        return Native.f64_fmod(a, b);
    }

    public static String nameOf(Object object) {
        return text(Native.className(object));
    }

    public static String text(byte[] constant) {
        return Utf8.trusted(constant, 0, constant.length);
    }

    public static String with(String text, long number) {
        return text.concat(Numerals.decimal(number));
    }

    /** What cannot be made when it is needed. */
    private static final class Spare {
        static final OutOfMemoryError OUT_OF_MEMORY = new OutOfMemoryError(HEAP);
    }
}
