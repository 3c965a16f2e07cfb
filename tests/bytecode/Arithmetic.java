public class Arithmetic extends Check {
    static int[] ints = {0, 1, -1, 7, -130, 33, 70000, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static long[] longs = {0, 1, -1, 65, -9000000000L, Long.MAX_VALUE, Long.MIN_VALUE};
    static double[] doubles = {0.0, -0.0, 0.5, -0.5, 1.5, -2.5, 0.49999999999999994, 1e-3, 7.25, 4194304.5,
        1e300, Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static long sum;

    static void add(long... values) { for (long value : values) sum = sum * 1000003 + value; }
    static void add(double... values) { for (double value : values) add(new long[] {Double.doubleToLongBits(value)}); }
    static void add(boolean... values) { for (boolean value : values) add(new long[] {value ? 1 : 0}); }

    public static void main(String[] arguments) {
        for (int a : ints) {
            for (int b : ints) {
                add(a + b, a - b, a * b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, Math.min(a, b), Math.max(a, b));
                add(a < b, a <= b, a == b, a != b, a > b, a >= b);
                add(Integer.compare(a, b), Integer.compareUnsigned(a, b), Integer.rotateLeft(a, b), Integer.rotateRight(a, b));
                add(Integer.sum(a, b), Integer.min(a, b), Integer.max(a, b));
                if (b == 0) continue;
                add(a / b, a % b, Math.floorDiv(a, b), Math.floorMod(a, b), Integer.divideUnsigned(a, b), Integer.remainderUnsigned(a, b));
                add(Math.floorDiv(a * 3L, b), Math.floorMod(a * 3L, b));
            }
            add(a < 0, a <= 0, a == 0, a != 0, a > 0, a >= 0);
            show(sum, -a, (byte) a, (short) a, (int) (char) a, (long) a, (double) a, Float.floatToIntBits(a), Math.abs(a));
            show(Integer.signum(a), Integer.bitCount(a), Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a),
                Integer.highestOneBit(a), Integer.lowestOneBit(a), Integer.toUnsignedLong(a), Integer.hashCode(a));
        }
        for (long a : longs) {
            for (long b : longs) {
                add(a + b, a - b, a * b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, Math.min(a, b), Math.max(a, b));
                add(a < b, a <= b, a == b, a != b, a > b, a >= b);
                add(Long.compare(a, b), Long.compareUnsigned(a, b), Long.rotateLeft(a, (int) b), Long.rotateRight(a, (int) b));
                add(Long.sum(a, b), Long.min(a, b), Long.max(a, b));
                if (b != 0) add(a / b, a % b, Math.floorDiv(a, b), Math.floorMod(a, b), Long.divideUnsigned(a, b), Long.remainderUnsigned(a, b));
            }
            add((float) a, (double) a);
            show(sum, -a, (int) a, Math.abs(a), Long.signum(a), Long.bitCount(a), Long.numberOfLeadingZeros(a),
                Long.numberOfTrailingZeros(a), Long.hashCode(a));
        }
        for (double a : doubles) {
            float f = (float) a;
            for (double b : doubles) {
                float g = (float) b;
                add(a + b, a - b, a * b, a / b, a % b, f + g, f - g, f * g, f / g, f % g);
                add(Math.min(a, b), Math.max(a, b), Math.min(f, g), Math.max(f, g), Double.sum(a, b), Double.min(a, b), Double.max(a, b));
                add(a < b, a <= b, a == b, a != b, a > b, a >= b, !(a < b), !(a >= b), f < g, f <= g, f == g, f > g, f >= g, !(f > g));
                add(Double.compare(a, b), Float.compare(f, g));
                if (b == b) add(Math.copySign(a, b));
            }
            show(sum, -a, -f, (int) a, (long) a, (int) f, (long) f, Math.abs(a), Math.abs(f), Math.signum(a), Math.signum(f));
            show(Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a), Math.round(f), Math.sqrt(a), Double.hashCode(a), Float.hashCode(f));
            show(Double.isNaN(a), Double.isInfinite(a), Double.isFinite(a), Float.isNaN(f), Float.isInfinite(f), Float.isFinite(f));
        }
        show((float) Math.sin(1), (float) Math.cos(1), (float) Math.tan(1), (float) Math.exp(1), (float) Math.log(2), (float) Math.atan(2));
        show((float) StrictMath.atan2(1, -2), Math.pow(2, 10), Math.pow(-1, doubles[13]), Math.toRadians(180), Math.toDegrees(1));
        show(Double.longBitsToDouble(1L << 62), Float.intBitsToFloat(1 << 30), Float.floatToRawIntBits(1), Double.doubleToRawLongBits(1));
        new Arithmetic().attemptAll(17);
    }

    Object attempt(int which) {
        int zero = ints[0], most = ints[7];
        switch (which) {
            case 0: return 1 / zero;
            case 1: return 1L % zero;
            case 2: return Math.addExact(most, 1);
            case 3: return Math.subtractExact(-most, 2);
            case 4: return Math.multiplyExact(most, 2);
            case 5: return Math.negateExact(most + 1);
            case 6: return Math.addExact(longs[5], 1L);
            case 7: return Math.subtractExact(longs[6], 1L);
            case 8: return Math.multiplyExact(longs[5], 2L);
            case 9: return Math.multiplyExact(longs[5], 2);
            case 10: return Math.negateExact(longs[6]);
            case 11: return Math.toIntExact(longs[4]);
            case 12: return Math.addExact(most, -1) + Math.multiplyExact(3L, 4L) + Math.toIntExact(5);
            case 13: return Math.floorMod(1, zero);
            case 14: return Long.divideUnsigned(1, zero);
            case 15: return switch (most) { case 1, 1000, -1000000 -> "sparse"; default -> "other"; };
            default: return switch ("k" + which) { case "k16" -> "by name"; case "Aa", "BB" -> "alike"; default -> "none"; };
        }
    }
}
