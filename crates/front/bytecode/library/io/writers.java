package java.io;

import lectern.Utf8;

public abstract class Writer implements Closeable, Flushable {
    protected Writer() {}

    public abstract void write(char[] chars, int start, int count) throws IOException;
    public abstract void flush() throws IOException;
    public abstract void close() throws IOException;

    public void write(int unit) throws IOException { write(new char[] {(char) unit}, 0, 1); }
    public void write(char[] chars) throws IOException { write(chars, 0, chars.length); }
    public void write(String text) throws IOException { write(text, 0, text.length()); }
    public Writer append(char unit) throws IOException { write(unit); return this; }
    public Writer append(CharSequence text) throws IOException { write(String.valueOf(text)); return this; }

    public void write(String text, int start, int count) throws IOException {
        write(text.substring(start, start + count).toCharArray(), 0, count);
    }

    static <T> T ifOpen(T stream) throws IOException {
        if (stream == null) throw new IOException("Stream closed");
        return stream;
    }
}

public class OutputStreamWriter extends Writer {
    private final Utf8 encoder = new Utf8();
    private OutputStream out;

    public OutputStreamWriter(OutputStream out) { this.out = new BufferedOutputStream(out); }
    public OutputStreamWriter(OutputStream out, String charset) throws UnsupportedEncodingException { this(out); }

    public void write(char[] chars, int start, int count) throws IOException {
        OutputStream.checkRange(start, count, chars.length);
        encoder.write(new String(start, count, chars), ifOpen(out));
    }

    public void flush() throws IOException { ifOpen(out).flush(); }

    public void close() throws IOException {
        if (out == null) return;
        encoder.finish(out);
        out.close();
        out = null;
    }
}

public class BufferedWriter extends Writer {
    private final char[] buffer;
    private int length;
    private Writer out;

    public BufferedWriter(Writer out) { this(out, 8192); }

    public BufferedWriter(Writer out, int size) {
        this.out = out;
        buffer = new char[BufferedOutputStream.checkSize(size)];
    }

    private void empty() throws IOException {
        if (length > 0) out.write(buffer, 0, length);
        length = 0;
    }

    public void newLine() throws IOException { write('\n'); }

    public void write(int unit) throws IOException {
        ifOpen(out);
        buffer[length++] = (char) unit;
        if (length == buffer.length) empty();
    }

    public void write(char[] chars, int start, int count) throws IOException {
        OutputStream.checkRange(start, count, chars.length);
        for (int i = 0; i < count; i++) write(chars[start + i]);
    }

    public void flush() throws IOException {
        ifOpen(out);
        empty();
        out.flush();
    }

    public void close() throws IOException {
        if (out == null) return;
        empty();
        out.close();
        out = null;
    }
}

public class PrintWriter extends Writer {
    private final Writer out;
    private final boolean flushes;

    public PrintWriter(Writer out) { this(out, false); }
    public PrintWriter(OutputStream out) { this(out, false); }
    public PrintWriter(OutputStream out, boolean flushes) { this(new BufferedWriter(new OutputStreamWriter(out)), flushes); }

    public PrintWriter(Writer out, boolean flushes) {
        this.out = out;
        this.flushes = flushes;
    }

    // It has no way to tell of a failure but `checkError`, which is left out.

    public void write(char[] chars, int start, int count) {
        try { out.write(chars, start, count); } catch (IOException ignored) {}
    }

    public void write(String text) {
        try { out.write(text); } catch (IOException ignored) {}
    }

    public void flush() {
        try { out.flush(); } catch (IOException ignored) {}
    }

    public void close() {
        try { out.close(); } catch (IOException ignored) {}
    }

    public void print(String text) { write(text == null ? "null" : text); }
    public void print(Object value) { write(String.valueOf(value)); }
    public void print(boolean value) { write(String.valueOf(value)); }
    public void print(char value) { write(String.valueOf(value)); }
    public void print(int value) { write(String.valueOf(value)); }
    public void print(long value) { write(String.valueOf(value)); }
    public void print(float value) { write(String.valueOf(value)); }
    public void print(double value) { write(String.valueOf(value)); }

    public void println() {
        write("\n");
        if (flushes) flush();
    }

    public void println(String text) { print(text); println(); }
    public void println(Object value) { print(value); println(); }
    public void println(boolean value) { print(value); println(); }
    public void println(char value) { print(value); println(); }
    public void println(int value) { print(value); println(); }
    public void println(long value) { print(value); println(); }
    public void println(float value) { print(value); println(); }
    public void println(double value) { print(value); println(); }

    public PrintWriter printf(String format, Object... arguments) { return format(format, arguments); }

    public PrintWriter format(String format, Object... arguments) {
        write(String.format(format, arguments));
        if (flushes) flush();
        return this;
    }
}
