package java.util;

public final class Objects {
    public static <T> T requireNonNull(T value) {
        if (value == null) throw new NullPointerException();
        return value;
    }

    public static <T> T requireNonNull(T value, String message) {
        if (value == null) throw new NullPointerException(message);
        return value;
    }

    public static boolean equals(Object a, Object b) { return a == b || a != null && a.equals(b); }
    public static int hashCode(Object value) { return value == null ? 0 : value.hashCode(); }
    public static String toString(Object value) { return String.valueOf(value); }

    public static int hash(Object... values) {
        if (values == null) return 0;
        int sum = 1;
        for (Object value : values) sum = 31 * sum + hashCode(value);
        return sum;
    }
}

/** What compilers use to give an array its first values, to grow it and to print it. */
public final class Arrays {
    public static void fill(boolean[] array, boolean value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(byte[] array, byte value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(char[] array, char value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(int[] array, int value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(long[] array, long value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(float[] array, float value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(double[] array, double value) { for (int i = 0; i < array.length; i++) array[i] = value; }
    public static void fill(Object[] array, Object value) { for (int i = 0; i < array.length; i++) array[i] = value; }

    public static byte[] copyOf(byte[] array, int length) {
        byte[] copy = new byte[length];
        System.arraycopy(array, 0, copy, 0, Math.min(length, array.length));
        return copy;
    }

    public static int[] copyOf(int[] array, int length) {
        int[] copy = new int[length];
        System.arraycopy(array, 0, copy, 0, Math.min(length, array.length));
        return copy;
    }

    public static String toString(int[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static String toString(Object[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }
}
