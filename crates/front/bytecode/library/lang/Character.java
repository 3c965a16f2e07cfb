package java.lang;

import lectern.Native;

public final class Character implements Comparable<Character>, java.io.Serializable {
    public static final char MIN_VALUE = 0, MAX_VALUE = 0xffff;
    public static final int MIN_RADIX = 2, MAX_RADIX = 36;

    // The tables of `src/unicode.rs`, and the bits in the last.
    private static final int TO_UPPER = 0, TO_LOWER = 1, CLASSES = 2;
    private static final int LETTER = 1, UPPER = 2, LOWER = 4;

    /** The zero of each script that has decimal digits. */
    private static final String ZEROS = "0\u0660\u06f0\u07c0\u0966\u09e6\u0a66\u0ae6\u0b66\u0be6"
        + "\u0c66\u0ce6\u0d66\u0de6\u0e50\u0ed0\u0f20\u1040\u1090\u17e0\u1810\u1946\u19d0\u1a80\u1a90"
        + "\u1b50\u1bb0\u1c40\u1c50\ua620\ua8d0\ua900\ua9d0\ua9f0\uaa50\uabf0\uff10";

    private static final Character[] SMALL = new Character[128];

    private final char value;

    public Character(char value) { this.value = value; }

    public static Character valueOf(char value) {
        if (value >= 128) return new Character(value);
        return SMALL[value] != null ? SMALL[value] : (SMALL[value] = new Character(value));
    }

    public char charValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Character && ((Character) other).value == value; }
    public int compareTo(Character other) { return value - other.value; }
    public String toString() { return String.valueOf(value); }

    public static int hashCode(char value) { return value; }
    public static int compare(char a, char b) { return a - b; }
    public static String toString(char value) { return String.valueOf(value); }
    public static String toString(int point) throws IllegalArgumentException { return new String(toChars(point)); }

    public static char[] toChars(int point) throws IllegalArgumentException {
        if (point < 0 || point > 0x10ffff) throw new IllegalArgumentException();
        if (point <= MAX_VALUE) return new char[] {(char) point};
        return new char[] {(char) (0xd7c0 + (point >> 10)), (char) (0xdc00 | point & 0x3ff)};
    }

    public static int charCount(int point) { return point > MAX_VALUE ? 2 : 1; }
    public static boolean isHighSurrogate(char unit) { return (unit & 0xfc00) == 0xd800; }
    public static boolean isLowSurrogate(char unit) { return (unit & 0xfc00) == 0xdc00; }
    public static boolean isSurrogatePair(char high, char low) { return isHighSurrogate(high) && isLowSurrogate(low); }
    public static int toCodePoint(char high, char low) { return (high - 0xd7c0 << 10) + low - 0xdc00; }

    private static int lookUp(byte[] table, char unit) {
        int low = 0, high = table.length / 4;
        while (high - low > 1) {
            int middle = (low + high) / 2;
            if (pair(table, 4 * middle) <= unit) low = middle;
            else high = middle;
        }
        return pair(table, 4 * low + 2);
    }

    private static int pair(byte[] table, int at) { return (table[at] & 0xff) << 8 | table[at + 1] & 0xff; }

    private static int classes(char unit) {
        if (unit >= 0x80) return lookUp(Native.unicodeTable(CLASSES), unit);
        return unit >= 'a' && unit <= 'z' ? LETTER | LOWER : unit >= 'A' && unit <= 'Z' ? LETTER | UPPER : 0;
    }

    public static boolean isLetter(char unit) { return (classes(unit) & LETTER) != 0; }
    public static boolean isUpperCase(char unit) { return (classes(unit) & UPPER) != 0; }
    public static boolean isLowerCase(char unit) { return (classes(unit) & LOWER) != 0; }
    public static boolean isDigit(char unit) { return digit(unit, 10) >= 0; }
    public static boolean isLetterOrDigit(char unit) { return isLetter(unit) || isDigit(unit); }

    public static char toUpperCase(char unit) {
        if (unit < 0x80) return unit >= 'a' && unit <= 'z' ? (char) (unit - 0x20) : unit;
        return (char) (unit + lookUp(Native.unicodeTable(TO_UPPER), unit));
    }

    public static char toLowerCase(char unit) {
        if (unit < 0x80) return unit >= 'A' && unit <= 'Z' ? (char) (unit + 0x20) : unit;
        return (char) (unit + lookUp(Native.unicodeTable(TO_LOWER), unit));
    }

    public static boolean isWhitespace(char unit) {
        if (unit <= ' ') return unit >= '\t' && unit <= '\r' || unit >= 0x1c;
        return unit == 0x1680 || unit >= 0x2000 && unit <= 0x200a && unit != 0x2007
            || unit == 0x2028 || unit == 0x2029 || unit == 0x205f || unit == 0x3000;
    }

    public static int digit(char unit, int radix) {
        // The full-width forms mirror ASCII.
        int plain = unit > 0xff00 ? unit - 0xfee0 : unit, letter = (plain | 0x20) - 'a';
        int value = letter >= 0 && letter < 26 ? letter + 10 : -1;
        for (int i = 0; value < 0 && i < ZEROS.length && ZEROS.chars[i] <= unit; i++) {
            if (unit - ZEROS.chars[i] < 10) value = unit - ZEROS.chars[i];
        }
        return value < radix && radix >= MIN_RADIX && radix <= MAX_RADIX ? value : -1;
    }

    public static char forDigit(int digit, int radix) {
        if (digit < 0 || digit >= radix || radix < MIN_RADIX || radix > MAX_RADIX) return 0;
        return (char) (digit < 10 ? '0' + digit : 'a' + digit - 10);
    }
}

public final class Boolean implements Comparable<Boolean>, java.io.Serializable {
    public static final Boolean FALSE = new Boolean(false), TRUE = new Boolean(true);

    private final boolean value;

    public Boolean(boolean value) { this.value = value; }
    public Boolean(String text) { this(parseBoolean(text)); }

    public static Boolean valueOf(boolean value) { return value ? TRUE : FALSE; }
    public static Boolean valueOf(String text) { return valueOf(parseBoolean(text)); }
    public static boolean parseBoolean(String text) { return spells(text, "true"); }
    public static String toString(boolean value) { return String.valueOf(value); }
    public static int hashCode(boolean value) { return value ? 1231 : 1237; }
    public static int compare(boolean a, boolean b) { return a == b ? 0 : a ? 1 : -1; }

    /** `equalsIgnoreCase` for a word in small ASCII letters, which needs no tables. */
    public static boolean spells(String text, String word) {
        if (text == null || text.length != word.length) return false;
        for (int i = 0; i < word.length; i++) {
            if ((text.chars[text.start + i] | 0x20) != word.chars[word.start + i]) return false;
        }
        return true;
    }

    public boolean booleanValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Boolean && ((Boolean) other).value == value; }
    public int compareTo(Boolean other) { return compare(value, other.value); }
    public String toString() { return String.valueOf(value); }
}
