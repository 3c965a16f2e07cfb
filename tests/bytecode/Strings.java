import java.nio.charset.*;
import java.util.*;

public class Strings extends Check {
    static final String MIXED = "a\u00e9\u4e2d\ud83d\ude00z\0";

    static String hex(byte[] bytes) {
        String text = "";
        for (byte each : bytes) text += Integer.toHexString(each & 0xff) + " ";
        return text;
    }

    public static void main(String[] arguments) throws Exception {
        for (String argument : arguments) show(argument, argument.length());
        String s = "  Hello, World\t".substring(1), t = s.trim();
        show(t, s.strip(), t.length(), t.isEmpty(), s.isBlank(), t.charAt(4), t.hashCode(), t.substring(7), t.subSequence(1, 3), t.repeat(2));
        show(t.indexOf('o'), t.indexOf('o', 5), t.indexOf("ld"), t.indexOf("", 99), t.indexOf("x"), t.lastIndexOf('o'), t.lastIndexOf('o', -3),
            t.lastIndexOf("l"), t.lastIndexOf("l", 9), t.contains("o, "), t.startsWith("He"), t.startsWith("l", 2), t.endsWith("Hello, World!"));
        show(t.equals(s), t.equals(null), t.equalsIgnoreCase("hello, world"), t.compareTo("Help"), t.compareTo("Hell"), t.compareToIgnoreCase("HELP"),
            t.contentEquals(new StringBuilder(t)), t.replace('l', 'L'), t.replace("l", "[]"), t.replace("", "-"), "aaa".replace("aa", "b"));
        show(t.toUpperCase(), t.toLowerCase(), "stra\u00dfe \u00e9\u03c9".toUpperCase(), "\u039f\u0394\u039f\u03a3 \u00c9".toLowerCase());
        show("Hello, World" == t, "Hello, World" == t.intern(), t.concat("") == t, t.substring(0) == t, t.replace('x', 'y') == t, new String(t) == t);
        for (int i = 0; i < 200; i++) if (("n" + i).intern() != ("n" + i).intern()) show("not interned", i);
        char[] chars = t.toCharArray();
        t.getChars(7, 9, chars, 0);
        show(new String(chars), new String(chars, 1, 3), String.valueOf(chars), String.valueOf(chars, 2, 2), String.copyValueOf(chars), new String().length());
        show(String.valueOf('c'), String.valueOf(true), String.valueOf(1), String.valueOf(2L), String.valueOf(3f), String.valueOf(4.0), String.join("/", "a", null, "c"));
        byte b = -1; short h = 2; char c = 'c'; Object none = null;
        show("" + b + h + c + 3 + b * 4L + h * .5f + h * .25 + (h > 0) + none + (String) none + "\1" + c + "\2");

        show(MIXED, MIXED.length(), MIXED.hashCode(), MIXED.codePointAt(3), MIXED.indexOf(0x1f600), MIXED.substring(0, 4), MIXED.substring(4));
        show(hex(MIXED.getBytes()), hex(MIXED.substring(0, 4).getBytes("utf-8")), hex(MIXED.getBytes(StandardCharsets.ISO_8859_1)), hex(MIXED.getBytes(StandardCharsets.US_ASCII)));
        byte[] bad = {'a', (byte) 0xc3, 'b', (byte) 0xe4, (byte) 0xb8, (byte) 0xff, (byte) 0xc0, (byte) 0x80, (byte) 0xed, (byte) 0xa0, (byte) 0x80,
            (byte) 0xe0, (byte) 0x80, (byte) 0xf4, (byte) 0x90, (byte) 0xf0, (byte) 0x9f, (byte) 0x98};
        show(new String(bad), new String(bad, 1, 2), new String(MIXED.getBytes(), "UTF-8"), new String(bad, 0, 3, StandardCharsets.US_ASCII),
            new String(bad, StandardCharsets.ISO_8859_1).hashCode(), Charset.forName("UTF-8"), Charset.defaultCharset().name());
        for (char unit : MIXED.toCharArray()) System.out.print(unit);
        System.out.println();

        StringBuilder text = new StringBuilder("ab").append('c').append(1).append(2L).append(3f).append(4.0).append(false).append(none);
        String before = text.append(chars, 0, 2).append(new char[] {'!'}).append((CharSequence) "xyz", 1, 2).appendCodePoint(0x1f600).toString();
        text.setCharAt(0, 'A');
        text.insert(1, "-").insert(0, 'q').insert(0, 5).insert(0, 6L).insert(0, none).replace(2, 4, "###").delete(6, 8).deleteCharAt(0);
        show(before, text.toString(), text.length(), text.charAt(1), text.indexOf("#"), text.indexOf("#", 2), text.lastIndexOf("#"), text.substring(20),
            text.substring(1, 3), text.subSequence(0, 2), text.isEmpty(), text.compareTo(new StringBuilder(4)), new String(text), text.reverse());
        before = text.toString();
        text.setLength(3);
        text.ensureCapacity(99);
        text.append(text).append(new StringBuilder((CharSequence) "r")).setLength(9);
        StringBuffer buffer = new StringBuffer("b").append("s").append('c').append(none).append(true).append(1).append(2L).append(3f).append(4.0);
        show(before, text.append(buffer.reverse()), new String(buffer), new StringBuffer().compareTo(new StringBuffer(3)));

        for (char unit : "aZ5_ \n\u001c\u00a0\u00e9\u00c9\u4e2d\u0663\u2003\uff21".toCharArray()) {
            show((int) unit, Character.isLetter(unit), Character.isDigit(unit), Character.isLetterOrDigit(unit), Character.isWhitespace(unit),
                Character.isUpperCase(unit), Character.isLowerCase(unit), (int) Character.toUpperCase(unit), (int) Character.toLowerCase(unit), Character.digit(unit, 16));
        }
        Character boxed = 'x';
        show(boxed, boxed.charValue(), boxed.hashCode(), boxed.equals('x'), boxed.compareTo('a'), Character.compare('a', 'b'), Character.hashCode('a'),
            Character.toString('y'), Character.toString(0x1f600), Character.charCount(0x1f600), Character.forDigit(11, 16));

        Object[] values = {42, -1234567L, 2.5, -0.004999, 999999.95, 1e-7f, Double.NaN, Double.NEGATIVE_INFINITY, 0.0, null};
        for (String format : new String[] {"%f", "%.0f", "%#.0f", "%.2f", "%,.1f", "%010.3f", "%(+9.2f", "%e", "%.0E", "%12.2e", "%g", "%.3g"}) {
            for (int i = 2; i < values.length; i++) System.out.printf(format + "|", values[i]);
            System.out.format("%n");
        }
        show(String.format("%d|%5d|%-5d|%05d|%+d|% d|%,d|%(d|%x|%#X|%#o|%08x", 1, 2, 3, -4, 5, 6, values[1], -8, (byte) -1, 255, 8, -2L));
        show("%s|%5s|%-5S|%.2s|%c|%c|%b|%B|%h|%%|%2$s|%<s|%d".formatted(none, "ab", "cd", "efg", 'h', 105, none, "x", "hash", none));
        show(Objects.equals(null, null), Objects.hashCode(t), Objects.toString(none), Objects.hash(1, "a", null), Objects.requireNonNull(t));
        new Strings().attemptAll(27);
    }

