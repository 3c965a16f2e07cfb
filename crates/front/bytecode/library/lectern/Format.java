package lectern;

import java.util.*;

/** One specifier of `printf`: `%[index$][flags][width][.precision]conversion`. */
public final class Format {
    private static final int ABSENT = -1;

    private final String format;
    private int at, index, width, precision = ABSENT;
    private String flags;
    private char conversion;

    /** Java reads the whole format before it writes, and then writes a piece at a time. */
    public static void apply(String format, Object[] arguments, StringBuilder out) {
        for (int at = format.indexOf('%'); at >= 0;) at = format.indexOf('%', new Format(format, at).at);
        int at = 0, next = 0, last = ABSENT;
        for (int mark; (mark = format.indexOf('%', at)) >= 0;) {
            Format specifier = new Format(format, mark);
            out.append(format, at, mark);
            at = specifier.at;
            if (specifier.conversion == 'n' || specifier.conversion == '%') {
                out.append(specifier.padded(specifier.conversion == 'n' ? "\n" : "%"));
                continue;
            }
            if (!specifier.has('<')) last = specifier.index > 0 ? specifier.index - 1 : next++;
            if (last < 0 || arguments != null && last >= arguments.length) {
                throw new MissingFormatArgumentException(format.substring(mark, at));
            }
            String text = specifier.convert(arguments == null ? null : arguments[last]);
            out.append(specifier.padded(specifier.conversion < 'a' ? text.toUpperCase() : text));
        }
        out.append(format, at, format.length());
    }

    private Format(String format, int start) {
        this.format = format;
        at = start + 1;
        index = number();
        if (index < 0 || !take('$')) {
            index = ABSENT;
            at = start + 1;
        }
        int flagsStart = at;
        while (at < format.length() && "-#+ 0,(<".indexOf(format.charAt(at)) >= 0) at++;
        flags = format.substring(flagsStart, at);
        width = number();
        boolean isWhole = !take('.') || (precision = number()) >= 0;
        conversion = isWhole && at < format.length() ? format.charAt(at++) : 0;
        if ("bBhHsScCdoxXeEfgG%n".indexOf(conversion) < 0) {
            boolean isLetter = (conversion | 0x20) >= 'a' && (conversion | 0x20) <= 'z';
            char shown = isLetter ? conversion : format.charAt(Math.min(start + 1, format.length() - 1));
            throw new UnknownFormatConversionException(String.valueOf(shown));
        }
        if (width < 0 && (has('-') || has('0'))) {
            throw new MissingFormatWidthException(format.substring(start, at));
        }
        if (precision >= 0 && "cCdoxX%n".indexOf(conversion) >= 0) {
            throw new IllegalFormatPrecisionException(precision);
        }
        String allowed = "bBhHsScC%n".indexOf(conversion) >= 0 ? "-<"
            : "oxX".indexOf(conversion) >= 0 ? "-<#0" : conversion == 'd' ? "-<+ 0,(" : "-<#+ 0,(";
        for (int i = 0; i < flags.length(); i++) {
            if (allowed.indexOf(flags.charAt(i)) >= 0) continue;
            throw new FormatFlagsConversionMismatchException(flags.substring(i, i + 1), kind());
        }
    }

    private char kind() {
        return (char) (conversion | 0x20);
    }

    private boolean take(char wanted) {
        boolean isThere = at < format.length() && format.charAt(at) == wanted;
        if (isThere) at++;
        return isThere;
    }

    private int number() {
        int first = at;
        while (at < format.length() && format.charAt(at) >= '0' && format.charAt(at) <= '9') at++;
        return at == first ? ABSENT : Integer.parseInt(format.substring(first, at));
    }

    private boolean has(char flag) {
        return flags.indexOf(flag) >= 0;
    }

    private String padded(String text) {
        String blanks = " ".repeat(Math.max(0, width - text.length()));
        return has('-') ? text.concat(blanks) : blanks.concat(text);
    }

