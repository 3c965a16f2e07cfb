package java.lang;

import lectern.Native;
import lectern.Runtime;

abstract class AbstractStringBuilder implements CharSequence, java.io.Serializable {
    private char[] chars;
    private int length;
    /** Whether a string uses the array. Appending does not disturb that, but all else would. */
    private boolean isShared;

    AbstractStringBuilder(int capacity) { chars = new char[capacity]; }

    static void failIndex(String what, int index, int length) {
        String place = Runtime.with(what, index).concat(",");
        throw new StringIndexOutOfBoundsException(Runtime.with(place.concat(" length "), length));
    }

    private void reallocate(int capacity) {
        char[] fresh = new char[capacity];
        Native.move(chars, 0, fresh, 0, length);
        chars = fresh;
        isShared = false;
    }

    private void reserve(int more) {
        if (more <= chars.length - length) return;
        int needed = String.room((long) length + more);
        reallocate(needed > 2 * chars.length ? needed : 2 * chars.length);
    }

    private void unshare() {
        if (isShared) reallocate(chars.length);
    }

    final void add(char unit) {
        reserve(1);
        chars[length++] = unit;
    }

    final void add(String text) {
        if (text == null) text = "null";
        reserve(text.length);
        Native.move(text.chars, text.start, chars, length, text.length);
        length += text.length;
    }

    final void add(CharSequence text, int from, int to) {
        if (text == null) text = "null";
        if (from < 0 || from > to || to > text.length()) {
            throw new IndexOutOfBoundsException("start " + from + ", end " + to + ", length " + text.length());
        }
        for (int i = from; i < to; i++) add(text.charAt(i));
    }

    final void add(CharSequence text) { add(text, 0, text == null ? "null".length : text.length()); }

    final void put(int at, String text) {
        if (at < 0 || at > length) failIndex("offset ", at, length);
        splice(at, at, text == null ? "null" : text);
    }

    final void splice(int from, int to, String text) {
        if (to > length) to = length;
        if (from < 0 || from > to) String.failRange("start ", from, ", end ", to, length);
        reserve(text.length);
        unshare();
        Native.move(chars, to, chars, from + text.length, length - to);
        Native.move(text.chars, text.start, chars, from, text.length);
        length += text.length - (to - from);
    }

    final void remove(int index) {
        charAt(index);
        splice(index, index + 1, "");
    }

    /** The halves of a surrogate pair keep their order. */
    final void turn() {
        unshare();
        for (int i = 0; i < length / 2; i++) exchange(i, length - 1 - i);
        for (int i = 1; i < length; i++) {
            if (Character.isSurrogatePair(chars[i], chars[i - 1])) exchange(i - 1, i++);
        }
    }

    private void exchange(int a, int b) {
        char unit = chars[a];
        chars[a] = chars[b];
        chars[b] = unit;
    }

    /** A string that must be dropped before the next change. */
    private String view() { return new String(0, length, chars); }

    public final int length() { return length; }
    public final boolean isEmpty() { return length == 0; }
    public final int indexOf(String part) { return view().indexOf(part); }
    public final int indexOf(String part, int from) { return view().indexOf(part, from); }
    public final int lastIndexOf(String part) { return view().lastIndexOf(part); }
    public final void ensureCapacity(int capacity) {}

    public final char charAt(int index) throws StringIndexOutOfBoundsException {
        if (index < 0 || index >= length) failIndex("index ", index, length);
        return chars[index];
    }

    public final void setCharAt(int index, char unit) throws StringIndexOutOfBoundsException {
        charAt(index);
        unshare();
        chars[index] = unit;
    }

    public final void setLength(int wanted) throws StringIndexOutOfBoundsException {
        if (wanted < 0) throw new StringIndexOutOfBoundsException(wanted);
        while (length < wanted) add('\0');
        length = wanted;
        if (isShared) reallocate(wanted);
    }

