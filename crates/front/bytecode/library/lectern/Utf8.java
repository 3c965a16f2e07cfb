package lectern;

import java.io.IOException;
import java.io.OutputStream;

/** Between UTF-16 and UTF-8. An instance writes to a stream. */
public class Utf8 {
    public static final char REPLACEMENT = '\ufffd';

    private static final int ROOM = 512, LONGEST = 5;

    private final byte[] bytes = new byte[ROOM];
    /** A high surrogate that waits for its other half, or 0. */
    private int high;

    /** A surrogate with no partner is written as `?`. */
    public final void write(String text, OutputStream out) throws IOException {
        byte[] bytes = this.bytes;
        int count = 0;
        for (int i = text.start, end = i + text.length; i < end; i++) {
            char unit = text.chars[i];
            if ((unit | high) < 0x80) bytes[count++] = (byte) unit;
            else count = put(unit, bytes, count);
            if (count > ROOM - LONGEST || i + 1 == end) {
                emit(bytes, count, out);
                count = 0;
            }
        }
    }

    void emit(byte[] bytes, int count, OutputStream out) throws IOException { out.write(bytes, 0, count); }

    /** For standard output or error. It passes the streams by, so most programs never reach them. */
    public static final class ToHost extends Utf8 {
        public int stream;

        void emit(byte[] bytes, int count, OutputStream out) { Native.host_write(stream, bytes, 0, count); }
    }

    public void finish(OutputStream out) throws IOException {
        if (high != 0) out.write('?');
        high = 0;
    }

    public static byte[] encode(String text) {
        byte[] bytes = new byte[Math.multiplyExact(text.length, 3)];
        Utf8 encoder = new Utf8();
        int count = 0;
        for (int i = 0; i < text.length; i++) count = encoder.put(text.chars[text.start + i], bytes, count);
        if (encoder.high != 0) bytes[count++] = '?';
        return java.util.Arrays.copyOf(bytes, count);
    }

    private int put(int point, byte[] bytes, int at) {
        int waiting = high, kind = point & 0xfc00;
        high = kind == 0xd800 ? point : 0;
        if (kind == 0xdc00) point = waiting == 0 ? '?' : 0x10000 + ((waiting & 0x3ff) << 10 | point & 0x3ff);
        else if (waiting != 0) bytes[at++] = '?';
        if (high != 0) return at;
        int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes[at++] = (byte) (more == 0 ? point : 0xff80 >> more | point >> 6 * more);
        while (more > 0) bytes[at++] = (byte) (0x80 | point >> 6 * --more & 0x3f);
        return at;
    }

    /** Text that lectern wrote into the program, in which each unit is encoded by itself. */
    static String trusted(byte[] bytes, int start, int end) {
        char[] chars = new char[end - start];
        int count = 0;
        for (int i = start; i < end; i++) {
            int value = bytes[i];
            if ((value & 0xc0) == 0x80) chars[count - 1] = (char) (chars[count - 1] << 6 | value & 0x3f);
            else chars[count++] = (char) (value < 0 ? value & 0x1f : value);
        }
        return new String(0, count, chars);
    }

    /** The range must lie within the array. */
    public static String decode(byte[] bytes, int start, int end) {
        char[] chars = new char[end - start];
        int count = 0;
        while (start < end) {
            int first = bytes[start++] & 0xff, point = first, more = following(first), taken = 0;
            for (; taken < more && start < end && continues(first, taken, bytes[start]); taken++) {
                point = point << 6 | bytes[start++] & 0x3f;
            }
            if (more > 0) point &= (1 << 5 * more + 6) - 1;
            if (taken < more || first >= 0x80 && more == 0 || point >> 11 == 0xd800 >> 11) {
                point = REPLACEMENT;
            }
            if (point > 0xffff) chars[count++] = (char) (0xd7c0 + (point >> 10));
            chars[count++] = (char) (point > 0xffff ? 0xdc00 | point & 0x3ff : point);
        }
        return new String(0, count, chars);
    }

    /** How many bytes follow this first one; none if it starts no sequence. */
    public static int following(int first) {
        return first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    }

    /** The second byte rules out overlong forms, and what lies beyond Unicode. */
    private static boolean continues(int first, int taken, int next) {
        int least = taken > 0 ? 0x80 : first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
        return (next & 0xff) >= least && (next & 0xff) <= (taken == 0 && first == 0xf4 ? 0x8f : 0xbf);
    }
}
