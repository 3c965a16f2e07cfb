package lectern;

/** What Java cannot say. `src/lower/natives.rs` expands each call in place. */
public final class Native {
    public static native double sqrt(double x);
    public static native double abs(double x);
    public static native float abs(float x);
    public static native int checkedAdd(int a, int b);
    public static native int checkedSub(int a, int b);
    public static native int checkedMul(int a, int b);
    public static native long checkedAdd(long a, long b);
    public static native long checkedSub(long a, long b);
    public static native long checkedMul(long a, long b);

    /** `System.arraycopy` with no checks. */
    public static native void move(char[] from, int start, char[] to, int at, int count);
    /** `System.arraycopy`, if both are arrays of one type. Tells whether they are. */
    public static native boolean copyAlike(Object from, int start, Object to, int at, int count);
    /** In UTF-8. Equal names are one array. */
    public static native byte[] className(Object object);
    /** The same, with fewer classes to tell apart. */
    public static native byte[] exceptionName(Throwable thrown);
    public static native boolean isInterface(byte[] className);
    /** The object must be `Cloneable`. */
    public static native Object cloneOf(Object object);
    /** The first `fresh` number that the object was offered. */
    public static native int identityHash(Object object, int fresh);
    /** One of the program's string literals; null past the last. */
    public static native String literal(int index);
    /** `src/unicode.rs` has the format. */
    public static native byte[] unicodeTable(int which);

    // The rest are the functions of the same name in the library that all languages share.

    public static native void host_write(int stream, byte[] bytes, int start, int count);
    public static native void host_write_byte(int stream, int value);
    public static native int host_read_byte();
    public static native void host_exit(int status);
    public static native int host_argument_count();
    public static native int host_argument_byte(int argument, int index);
    public static native double host_sin(double x);
    public static native double host_cos(double x);
    public static native double host_tan(double x);
    public static native double host_exp(double x);
    public static native double host_log(double x);
    public static native double host_atan2(double y, double x);
    public static native double host_pow(double base, double power);

    public static native int f32_to_bits(float value);
    public static native float f32_from_bits(int bits);
    public static native long f64_to_bits(double value);
    public static native double f64_from_bits(long bits);
    public static native double f64_fmod(double dividend, double divisor);
    public static native int bits_length(long value);

    public static native int decimal_format(long value, byte[] text, int end);
    public static native int float_format(long bits, int exponentBits, int fractionBits, byte[] text);
    public static native int float_put_digits(long digits, int power, byte[] text, int at);
    public static native long f64_shortest_digits(double value);
    public static native int f64_shortest_power();
    public static native void numeral_begin();
    public static native void numeral_add_digit(int digit, boolean isAfterPoint);
    public static native long numeral_bits(long exponent, int exponentBits, int fractionBits);
}
