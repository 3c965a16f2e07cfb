package java.lang;

import lectern.Native;

public class Math {
    public static final double PI = 3.141592653589793, E = 2.718281828459045;

    /** From here on, every `double` is an integer. */
    private static final double WHOLE = 0x1p52;

    public static int abs(int a) { return a < 0 ? -a : a; }
    public static long abs(long a) { return a < 0 ? -a : a; }
    public static float abs(float a) { return Native.abs(a); }
    public static double abs(double a) { return Native.abs(a); }

    public static int min(int a, int b) { return a < b ? a : b; }
    public static long min(long a, long b) { return a < b ? a : b; }
    public static float min(float a, float b) { return (float) min((double) a, b); }
    public static double min(double a, double b) { return a < b || a != a || a == b && isNegative(a) ? a : b; }
    public static int max(int a, int b) { return a > b ? a : b; }
    public static long max(long a, long b) { return a > b ? a : b; }
    public static float max(float a, float b) { return (float) max((double) a, b); }
    public static double max(double a, double b) { return a > b || a != a || a == b && isNegative(b) ? a : b; }

    private static boolean isNegative(double a) { return Native.f64_to_bits(a) < 0; }

    public static double copySign(double size, double sign) { return isNegative(sign) ? -abs(size) : abs(size); }
    public static double signum(double a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static float signum(float a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static double rint(double a) { return abs(a) < WHOLE ? copySign(abs(a) + WHOLE - WHOLE, a) : a; }
    public static double floor(double a) { return rint(a) > a ? rint(a) - 1 : rint(a); }
    public static double ceil(double a) { return -floor(-a); }
    public static long round(double a) { return (long) (a - floor(a) >= 0.5 ? floor(a) + 1 : floor(a)); }
    public static int round(float a) { return (int) (double) round((double) a); }

    public static int floorMod(int a, int b) throws ArithmeticException { return a - floorDiv(a, b) * b; }
    public static int floorMod(long a, int b) throws ArithmeticException { return (int) floorMod(a, (long) b); }
    public static long floorMod(long a, long b) throws ArithmeticException { return a - floorDiv(a, b) * b; }
    public static int floorDiv(int a, int b) throws ArithmeticException { return (a ^ b) < 0 && a % b != 0 ? a / b - 1 : a / b; }
    public static long floorDiv(long a, int b) throws ArithmeticException { return floorDiv(a, (long) b); }
    public static long floorDiv(long a, long b) throws ArithmeticException { return (a ^ b) < 0 && a % b != 0 ? a / b - 1 : a / b; }

    public static int addExact(int a, int b) throws ArithmeticException { return Native.checkedAdd(a, b); }
    public static long addExact(long a, long b) throws ArithmeticException { return Native.checkedAdd(a, b); }
    public static int subtractExact(int a, int b) throws ArithmeticException { return Native.checkedSub(a, b); }
    public static long subtractExact(long a, long b) throws ArithmeticException { return Native.checkedSub(a, b); }
    public static int multiplyExact(int a, int b) throws ArithmeticException { return Native.checkedMul(a, b); }
    public static long multiplyExact(long a, int b) throws ArithmeticException { return Native.checkedMul(a, b); }
    public static long multiplyExact(long a, long b) throws ArithmeticException { return Native.checkedMul(a, b); }
    public static int negateExact(int a) throws ArithmeticException { return Native.checkedSub(0, a); }
    public static long negateExact(long a) throws ArithmeticException { return Native.checkedSub(0, a); }

    public static int toIntExact(long a) throws ArithmeticException {
        if (a != (int) a) throw new ArithmeticException("integer overflow");
        return (int) a;
    }

    public static double sqrt(double a) { return Native.sqrt(a); }
    public static double sin(double a) { return Native.host_sin(a); }
    public static double cos(double a) { return Native.host_cos(a); }
    public static double tan(double a) { return Native.host_tan(a); }
    public static double exp(double a) { return Native.host_exp(a); }
    public static double log(double a) { return Native.host_log(a); }
    public static double atan(double a) { return Native.host_atan2(a, 1); }
    public static double atan2(double y, double x) { return Native.host_atan2(y, x); }
    public static double toRadians(double degrees) { return degrees * (PI / 180); }
    public static double toDegrees(double radians) { return radians * (180 / PI); }

    /** Unlike C, Java gives one to no power that is not finite. */
    public static double pow(double base, double power) {
        return abs(base) == 1 && !Double.isFinite(power) ? Double.NaN : Native.host_pow(base, power);
    }
}

/** A static call finds inherited methods too. */
public final class StrictMath extends Math {}
