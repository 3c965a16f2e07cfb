@SuppressWarnings("removal")
public class Numbers extends Check {
    static final String[] INTEGERS = {"0", "-0", "+7", "-", "+", "", " 1", "1_0", "2147483647", "2147483648", "-2147483648",
        "-2147483649", "9223372036854775807", "-9223372036854775808", "9223372036854775808", "128", "-32769", "\u0661\uff12", null};
    static final String[] FLOATS = {"0", "-0", "1.", ".5", ".", "1e3", "1e", "1E-3f", " 2.5d\n", "1.2.3", "", "NaN", "-Infinity", "inf",
        "1e400", "4.9e-324", "2.4e-324", "3.4028236e38", "0.1", "1234567.5", "0.00099", "1e99999999999999999999", "0x1p3", "0x.8P-1f",
        "0x1.00000000000008p0", "0x1.000000000000080000001p0", "0x1p-1074", "0x1p1024", "0x10", "12ab", "9007199254740993"};

    public static void main(String[] arguments) {
        for (int value : new int[] {0, 35, -255, Integer.MIN_VALUE}) {
            long wide = value * 3000000000L;
            show(Integer.toString(value), Integer.toString(value, 36), Integer.toString(value, 99), Integer.toBinaryString(value),
                Integer.toOctalString(value), Integer.toHexString(value), Integer.toUnsignedString(value));
            show(Long.toString(wide), Long.toString(wide, 7), Long.toBinaryString(wide), Long.toOctalString(wide),
                Long.toHexString(wide), Long.toUnsignedString(wide), Long.toString(Long.MIN_VALUE + value, 16));
        }
        Number[] numbers = {(byte) -3, (short) 300, 70000, 5000000L, 1.5f, -2.75, new Integer("4"), new Long("5"), new Float("6"),
            new Double("7"), new Float(8.0), Integer.valueOf("9"), Integer.valueOf("z", 36), Long.valueOf("1"), Float.valueOf("2"), Double.valueOf("3")};
        for (Number n : numbers) {
            show(n, n.getClass(), n.byteValue(), n.shortValue(), n.intValue(), n.longValue(), n.floatValue(), n.doubleValue(),
                n.hashCode(), n.equals(n), n.equals(numbers[2]), ((Comparable<Object>) n).compareTo(n));
        }
        show(Integer.valueOf(127) == Integer.valueOf(127), Integer.valueOf(128) == Integer.valueOf(128), Long.valueOf(-128) == Long.valueOf(-128),
            Short.valueOf((short) 1) == Short.valueOf((short) 1), Byte.valueOf((byte) -1) == Byte.valueOf((byte) -1),
            Character.valueOf('a') == Character.valueOf('a'), Character.valueOf('\u00e9') == Character.valueOf('\u00e9'));
        Double nan = Double.NaN;
        Float zero = 0f;
        show(nan.equals(nan), nan.isNaN(), nan.isInfinite(), zero.equals(-0f), zero.isNaN(), zero.isInfinite());
        show(Double.toString(1e7), Float.toString(1e-4f), Short.toString((short) 2), Byte.toString((byte) 3), Byte.toUnsignedInt((byte) -1));
        show(9999999.0, 0.001, 100.0, 1.0E-10, 123456.789, Double.MAX_VALUE, Float.MIN_VALUE, 0.1f + 0.2f, 0.1 + 0.2);
        for (long n = 19; n < 1L << 58; n *= 19) show((float) n, (float) -n, n * 31.0, String.format("%.1f", n * 31.0));
        Boolean yes = new Boolean("TRUE");
        show(yes, yes == Boolean.TRUE, yes.equals(true), yes.hashCode(), yes.compareTo(false), yes.booleanValue(), Boolean.valueOf("no"),
            Boolean.parseBoolean(null), Boolean.toString(false), Boolean.compare(false, true), Boolean.hashCode(false));
        new Numbers().attemptAll(4 * INTEGERS.length + 2 * FLOATS.length + 4);
    }

    Object attempt(int which) {
        if (which < 4 * INTEGERS.length) {
            String text = INTEGERS[which / 4];
            switch (which % 4) {
                case 0: return Integer.parseInt(text);
                case 1: return Long.parseLong(text);
                case 2: return Short.parseShort(text);
                default: return Byte.parseByte(text);
            }
        }
        which -= 4 * INTEGERS.length;
        if (which >= 2 * FLOATS.length) return Long.parseLong("-fg", new int[] {1, 16, 17, 37}[which % 4]);
        if (which % 2 == 0) return Double.doubleToLongBits(Double.parseDouble(FLOATS[which / 2]));
        return Float.floatToIntBits(Float.parseFloat(FLOATS[which / 2]));
    }
}
