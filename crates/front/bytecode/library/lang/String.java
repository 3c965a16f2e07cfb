package java.lang;

import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import lectern.*;
import lectern.Runtime;

public interface CharSequence {
    int length();
    char charAt(int index);
    CharSequence subSequence(int from, int to);
    String toString();
}

/** A run of an array, which is shared with substrings and never changes within the run. */
public final class String implements CharSequence, Comparable<String>, java.io.Serializable {
    public final char[] chars;
    public final int start, length;
    private int hash;

    /** The library's own, which shares the array. */
    public String(int start, int length, char[] chars) {
        this.chars = chars;
        this.start = start;
        this.length = length;
    }

    public String() { this(""); }
    public String(String other) { this(other.start, other.length, other.chars); }
    public String(StringBuilder text) { this(text.toString()); }
    public String(StringBuffer text) { this(text.toString()); }
    public String(char[] chars) { this(chars, 0, chars.length); }
    public String(byte[] bytes) { this(bytes, 0, bytes.length); }
    public String(byte[] bytes, Charset charset) { this(bytes, 0, bytes.length, charset); }

    public String(char[] source, int from, int count) {
        this(0, count, new char[checkPart(from, count, source.length)]);
        Native.move(source, from, chars, 0, count);
    }

    public String(byte[] bytes, int from, int count) {
        this(Utf8.decode(bytes, from, from + checkPart(from, count, bytes.length)));
    }

    public String(byte[] bytes, int from, int count, Charset charset) {
        this(charset.decode(bytes, from, from + checkPart(from, count, bytes.length)));
    }

    public String(byte[] bytes, String charset) throws UnsupportedEncodingException {
        this(bytes, Charset.forName(charset));
    }

    private static int checkPart(int from, int count, int length) {
        if ((from | count) < 0 || from > length - count) failRange("offset ", from, ", count ", count, length);
        return count;
    }

    static void failRange(String first, int from, String second, int to, int length) {
        String range = Runtime.with(Runtime.with(first, from).concat(second), to);
        throw new StringIndexOutOfBoundsException(Runtime.with(range.concat(", length "), length));
    }

    public static String valueOf(Object value) { return value == null ? "null" : value.toString(); }
    public static String valueOf(boolean value) { return value ? "true" : "false"; }
    public static String valueOf(char value) { return new String(0, 1, new char[] {value}); }
    public static String valueOf(int value) { return Numerals.decimal(value); }
    public static String valueOf(long value) { return Numerals.decimal(value); }
    public static String valueOf(float value) { return Numerals.floating(Native.f32_to_bits(value), 8, 23); }
    public static String valueOf(double value) { return Numerals.floating(Native.f64_to_bits(value), 11, 52); }
    public static String valueOf(char[] chars) { return new String(chars); }
    public static String valueOf(char[] chars, int from, int count) { return new String(chars, from, count); }
    public static String copyValueOf(char[] chars) { return new String(chars); }

    public static String format(String format, Object... arguments) {
        StringBuilder text = new StringBuilder();
        Format.apply(format, arguments, text);
        return text.toString();
    }

    public static String join(CharSequence separator, CharSequence... parts) {
        StringBuilder text = new StringBuilder();
        String between = separator.toString();
        for (int i = 0; i < parts.length; i++) text.append(i == 0 ? "" : between).append(parts[i]);
        return text.toString();
    }

    public int length() { return length; }
    public boolean isEmpty() { return length == 0; }
    public boolean isBlank() { return strip().length == 0; }
    public String toString() { return this; }
    public String formatted(Object... arguments) { return format(this, arguments); }

    private char at(int index) { return chars[start + index]; }

    public char charAt(int index) throws StringIndexOutOfBoundsException {
        if (index < 0 || index >= length) throw new StringIndexOutOfBoundsException(index);
        return at(index);
    }

    public int codePointAt(int index) throws StringIndexOutOfBoundsException {
        if (index < 0 || index >= length) AbstractStringBuilder.failIndex("index ", index, length);
        boolean isPair = index + 1 < length && Character.isSurrogatePair(at(index), at(index + 1));
        return isPair ? Character.toCodePoint(at(index), at(index + 1)) : at(index);
    }

    public String substring(int from) throws StringIndexOutOfBoundsException { return substring(from, length); }

    public String substring(int from, int to) throws StringIndexOutOfBoundsException {
        if (from < 0 || from > to || to > length) failRange("begin ", from, ", end ", to, length);
        return to - from == length ? this : new String(start + from, to - from, chars);
    }

    public CharSequence subSequence(int from, int to) throws StringIndexOutOfBoundsException {
        return substring(from, to);
    }

    public String concat(String other) {
        if (other.length == 0) return this;
        char[] both = new char[room((long) length + other.length)];
        Native.move(chars, start, both, 0, length);
        Native.move(other.chars, other.start, both, length, other.length);
        return new String(0, both.length, both);
    }

    static int room(long length) {
        if (length > Integer.MAX_VALUE) Runtime.failHeap(0);
        return (int) length;
    }

    public String repeat(int count) throws IllegalArgumentException {
        if (count < 0) throw new IllegalArgumentException(Runtime.with("count is negative: ", count));
        char[] all = new char[room((long) length * count)];
        for (int at = 0; at < all.length; at += length) Native.move(chars, start, all, at, length);
        return count == 1 ? this : new String(0, all.length, all);
    }

    public char[] toCharArray() {
        char[] copy = new char[length];
        Native.move(chars, start, copy, 0, length);
        return copy;
    }

    public void getChars(int from, int to, char[] target, int at) {
        String part = substring(from, to);
        Native.move(chars, part.start, target, at, checkPart(at, part.length, target.length));
    }

