package java.io;

import lectern.*;

public interface Serializable {}

public interface Closeable extends AutoCloseable { void close() throws IOException; }

public interface Flushable { void flush() throws IOException; }

public final class FileDescriptor {
    public static final FileDescriptor in = new FileDescriptor(0);
    public static final FileDescriptor out = new FileDescriptor(1), err = new FileDescriptor(2);

    final int number;

    private FileDescriptor(int number) { this.number = number; }
}

public abstract class OutputStream implements Closeable, Flushable {
    public abstract void write(int value) throws IOException;
    public void write(byte[] bytes) throws IOException { write(bytes, 0, bytes.length); }
    public void flush() throws IOException {}
    public void close() throws IOException {}

    public void write(byte[] bytes, int start, int count) throws IOException {
        checkRange(start, count, bytes.length);
        for (int i = 0; i < count; i++) write(bytes[start + i]);
    }

    static void checkRange(int start, int count, int length) {
        if ((start | count) < 0 || count > length - start) throw new IndexOutOfBoundsException();
    }
}

/** Standard output or standard error. The host has the buffer, and flushes it when it must. */
public class FileOutputStream extends OutputStream {
    private final int stream;

    public FileOutputStream(FileDescriptor file) { this(file.number); }

    /** The library's own. */
    public FileOutputStream(int stream) { this.stream = stream == 2 ? 2 : 1; }

    public void write(int value) { Native.host_write_byte(stream, value & 0xff); }

    public void write(byte[] bytes, int start, int count) {
        checkRange(start, count, bytes.length);
        Native.host_write(stream, bytes, start, count);
    }

    public java.nio.channels.FileChannel getChannel() { return new java.nio.channels.FileChannel(); }
}

public class ByteArrayOutputStream extends OutputStream {
    protected byte[] buf = new byte[32];
    protected int count;

    public void write(int value) {
        if (count == buf.length) buf = java.util.Arrays.copyOf(buf, 2 * count);
        buf[count++] = (byte) value;
    }

    public int size() { return count; }
    public void reset() { count = 0; }
    public byte[] toByteArray() { return java.util.Arrays.copyOf(buf, count); }
    public String toString() { return new String(buf, 0, count); }
}

public class FilterOutputStream extends OutputStream {
    protected OutputStream out;

    public FilterOutputStream(OutputStream out) { this.out = out; }

    public void write(int value) throws IOException { out.write(value); }
    public void flush() throws IOException { out.flush(); }

    public void close() throws IOException {
        flush();
        out.close();
    }
}

/** As in Java, what is still here when the program ends is lost. */
public class BufferedOutputStream extends FilterOutputStream {
    private final byte[] buffer;
    private int length;

    public BufferedOutputStream(OutputStream out) { this(out, 8192); }

    public BufferedOutputStream(OutputStream out, int size) {
        super(out);
        buffer = new byte[checkSize(size)];
    }

    static int checkSize(int size) {
        if (size <= 0) throw new IllegalArgumentException("Buffer size <= 0");
        return size;
    }

    private void empty() throws IOException {
        if (length > 0) out.write(buffer, 0, length);
        length = 0;
    }

    public void write(int value) throws IOException {
        if (length == buffer.length) empty();
        buffer[length++] = (byte) value;
    }

    public void write(byte[] bytes, int start, int count) throws IOException {
        if (count >= buffer.length || count > buffer.length - length) empty();
        if (count >= buffer.length) {
            out.write(bytes, start, count);
        } else {
            System.arraycopy(bytes, start, buffer, length, count);
            length += count;
        }
    }

    public void flush() throws IOException {
        empty();
        out.flush();
    }
}

/** Once it is closed, `out` is null and writing does nothing. */
public class PrintStream extends FilterOutputStream {
    private final Utf8 encoder;
    private boolean flushes, hasFailed;

    /** The library's own, for standard output or error. */
    public PrintStream(int stream) {
        super(new FileOutputStream(stream));
        Utf8.ToHost toHost = new Utf8.ToHost();
        toHost.stream = stream;
        encoder = toHost;
    }

    public PrintStream(OutputStream out) { this(out, false); }

    public PrintStream(OutputStream out, boolean flushes) {
        super(out);
        this.flushes = flushes;
        encoder = new Utf8();
    }

    public PrintStream(OutputStream out, boolean flushes, String charset) throws UnsupportedEncodingException {
        this(out, flushes);
    }

    private boolean isOpen() {
        hasFailed |= out == null;
        return out != null;
    }

    public void write(int value) {
        try {
            if (isOpen()) out.write(value);
        } catch (IOException failure) {
            hasFailed = true;
        }
        if (flushes && value == '\n') flush();
    }

    public void write(byte[] bytes, int start, int count) {
        try {
            if (isOpen()) out.write(bytes, start, count);
            if (flushes && out != null) out.flush();
        } catch (IOException failure) {
            hasFailed = true;
        }
    }

    public void flush() {
        try {
            if (isOpen()) out.flush();
        } catch (IOException failure) {
            hasFailed = true;
        }
    }

    public void close() {
        try {
            if (out != null) out.close();
        } catch (IOException failure) {
            hasFailed = true;
        }
        out = null;
    }

    public boolean checkError() {
        if (out != null) flush();
        return hasFailed;
    }

    private void text(String text) {
        try {
            if (out == null) hasFailed = true;
            else encoder.write(text == null ? "null" : text, this);
        } catch (IOException failure) {
            hasFailed = true;
        }
    }

    public void print(String text) { text(text); }
    public void print(Object value) { text(String.valueOf(value)); }
    public void print(boolean value) { text(String.valueOf(value)); }
    public void print(char value) { text(String.valueOf(value)); }
    public void print(int value) { text(Numerals.decimal(value)); }
    public void print(long value) { text(Numerals.decimal(value)); }
    public void print(float value) { text(String.valueOf(value)); }
    public void print(double value) { text(String.valueOf(value)); }
    public void print(char[] chars) { text(String.valueOf(chars)); }

    public void println() { text("\n"); }
    public void println(String text) { print(text); text("\n"); }
    public void println(Object value) { print(String.valueOf(value)); text("\n"); }
    public void println(boolean value) { print(value); text("\n"); }
    public void println(char value) { print(value); text("\n"); }
    public void println(int value) { print(value); text("\n"); }
    public void println(long value) { print(value); text("\n"); }
    public void println(float value) { print(value); text("\n"); }
    public void println(double value) { print(value); text("\n"); }
    public void println(char[] chars) { print(chars); text("\n"); }

    public PrintStream append(char unit) { print(unit); return this; }
    public PrintStream append(CharSequence text) { print(String.valueOf(text)); return this; }
    public PrintStream printf(String format, Object... arguments) { return format(format, arguments); }

    public PrintStream format(String format, Object... arguments) {
        StringBuilder text = new StringBuilder();
        try {
            Format.apply(format, arguments, text);
        } finally {
            print(text.toString());
        }
        return this;
    }
}