    public final String substring(int from) throws StringIndexOutOfBoundsException { return substring(from, length); }

    public final String substring(int from, int to) throws StringIndexOutOfBoundsException {
        if (from < 0 || from > to || to > length) String.failRange("start ", from, ", end ", to, length);
        return new String(chars, from, to - from);
    }

    public final CharSequence subSequence(int from, int to) throws StringIndexOutOfBoundsException {
        return substring(from, to);
    }

    public final String toString() {
        // A string should not keep a large and mostly empty array alive.
        if (chars.length / 4 > length + 16) reallocate(length);
        isShared = true;
        return view();
    }
}

public final class StringBuilder extends AbstractStringBuilder implements Comparable<StringBuilder> {
    public StringBuilder() { super(16); }
    public StringBuilder(int capacity) throws NegativeArraySizeException { super(capacity); }
    public StringBuilder(String text) { super(text.length + 16); add(text); }
    public StringBuilder(CharSequence text) { super(text.length() + 16); add(text); }

    public StringBuilder append(String text) { add(text); return this; }
    public StringBuilder append(char unit) { add(unit); return this; }
    public StringBuilder append(Object value) { return append(String.valueOf(value)); }
    public StringBuilder append(boolean value) { return append(String.valueOf(value)); }
    public StringBuilder append(int value) { return append(String.valueOf(value)); }
    public StringBuilder append(long value) { return append(String.valueOf(value)); }
    public StringBuilder append(float value) { return append(String.valueOf(value)); }
    public StringBuilder append(double value) { return append(String.valueOf(value)); }
    public StringBuilder append(char[] chars) { return append(String.valueOf(chars)); }
    public StringBuilder append(char[] chars, int from, int count) { return append(String.valueOf(chars, from, count)); }
    public StringBuilder append(StringBuffer text) { add(text); return this; }
    public StringBuilder append(CharSequence text) { add(text); return this; }
    public StringBuilder append(CharSequence text, int from, int to) { add(text, from, to); return this; }
    public StringBuilder appendCodePoint(int point) throws IllegalArgumentException { return append(Character.toString(point)); }

    public StringBuilder insert(int at, String text) { put(at, text); return this; }
    public StringBuilder insert(int at, Object value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, char value) throws IndexOutOfBoundsException { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, int value) throws IndexOutOfBoundsException { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, long value) throws IndexOutOfBoundsException { return insert(at, String.valueOf(value)); }
    public StringBuilder replace(int from, int to, String text) { splice(from, to, text); return this; }
    public StringBuilder delete(int from, int to) throws IndexOutOfBoundsException { return replace(from, to, ""); }
    public StringBuilder deleteCharAt(int index) throws IndexOutOfBoundsException { remove(index); return this; }
    public StringBuilder reverse() { turn(); return this; }
    public int compareTo(StringBuilder other) { return toString().compareTo(other.toString()); }
}

/** Its methods differ from those of `StringBuilder` only in their descriptors. */
public final class StringBuffer extends AbstractStringBuilder implements Comparable<StringBuffer> {
    public StringBuffer() { super(16); }
    public StringBuffer(int capacity) throws NegativeArraySizeException { super(capacity); }
    public StringBuffer(String text) { super(text.length + 16); add(text); }

    public StringBuffer append(String text) { add(text); return this; }
    public StringBuffer append(char unit) { add(unit); return this; }
    public StringBuffer append(Object value) { return append(String.valueOf(value)); }
    public StringBuffer append(boolean value) { return append(String.valueOf(value)); }
    public StringBuffer append(int value) { return append(String.valueOf(value)); }
    public StringBuffer append(long value) { return append(String.valueOf(value)); }
    public StringBuffer append(float value) { return append(String.valueOf(value)); }
    public StringBuffer append(double value) { return append(String.valueOf(value)); }
    public StringBuffer reverse() { turn(); return this; }
    public int compareTo(StringBuffer other) { return toString().compareTo(other.toString()); }
}