    public byte[] getBytes() { return Charset.defaultCharset().encode(this); }
    public byte[] getBytes(Charset charset) { return charset.encode(this); }

    public byte[] getBytes(String charset) throws UnsupportedEncodingException {
        return getBytes(Charset.forName(charset));
    }

    /** The other string must fit from there on. */
    private boolean holds(String other, int from) {
        for (int i = 0; i < other.length; i++) {
            if (at(from + i) != other.at(i)) return false;
        }
        return true;
    }

    public boolean equals(Object other) {
        return other instanceof String && ((String) other).length == length && holds((String) other, 0);
    }

    public int hashCode() {
        if (hash != 0) return hash;
        int sum = 0;
        for (int i = 0; i < length; i++) sum = 31 * sum + at(i);
        return hash = sum;
    }

    public int compareTo(String other) {
        for (int i = 0; i < length && i < other.length; i++) {
            if (at(i) != other.at(i)) return at(i) - other.at(i);
        }
        return length - other.length;
    }

    public int compareToIgnoreCase(String other) {
        for (int i = 0; i < length && i < other.length; i++) {
            int difference = folded(at(i)) - folded(other.at(i));
            if (difference != 0) return difference;
        }
        return length - other.length;
    }

    private static char folded(char unit) { return Character.toLowerCase(Character.toUpperCase(unit)); }

    public boolean equalsIgnoreCase(String other) { return other != null && compareToIgnoreCase(other) == 0; }
    public boolean contentEquals(CharSequence other) { return equals(other.toString()); }
    public boolean contains(CharSequence part) { return indexOf(part.toString()) >= 0; }
    public boolean startsWith(String part) { return startsWith(part, 0); }
    public boolean endsWith(String part) { return startsWith(part, length - part.length); }

    public boolean startsWith(String part, int from) {
        return from >= 0 && from <= length - part.length && holds(part, from);
    }

    public int indexOf(int point) { return indexOf(point, 0); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int lastIndexOf(int point) { return lastIndexOf(point, length); }
    public int lastIndexOf(String part) { return lastIndexOf(part, length); }

    public int indexOf(int point, int from) {
        for (int i = from < 0 ? 0 : from; i < length; i++) {
            if (isAt(point, i)) return i;
        }
        return -1;
    }

    public int lastIndexOf(int point, int from) {
        int i = from < length ? from : length - 1;
        while (i >= 0 && !isAt(point, i)) i--;
        return i < 0 ? -1 : i;
    }

    private boolean isAt(int point, int index) {
        return point <= 0xffff ? at(index) == point
            : index + 1 < length && at(index) == 0xd7c0 + (point >> 10) && at(index + 1) == (0xdc00 | point & 0x3ff);
    }

    public int indexOf(String part, int from) {
        for (int i = from < 0 ? 0 : from > length ? length : from; i <= length - part.length; i++) {
            if (holds(part, i)) return i;
        }
        return -1;
    }

    public int lastIndexOf(String part, int from) {
        int i = Math.min(from, length - part.length);
        while (i >= 0 && !holds(part, i)) i--;
        return i < 0 ? -1 : i;
    }

    public String trim() {
        int from = 0, to = length;
        while (from < to && at(from) <= ' ') from++;
        while (from < to && at(to - 1) <= ' ') to--;
        return substring(from, to);
    }

    public String strip() {
        int from = 0, to = length;
        while (from < to && Character.isWhitespace(at(from))) from++;
        while (from < to && Character.isWhitespace(at(to - 1))) to--;
        return substring(from, to);
    }

    /** Java gives back the same object where nothing has changed. */
    private String changedTo(String other) { return equals(other) ? this : other; }

    public String replace(char old, char replacement) {
        char[] copy = toCharArray();
        for (int i = 0; i < length; i++) copy[i] = copy[i] == old ? replacement : copy[i];
        return changedTo(new String(0, length, copy));
    }

    public String replace(CharSequence old, CharSequence replacement) {
        String part = old.toString(), instead = replacement.toString();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i <= length; i++) {
            boolean isFound = startsWith(part, i);
            if (isFound) text.append(instead);
            if (isFound && part.length > 0) i += part.length - 1;
            else if (i < length) text.append(at(i));
        }
        return changedTo(text.toString());
    }

    public String toUpperCase() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) {
            if (at(i) == '\u00df') text.append("SS");
            else text.append(Character.toUpperCase(at(i)));
        }
        return changedTo(text.toString());
    }

    public String toLowerCase() {
        char[] copy = toCharArray();
        for (int i = 0; i < length; i++) {
            boolean isFinalSigma = at(i) == '\u03a3' && i > 0 && Character.isLetter(at(i - 1))
                && (i + 1 == length || !Character.isLetter(at(i + 1)));
            copy[i] = isFinalSigma ? '\u03c2' : Character.toLowerCase(at(i));
        }
        return changedTo(new String(0, length, copy));
    }

    public String intern() { return Interned.find(this); }
}

/** A hash table with open addressing, which starts with the program's literals. */
final class Interned {
    private static String[] table;
    private static int count;

    static String find(String text) {
        if (table == null) {
            table = new String[64];
            for (int i = 0; Native.literal(i) != null; i++) find(Native.literal(i));
        }
        int mask = table.length - 1, at = text.hashCode() * 0x61c88647 >>> 4 & mask;
        for (; table[at] != null; at = at + 1 & mask) {
            if (table[at].equals(text)) return table[at];
        }
        table[at] = text;
        if (++count > mask / 2) {
            String[] old = table;
            table = new String[2 * old.length];
            count = 0;
            for (String each : old) {
                if (each != null) find(each);
            }
        }
        return text;
    }
}
