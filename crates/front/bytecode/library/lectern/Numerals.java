package lectern;

/** Numbers to text and back. The decimal arithmetic is that of the library of all languages. */
public final class Numerals {
    private static final int ROOM = 32;
    private static final byte[] TEXT = new byte[ROOM];
    private static final long TOO_LARGE = -1, HUGE_EXPONENT = 1L << 40;

    public static String decimal(long value) {
        return Utf8.trusted(TEXT, Native.decimal_format(value, TEXT, ROOM), ROOM);
    }

    public static String floating(long bits, int exponentBits, int fractionBits) {
        long whole = largeInteger(bits, exponentBits, fractionBits);
        if (whole == 0) return Utf8.trusted(TEXT, 0, Native.float_format(bits, exponentBits, fractionBits, TEXT));
        TEXT[0] = '-';
        return Utf8.trusted(TEXT, 0, Native.float_put_digits(whole, 0, TEXT, bits < 0 ? 1 : 0));
    }

    /**
     * Up to version 18, Java prints an integer that a `long` holds with all the digits that are worth
     * more than a quarter of its last bit, though fewer would identify it. This gives those digits
     * and then zeros, or 0 for any other number.
     */
    static long largeInteger(long bits, int exponentBits, int fractionBits) {
        int highest = (1 << exponentBits) - 1;
        int twos = (int) (bits >> fractionBits & highest) - (highest >> 1) - fractionBits;
        if (twos < 1 || twos + fractionBits > 62) return 0;
        long value = (bits & (1L << fractionBits) - 1 | 1L << fractionBits) << twos, unit = 1;
        while (10 * unit <= 1L << twos >> 2) unit *= 10;
        return (value + unit / 2) / unit * unit;
    }

    public static String unsigned(long value, int radix) {
        char[] digits = new char[64];
        int start = digits.length;
        do {
            digits[--start] = Character.forDigit((int) Long.remainderUnsigned(value, radix), radix);
            value = Long.divideUnsigned(value, radix);
        } while (value != 0);
        return new String(start, digits.length - start, digits);
    }

    /** An integer from `least` to its complement. */
    public static long parse(String text, int radix, long least) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) {
            throw new NumberFormatException(Runtime.with("radix ", radix).concat(
                radix < 2 ? " less than Character.MIN_RADIX" : " greater than Character.MAX_RADIX"));
        }
        char sign = text.length > 1 ? text.chars[text.start] : 0;
        // The least value has no opposite, so the work is done on the negative side.
        long limit = sign == '-' ? least : least + 1, value = 0;
        boolean isValid = text.length > 0;
        for (int i = sign == '-' || sign == '+' ? 1 : 0; isValid && i < text.length; i++) {
            int digit = Character.digit(text.chars[text.start + i], radix);
            isValid = digit >= 0 && value >= limit / radix && value * radix >= limit + digit;
            value = value * radix - digit;
        }
        if (!isValid) throw refusal(text, radix);
        return sign == '-' ? value : -value;
    }

    /** A `byte` or a `short`. */
    public static int parseNarrow(String text, int radix, int least) {
        int value = Integer.parseInt(text, radix);
        if (value >= least && value <= ~least) return value;
        throw new NumberFormatException("Value out of range. Value:\"" + text + "\" Radix:" + radix);
    }

    private static NumberFormatException refusal(String text, int radix) {
        String message = "For input string: \"".concat(text).concat("\"");
        return new NumberFormatException(
            radix == 10 ? message : Runtime.with(message.concat(" under radix "), radix));
    }

    /** The bits of the IEEE 754 number with these widths of fields, as `Double.valueOf` reads it. */
    public static long parseFloating(String whole, int exponentBits, int fractionBits) {
        String text = whole.trim();
        if (text.isEmpty()) throw new NumberFormatException("empty String");
        long sign = text.startsWith("-") ? 1L << exponentBits + fractionBits : 0;
        String rest = sign != 0 || text.startsWith("+") ? text.substring(1) : text;
        long infinity = (1L << exponentBits) - 1 << fractionBits;
        if (rest.equals("NaN")) return infinity | 1L << fractionBits - 1;
        if (rest.equals("Infinity")) return sign | infinity;

        boolean isHex = rest.startsWith("0x") || rest.startsWith("0X"), hasPoint = false;
        int at = isHex ? 2 : 0, digits = 0;
        long significand = 0, twos = 0;
        Native.numeral_begin();
        for (; at < rest.length; at++) {
            char next = rest.charAt(at);
            int digit = next < 0x80 ? Character.digit(next, isHex ? 16 : 10) : -1;
            if (next == '.') {
                if (hasPoint && !isHex) throw new NumberFormatException("multiple points");
                if (hasPoint) break;
                hasPoint = true;
                continue;
            }
            if (digit < 0) break;
            digits++;
            if (!isHex) Native.numeral_add_digit(digit, hasPoint);
            // Of the digits that do not fit, it matters only whether all are zero.
            boolean fits = significand >> 58 == 0;
            significand = fits ? significand << 4 | digit : significand | (digit == 0 ? 0 : 1);
            twos += (fits ? 0 : 4) - (hasPoint ? 4 : 0);
        }

        long exponent = 0;
        if (at < rest.length && (rest.charAt(at) | 0x20) == (isHex ? 'p' : 'e')) {
            boolean isNegative = rest.startsWith("-", ++at);
            int start = isNegative || rest.startsWith("+", at) ? ++at : at;
            for (; at < rest.length && rest.charAt(at) >= '0' && rest.charAt(at) <= '9'; at++) {
                if (exponent < HUGE_EXPONENT) exponent = exponent * 10 + rest.charAt(at) - '0';
            }
            if (at == start) throw refusal(text, 10);
            if (isNegative) exponent = -exponent;
        } else if (isHex) {
            throw refusal(text, 10);
        }
        if (at < rest.length && "fFdD".indexOf(rest.charAt(at)) >= 0) at++;
        if (digits == 0 || at < rest.length) throw refusal(text, 10);
        long bits = isHex
            ? nearest(significand, twos + exponent, exponentBits, fractionBits)
            : Native.numeral_bits(exponent, exponentBits, fractionBits);
        return sign | (bits == TOO_LARGE ? infinity : bits);
    }

    /** The bits of the number nearest to significand * 2^twos, or `TOO_LARGE`. */
    private static long nearest(long significand, long twos, int exponentBits, int fractionBits) {
        int highest = (1 << exponentBits) - 1, leastTwos = 1 - (highest >> 1) - fractionBits;
        int shift = 62 - Native.bits_length(significand);
        long dropped = Math.max(61 - fractionBits, leastTwos - (twos - shift));
        if (significand == 0 || dropped > 62) return 0;
        long scaled = significand << shift, field = twos - shift + dropped - leastTwos;
        long rounded = scaled + (1L << dropped - 1) - 1 + (scaled >> dropped & 1) >> dropped;
        return field + (rounded >> fractionBits) >= highest ? TOO_LARGE : (field << fractionBits) + rounded;
    }
}