    Object attempt(int which) {
        String s = "abc", none = null;
        StringBuilder text = new StringBuilder(s);
        switch (which) {
            case 0: return s.charAt(3);
            case 1: return s.substring(-1);
            case 2: return s.substring(2, 1);
            case 3: return s.codePointAt(-1);
            case 4: return s.concat(none);
            case 5: return none.length();
            case 6: return s.repeat(-1);
            case 7: return new String(new char[2], 1, 2);
            case 8: return new String(new byte[2], -1, 2);
            case 9: s.getChars(0, 3, new char[4], 2); return s;
            case 10: return text.charAt(3);
            case 11: return text.insert(4, "x");
            case 12: return text.delete(4, 9);
            case 13: return text.deleteCharAt(-1);
            case 14: return text.substring(1, 4);
            case 15: text.setLength(-1); return text;
            case 16: return text.append(s, 2, 9);
            case 17: return new StringBuilder(-1);
            case 18: return String.format("%d", s);
            case 19: return String.format("%s %5s", s);
            case 20: return String.format("%y", s);
            case 21: return String.format("50%");
            case 22: return String.format("%-d", 1);
            case 23: return String.format("%.2d", 1);
            case 24: return String.format("%05s", s);
            case 25: return Objects.requireNonNull(none, "why");
            default: return s.compareTo(none);
        }
    }
}
