package java.lang;

import lectern.Native;
import lectern.Numerals;

public abstract class Number implements java.io.Serializable {
    public abstract int intValue();
    public abstract long longValue();
    public abstract float floatValue();
    public abstract double doubleValue();
    public byte byteValue() { return (byte) intValue(); }
    public short shortValue() { return (short) intValue(); }
}

public final class Integer extends Number implements Comparable<Integer> {
    public static final int MIN_VALUE = 1 << 31, MAX_VALUE = ~MIN_VALUE, SIZE = 32, BYTES = 4;

    private static final Integer[] SMALL = new Integer[256];

    static {
        for (int i = 0; i < 256; i++) SMALL[i] = new Integer(i - 128);
    }

    private final int value;

    public Integer(int value) { this.value = value; }
    public Integer(String text) { this(parseInt(text)); }

    public static Integer valueOf(int value) { return value == (byte) value ? SMALL[value + 128] : new Integer(value); }
    public static Integer valueOf(String text) { return valueOf(parseInt(text)); }
    public static Integer valueOf(String text, int radix) { return valueOf(parseInt(text, radix)); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public static int parseInt(String text, int radix) { return (int) Numerals.parse(text, radix, MIN_VALUE); }
    public static String toString(int value) { return Numerals.decimal(value); }
    public static String toString(int value, int radix) { return Long.toString(value, radix); }
    public static String toBinaryString(int value) { return Numerals.unsigned(toUnsignedLong(value), 2); }
    public static String toOctalString(int value) { return Numerals.unsigned(toUnsignedLong(value), 8); }
    public static String toHexString(int value) { return Numerals.unsigned(toUnsignedLong(value), 16); }
    public static String toUnsignedString(int value) { return Numerals.decimal(toUnsignedLong(value)); }
    public static long toUnsignedLong(int value) { return value & 0xffffffffL; }
    public static int compare(int a, int b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(int a, int b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static int divideUnsigned(int a, int b) throws ArithmeticException { return (int) (toUnsignedLong(a) / toUnsignedLong(b)); }
    public static int remainderUnsigned(int a, int b) throws ArithmeticException { return (int) (toUnsignedLong(a) % toUnsignedLong(b)); }
    public static int hashCode(int value) { return value; }
    public static int signum(int value) { return compare(value, 0); }
    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static int bitCount(int value) { return Long.bitCount(toUnsignedLong(value)); }
    public static int numberOfLeadingZeros(int value) { return 32 - Native.bits_length(toUnsignedLong(value)); }
    public static int numberOfTrailingZeros(int value) { return bitCount(~value & value - 1); }
    public static int highestOneBit(int value) { return value & MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int lowestOneBit(int value) { return value & -value; }
    public static int rotateLeft(int value, int count) { return value << count | value >>> -count; }
    public static int rotateRight(int value, int count) { return rotateLeft(value, -count); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Integer && ((Integer) other).value == value; }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
}

public final class Long extends Number implements Comparable<Long> {
    public static final long MIN_VALUE = 1L << 63, MAX_VALUE = ~MIN_VALUE;
    public static final int SIZE = 64, BYTES = 8;

    private static final Long[] SMALL = new Long[256];

    static {
        for (int i = 0; i < 256; i++) SMALL[i] = new Long(i - 128);
    }

    private final long value;

    public Long(long value) { this.value = value; }
    public Long(String text) { this(parseLong(text)); }

    public static Long valueOf(long value) { return value == (byte) value ? SMALL[(int) value + 128] : new Long(value); }
    public static Long valueOf(String text) { return valueOf(parseLong(text)); }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public static long parseLong(String text, int radix) { return Numerals.parse(text, radix, MIN_VALUE); }
    public static String toString(long value) { return Numerals.decimal(value); }
    public static String toBinaryString(long value) { return Numerals.unsigned(value, 2); }
    public static String toOctalString(long value) { return Numerals.unsigned(value, 8); }
    public static String toHexString(long value) { return Numerals.unsigned(value, 16); }
    public static String toUnsignedString(long value) { return Numerals.unsigned(value, 10); }
    public static int compare(long a, long b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(long a, long b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static long remainderUnsigned(long a, long b) throws ArithmeticException { return a - divideUnsigned(a, b) * b; }
    public static int hashCode(long value) { return (int) (value ^ value >>> 32); }
    public static int signum(long value) { return compare(value, 0); }
    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static int numberOfLeadingZeros(long value) { return 64 - Native.bits_length(value); }
    public static int numberOfTrailingZeros(long value) { return bitCount(~value & value - 1); }
    public static long rotateLeft(long value, int count) { return value << count | value >>> -count; }
    public static long rotateRight(long value, int count) { return rotateLeft(value, -count); }

    public static String toString(long value, int radix) {
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) radix = 10;
        return (value < 0 ? "-" : "").concat(Numerals.unsigned(Math.abs(value), radix));
    }

    /** Halving the dividend makes it positive, and leaves the quotient one short at most. */
    public static long divideUnsigned(long a, long b) throws ArithmeticException {
        long quotient = b < 0 ? 0 : (a >>> 1) / b << 1;
        return compareUnsigned(a - quotient * b, b) >= 0 ? quotient + 1 : quotient;
    }

    public static int bitCount(long value) {
        value -= value >>> 1 & 0x5555555555555555L;
        value = (value & 0x3333333333333333L) + (value >>> 2 & 0x3333333333333333L);
        return (int) ((value + (value >>> 4) & 0x0f0f0f0f0f0f0f0fL) * 0x0101010101010101L >>> 56);
    }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Long && ((Long) other).value == value; }
    public int compareTo(Long other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
}

public final class Short extends Number implements Comparable<Short> {
    public static final short MIN_VALUE = -32768, MAX_VALUE = 32767;

    private static final Short[] SMALL = new Short[256];

    private final short value;

    public Short(short value) { this.value = value; }

    public static Short valueOf(short value) {
        if (value != (byte) value) return new Short(value);
        return SMALL[value + 128] != null ? SMALL[value + 128] : (SMALL[value + 128] = new Short(value));
    }

    public static short parseShort(String text) { return (short) Numerals.parseNarrow(text, 10, MIN_VALUE); }
    public static String toString(short value) { return Numerals.decimal(value); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Short && ((Short) other).value == value; }
    public int compareTo(Short other) { return value - other.value; }
    public String toString() { return toString(value); }
}

public final class Byte extends Number implements Comparable<Byte> {
    public static final byte MIN_VALUE = -128, MAX_VALUE = 127;

    private static final Byte[] ALL = new Byte[256];

    private final byte value;

    public Byte(byte value) { this.value = value; }

    public static Byte valueOf(byte value) {
        return ALL[value & 0xff] != null ? ALL[value & 0xff] : (ALL[value & 0xff] = new Byte(value));
    }

    public static byte parseByte(String text) { return (byte) Numerals.parseNarrow(text, 10, MIN_VALUE); }
    public static String toString(byte value) { return Numerals.decimal(value); }
    public static int toUnsignedInt(byte value) { return value & 0xff; }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Byte && ((Byte) other).value == value; }
    public int compareTo(Byte other) { return value - other.value; }
    public String toString() { return toString(value); }
}

public final class Double extends Number implements Comparable<Double> {
    public static final double POSITIVE_INFINITY = 1.0 / 0, NEGATIVE_INFINITY = -1.0 / 0, NaN = 0.0 / 0;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023, MIN_VALUE = 0x1p-1074, MIN_NORMAL = 0x1p-1022;

    private final double value;

    public Double(double value) { this.value = value; }
    public Double(String text) { this(parseDouble(text)); }

    public static Double valueOf(double value) { return new Double(value); }
    public static Double valueOf(String text) { return new Double(text); }
    public static double parseDouble(String text) { return longBitsToDouble(Numerals.parseFloating(text, 11, 52)); }
    public static String toString(double value) { return String.valueOf(value); }
    public static double longBitsToDouble(long bits) { return Native.f64_from_bits(bits); }
    public static long doubleToRawLongBits(double value) { return Native.f64_to_bits(value); }
    public static long doubleToLongBits(double value) { return isNaN(value) ? 0x7ff8L << 48 : doubleToRawLongBits(value); }
    public static boolean isNaN(double value) { return value != value; }
    public static boolean isInfinite(double value) { return Math.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(double value) { return Math.abs(value) < POSITIVE_INFINITY; }
    public static int hashCode(double value) { return Long.hashCode(doubleToLongBits(value)); }
    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Double && compareTo((Double) other) == 0; }
    public int compareTo(Double other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
}

public final class Float extends Number implements Comparable<Float> {
    public static final float POSITIVE_INFINITY = 1f / 0, NEGATIVE_INFINITY = -1f / 0, NaN = 0f / 0;
    public static final float MAX_VALUE = 0x1.fffffep127f, MIN_VALUE = 0x1p-149f, MIN_NORMAL = 0x1p-126f;

    private final float value;

    public Float(float value) { this.value = value; }
    public Float(double value) { this((float) value); }
    public Float(String text) { this(parseFloat(text)); }

    public static Float valueOf(float value) { return new Float(value); }
    public static Float valueOf(String text) { return new Float(text); }
    public static float parseFloat(String text) { return intBitsToFloat((int) Numerals.parseFloating(text, 8, 23)); }
    public static String toString(float value) { return String.valueOf(value); }
    public static float intBitsToFloat(int bits) { return Native.f32_from_bits(bits); }
    public static int floatToRawIntBits(float value) { return Native.f32_to_bits(value); }
    public static int floatToIntBits(float value) { return isNaN(value) ? 0x7fc00000 : floatToRawIntBits(value); }
    public static boolean isNaN(float value) { return value != value; }
    public static boolean isInfinite(float value) { return Double.isInfinite(value); }
    public static boolean isFinite(float value) { return Double.isFinite(value); }
    public static int hashCode(float value) { return floatToIntBits(value); }
    public static int compare(float a, float b) { return Double.compare(a, b); }

    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Float && compareTo((Float) other) == 0; }
    public int compareTo(Float other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
}
