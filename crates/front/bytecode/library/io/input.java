package java.io;

import java.nio.charset.Charset;
import java.util.Arrays;
import lectern.Native;
import lectern.Utf8;

public abstract class InputStream implements Closeable {
    public abstract int read() throws IOException;
    public int read(byte[] bytes) throws IOException { return read(bytes, 0, bytes.length); }
    public void close() throws IOException {}

    public int read(byte[] bytes, int start, int room) throws IOException {
        OutputStream.checkRange(start, room, bytes.length);
        int count = 0;
        for (int value; count < room && (value = read()) >= 0;) {
            bytes[start + count++] = (byte) value;
            if (wouldWait()) break;
        }
        return count == 0 && room > 0 ? -1 : count;
    }

    /** Whether a read of many bytes should make do with those that it has. */
    boolean wouldWait() { return false; }

    public byte[] readAllBytes() throws IOException {
        byte[] all = new byte[8192];
        int length = 0;
        for (int count; (count = read(all, length, all.length - length)) > 0;) {
            length += count;
            if (length == all.length) all = Arrays.copyOf(all, 2 * length);
        }
        return Arrays.copyOf(all, length);
    }
}

/** `System.in`. The host has the buffer. */
public final class StandardInput extends InputStream {
    private boolean isClosed, isAtLineEnd;

    public int read() throws IOException {
        if (isClosed) throw new IOException("Stream closed");
        int value = Native.host_read_byte();
        isAtLineEnd = value == '\n';
        return value;
    }

    boolean wouldWait() { return isAtLineEnd; }

    public void close() { isClosed = true; }
}

public class FilterInputStream extends InputStream {
    protected InputStream in;

    protected FilterInputStream(InputStream in) { this.in = in; }

    public int read() throws IOException { return in.read(); }
    public int read(byte[] bytes, int start, int room) throws IOException { return in.read(bytes, start, room); }
    public void close() throws IOException { in.close(); }
}

public class BufferedInputStream extends FilterInputStream {
    private final byte[] buffer;
    private int next, end;

    public BufferedInputStream(InputStream in) { this(in, 8192); }

    public BufferedInputStream(InputStream in, int size) {
        super(in);
        buffer = new byte[BufferedOutputStream.checkSize(size)];
    }

    private boolean hasMore() throws IOException {
        if (next < end) return true;
        next = 0;
        end = Writer.ifOpen(in).read(buffer, 0, buffer.length);
        return end > 0;
    }

    public int read() throws IOException { return hasMore() ? buffer[next++] & 0xff : -1; }

    public int read(byte[] bytes, int start, int room) throws IOException {
        OutputStream.checkRange(start, room, bytes.length);
        if (next >= end) return Writer.ifOpen(in).read(bytes, start, room);
        int count = Math.min(room, end - next);
        System.arraycopy(buffer, next, bytes, start, count);
        next += count;
        return count;
    }

    public void close() throws IOException {
        if (in != null) in.close();
        in = null;
        end = 0;
    }
}

public abstract class Reader implements Readable, Closeable {
    protected Reader() {}

    public abstract int read(char[] chars, int start, int room) throws IOException;
    public abstract void close() throws IOException;

    public int read(char[] chars) throws IOException { return read(chars, 0, chars.length); }

    public int read() throws IOException {
        char[] one = new char[1];
        return read(one, 0, 1) < 0 ? -1 : one[0];
    }
}

/** A reader of text that comes in pieces. */
abstract class PieceReader extends Reader {
    /** Null once the reader is closed. */
    String piece = "";
    int next;

    /** Null at the end. */
    abstract String nextPiece() throws IOException;

    final boolean hasMore() throws IOException {
        while (next == Writer.ifOpen(piece).length) {
            String following = nextPiece();
            if (following == null) return false;
            piece = following;
            next = 0;
        }
        return true;
    }

    public int read() throws IOException { return hasMore() ? piece.chars[piece.start + next++] : -1; }

    public int read(char[] chars, int start, int room) throws IOException {
        OutputStream.checkRange(start, room, chars.length);
        if (room == 0 || !hasMore()) return room == 0 ? 0 : -1;
        int count = Math.min(room, piece.length - next);
        System.arraycopy(piece.chars, piece.start + next, chars, start, count);
        next += count;
        return count;
    }

    public void close() throws IOException { piece = null; }
}

public class StringReader extends PieceReader {
    public StringReader(String text) { piece = text.toString(); }

    String nextPiece() { return null; }
}

public class InputStreamReader extends PieceReader {
    private final InputStream in;
    private final Charset charset;
    private final byte[] bytes = new byte[8192];
    /** The bytes of a character whose rest has not come yet. */
    private int kept;

    public InputStreamReader(InputStream in) { this(in, Charset.defaultCharset()); }

    public InputStreamReader(InputStream in, String charset) throws UnsupportedEncodingException {
        this(in, Charset.forName(charset));
    }

    public InputStreamReader(InputStream in, Charset charset) {
        this.in = in;
        this.charset = charset;
    }

    String nextPiece() throws IOException {
        int count = in.read(bytes, kept, bytes.length - kept), end = kept + Math.max(count, 0), whole = end;
        if (end == 0) return null;
        OutputStream.checkRange(0, end, bytes.length);
        for (int at = Math.max(end - 3, 0); at < end && count > 0; at++) {
            if (at + Utf8.following(bytes[at] & 0xff) >= end) whole = at;
        }
        String text = charset.decode(bytes, 0, whole);
        kept = end - whole;
        System.arraycopy(bytes, whole, bytes, 0, kept);
        return text;
    }

    public void close() throws IOException {
        super.close();
        in.close();
    }
}

public class BufferedReader extends PieceReader {
    private final Reader in;
    private final char[] buffer;
    /** Whether a line ended in a carriage return that was the last of its piece. */
    private boolean skipsLineFeed;

    public BufferedReader(Reader in) { this(in, 8192); }

    public BufferedReader(Reader in, int size) {
        this.in = in;
        buffer = new char[BufferedOutputStream.checkSize(size)];
    }

    String nextPiece() throws IOException {
        int count = in.read(buffer, 0, buffer.length), skipped = skipsLineFeed && buffer[0] == '\n' ? 1 : 0;
        skipsLineFeed = false;
        return count <= 0 ? null : new String(buffer, skipped, count - skipped);
    }

    public String readLine() throws IOException {
        StringBuilder earlier = null;
        while (hasMore()) {
            int start = next, end = next;
            char unit = 0;
            while (end < piece.length && (unit = piece.chars[end]) != '\n' && unit != '\r') end++;
            String part = piece.substring(start, end);
            if (end < piece.length) {
                next = unit == '\r' && piece.startsWith("\n", end + 1) ? end + 2 : end + 1;
                skipsLineFeed = unit == '\r' && end + 1 == piece.length;
                return earlier == null ? part : earlier.append(part).toString();
            }
            earlier = (earlier == null ? new StringBuilder() : earlier).append(part);
            next = end;
        }
        return earlier == null ? null : earlier.toString();
    }

    public void close() throws IOException {
        super.close();
        in.close();
    }
}
