package java.util;

import java.io.*;

/** With the default delimiter, and numbers as an English locale writes them. */
public final class Scanner implements Closeable {
    private static final int END = -1;

    private final Reader source;
    private char[] buffer = new char[1024];
    private int next, end;
    private boolean isExhausted, isClosed;
    /** How far the token that was last looked at reaches beyond `next`. */
    private int reach;

    public Scanner(InputStream in) { source = new InputStreamReader(in); }
    public Scanner(InputStream in, String charset) throws UnsupportedEncodingException { this(in); }
    public Scanner(Readable in) { source = (Reader) in; }
    public Scanner(String text) { source = new StringReader(text); }

    public void close() {
        try {
            if (!isClosed) source.close();
        } catch (IOException ignored) {
            // Only `ioException`, which is left out, could tell of it.
        }
        isClosed = true;
    }

    /** The character this far ahead. No more is read than that needs. */
    private int peek(int ahead) {
        if (isClosed) throw new IllegalStateException("Scanner closed");
        while (next + ahead >= end && !isExhausted) fill();
        return next + ahead < end ? buffer[next + ahead] : END;
    }

    private void fill() {
        char[] target = end - next > buffer.length / 2 ? new char[2 * buffer.length] : buffer;
        System.arraycopy(buffer, next, target, 0, end - next);
        buffer = target;
        end -= next;
        next = 0;
        int count = END;
        try {
            count = source.read(buffer, end, buffer.length - end);
        } catch (IOException failure) {
            // Input that cannot be read has ended.
        }
        isExhausted = count < 0;
        if (count > 0) end += count;
    }

    private int blanks() {
        int count = 0;
        while (peek(count) != END && Character.isWhitespace((char) peek(count))) count++;
        return count;
    }

    /** The next token, which stays unread; empty at the end. */
    private String token() {
        int start = blanks();
        reach = start;
        while (peek(reach) != END && !Character.isWhitespace((char) peek(reach))) reach++;
        return new String(buffer, next + start, reach - start);
    }

    /** As `token`, but there must be one, and the blanks before it are gone even if it is wrong. */
    private String wanted() {
        int blanks = blanks();
        next += blanks;
        if (peek(0) == END) throw new NoSuchElementException();
        return token();
    }

    private static String matched(String token) {
        if (token == null) throw new InputMismatchException();
        return token;
    }

    public boolean hasNext() throws IllegalStateException { return !token().isEmpty(); }
    public boolean hasNextLine() throws IllegalStateException { return peek(0) != END; }
    public boolean hasNextBoolean() throws IllegalStateException { return asBoolean(token()) != null; }
    public boolean hasNextByte() throws IllegalStateException { return hasInteger(Byte.MIN_VALUE); }
    public boolean hasNextShort() throws IllegalStateException { return hasInteger(Short.MIN_VALUE); }
    public boolean hasNextInt() throws IllegalStateException { return hasInteger(Integer.MIN_VALUE); }
    public boolean hasNextLong() throws IllegalStateException { return hasInteger(Long.MIN_VALUE); }
    public boolean hasNextFloat() throws IllegalStateException { return hasNextDouble(); }
    public boolean hasNextDouble() throws IllegalStateException { return asFloating(token()) != null; }

    public String next() throws NoSuchElementException { return taken(wanted()); }
    public boolean nextBoolean() throws NoSuchElementException { return Boolean.parseBoolean(taken(asBoolean(wanted()))); }
    public byte nextByte() throws NoSuchElementException { return (byte) nextInteger(Byte.MIN_VALUE); }
    public short nextShort() throws NoSuchElementException { return (short) nextInteger(Short.MIN_VALUE); }
    public int nextInt() throws NoSuchElementException { return (int) nextInteger(Integer.MIN_VALUE); }
    public long nextLong() throws NoSuchElementException { return nextInteger(Long.MIN_VALUE); }
    public float nextFloat() throws NoSuchElementException { return Float.parseFloat(taken(asFloating(wanted()))); }
    public double nextDouble() throws NoSuchElementException { return Double.parseDouble(taken(asFloating(wanted()))); }

    private String taken(String token) {
        matched(token);
        next += reach;
        return token;
    }

    public String nextLine() throws NoSuchElementException {
        if (peek(0) == END) throw new NoSuchElementException("No line found");
        int length = 0, unit;
        while ((unit = peek(length)) != END && !endsLine(unit)) length++;
        int ending = unit == END ? 0 : unit == '\r' && peek(length + 1) == '\n' ? 2 : 1;
        String line = new String(buffer, next, length);
        next += length + ending;
        return line;
    }

    private static boolean endsLine(int unit) {
        return unit == '\n' || unit == '\r' || unit == 0x85 || unit == 0x2028 || unit == 0x2029;
    }

    private boolean hasInteger(long least) {
        String numeral = asInteger(token());
        try {
            if (numeral != null) parse(numeral, least);
            return numeral != null;
        } catch (NumberFormatException tooLarge) {
            return false;
        }
    }

    private long nextInteger(long least) {
        try {
            long value = parse(matched(asInteger(wanted())), least);
            next += reach;
            return value;
        } catch (NumberFormatException tooLarge) {
            throw new InputMismatchException(tooLarge.getMessage());
        }
    }

    private static long parse(String numeral, long least) {
        return least > Integer.MIN_VALUE
            ? lectern.Numerals.parseNarrow(numeral, 10, (int) least)
            : lectern.Numerals.parse(numeral, 10, least);
    }

    // Each of the next three gives a token as its parser takes it, or null if it is of another kind.

    private static String asBoolean(String token) {
        return Boolean.spells(token, "true") || Boolean.spells(token, "false") ? token : null;
    }

    private static String asInteger(String token) {
        int start = afterSign(token, 0), end = afterGroups(token, start);
        return end > start && end == token.length ? ungrouped(token) : null;
    }

    private static String asFloating(String token) {
        int start = afterSign(token, 0), point = afterGroups(token, start), end = point;
        String rest = token.substring(start);
        if (rest.equals("NaN") || rest.equals("Infinity")) return token;
        if (token.startsWith(".", point)) end = afterDigits(token, point + 1);
        if (point == start && end <= point + 1) return null;
        if (token.startsWith("e", end) || token.startsWith("E", end)) {
            int digits = afterSign(token, end + 1);
            if ((end = afterDigits(token, digits)) == digits) return null;
        }
        return end == token.length ? ungrouped(token) : null;
    }

    private static int afterSign(String token, int at) {
        return token.startsWith("-", at) || token.startsWith("+", at) ? at + 1 : at;
    }

    private static int afterDigits(String token, int at) {
        while (at < token.length && token.chars[at] >= '0' && token.chars[at] <= '9') at++;
        return at;
    }

    /** Digits, which may stand in threes between commas. */
    private static int afterGroups(String token, int start) {
        int at = afterDigits(token, start);
        if (at == start || at > start + 3 || token.chars[start] == '0') return at;
        while (token.startsWith(",", at) && afterDigits(token, at + 1) == at + 4) at += 4;
        return at;
    }

    private static String ungrouped(String token) {
        return token.indexOf(',') < 0 ? token : token.replace(",", "");
    }
}
