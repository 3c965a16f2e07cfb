package java.nio.charset;

import lectern.Utf8;

public final class StandardCharsets {
    public static final Charset UTF_8 = new Charset("UTF-8", 0);
    public static final Charset ISO_8859_1 = new Charset("ISO-8859-1", 0xff);
    public static final Charset US_ASCII = new Charset("US-ASCII", 0x7f);
}

public final class Charset {
    private final String name;
    /** The last character, where each is one byte; 0 for UTF-8. */
    private final int last;

    Charset(String name, int last) {
        this.name = name;
        this.last = last;
    }

    public static Charset defaultCharset() { return StandardCharsets.UTF_8; }

    /** The survey refuses a program that names any other. */
    public static Charset forName(String name) { return StandardCharsets.UTF_8; }

    public String name() { return name; }
    public String toString() { return name; }

    /** The library's own. The range must lie within the array. */
    public String decode(byte[] bytes, int start, int end) {
        if (last == 0) return Utf8.decode(bytes, start, end);
        char[] chars = new char[end - start];
        for (int i = 0; i < chars.length; i++) {
            int value = bytes[start + i] & 0xff;
            chars[i] = value <= last ? (char) value : Utf8.REPLACEMENT;
        }
        return new String(0, chars.length, chars);
    }

    /** The library's own. */
    public byte[] encode(String text) {
        return last == 0 ? Utf8.encode(text) : narrowed(text);
    }

    private byte[] narrowed(String text) {
        byte[] bytes = new byte[text.length];
        int count = 0;
        for (int i = text.start, end = i + text.length; i < end; i++) {
            bytes[count++] = (byte) (text.chars[i] <= last ? text.chars[i] : '?');
            if (i + 1 < end && Character.isSurrogatePair(text.chars[i], text.chars[i + 1])) i++;
        }
        return count == bytes.length ? bytes : java.util.Arrays.copyOf(bytes, count);
    }
}