    private String convert(Object value) {
        char kind = kind();
        if (value == null || kind == 'b' || kind == 'h' || kind == 's') {
            String text = kind == 'b' && !(value instanceof Boolean) ? String.valueOf(value != null)
                : kind == 'h' && value != null ? Integer.toHexString(value.hashCode())
                : String.valueOf(String.valueOf(value));
            return precision >= 0 && precision < text.length() ? text.substring(0, precision) : text;
        }
        int bits = value instanceof Long ? 64 : value instanceof Integer ? 32
            : value instanceof Short ? 16 : value instanceof Byte ? 8 : 0;
        if (kind == 'c' && value instanceof Character) return value.toString();
        if (kind == 'c' && bits > 0 && bits < 64) return Character.toString(((Number) value).intValue());
        if ("dox".indexOf(kind) >= 0 && bits > 0) return integer(((Number) value).longValue(), bits);
        if ("efg".indexOf(kind) >= 0 && (value instanceof Double || value instanceof Float)) {
            return floating(((Number) value).doubleValue());
        }
        throw new IllegalFormatConversionException(kind, value.getClass());
    }

    private String integer(long value, int bits) {
        if (conversion == 'd') return signed(value < 0, grouped(Numerals.unsigned(Math.abs(value), 10)));
        String digits = Numerals.unsigned(value & -1L >>> 64 - bits, conversion == 'o' ? 8 : 16);
        return filled(!has('#') ? "" : conversion == 'o' ? "0" : "0x", digits, "");
    }

    private String signed(boolean isNegative, String digits) {
        if (isNegative) return has('(') ? filled("(", digits, ")") : filled("-", digits, "");
        return filled(has('+') ? "+" : has(' ') ? " " : "", digits, "");
    }

    private String filled(String before, String digits, String after) {
        int zeros = width - before.length() - digits.length() - after.length();
        boolean fills = has('0') && zeros > 0 && !digits.equals("Infinity");
        return before + "0".repeat(fills ? zeros : 0) + digits + after;
    }

    private String grouped(String digits) {
        StringBuilder text = new StringBuilder(digits);
        for (int at = digits.length() - 3; at > 0 && has(','); at -= 3) text.insert(at, ',');
        return text.toString();
    }

    /** Java rounds the shortest decimal digits, half up, rather than the binary value. */
    private String floating(double value) {
        boolean isNegative = Native.f64_to_bits(value) < 0;
        if (value != value) return "NaN";
        if (Double.isInfinite(value)) return signed(isNegative, "Infinity");
        long whole = Numerals.largeInteger(Native.f64_to_bits(value), 11, 52);
        boolean isWhole = whole != 0 || value == 0;
        String digits = Numerals.decimal(isWhole ? whole : Native.f64_shortest_digits(value));
        int point = digits.length() + (isWhole ? 0 : Native.f64_shortest_power());
        int places = precision < 0 ? 6 : kind() == 'g' ? Math.max(precision, 1) : precision;
        int kept = kind() == 'f' ? point + places : kind() == 'e' ? places + 1 : places;
        if (kept < digits.length()) {
            long rounded = kept > 0 ? Long.parseLong(digits.substring(0, kept)) : 0;
            digits = Numerals.decimal(kept >= 0 && digits.charAt(kept) >= '5' ? rounded + 1 : rounded);
            point += digits.length() - kept;
        }
        if (kind() == 'f') return signed(isNegative, plain(digits, point, places));
        if (kind() == 'g' && point > -4 && point <= kept) {
            return signed(isNegative, plain(digits, point, kept - point));
        }
        String exponent = (point > 0 ? "e+" : "e-") + (Math.abs(point - 1) < 10 ? "0" : "");
        return signed(isNegative, plain(digits, 1, kept - 1) + exponent + Math.abs(point - 1));
    }

    /** `point` digits stand before the point, and `places` are written after it. */
    private String plain(String digits, int point, int places) {
        int whole = Math.max(point, 1);
        String all = "0".repeat(whole - point) + digits + "0".repeat(whole + places);
        String mark = places > 0 || has('#') ? "." : "";
        return grouped(all.substring(0, whole)) + mark + all.substring(whole, whole + places);
    }
}
