package lectern;

/**
 * Stands in for the methods of `Runtime` with the same names, in a program that neither makes nor
 * catches an exception. Each prints what `reportUncaught` would, which spares such a program the
 * time to compile `Throwable` and all that it needs.
 */
final class Fatal {
    static void failNull(byte[] place) {
        begin("NullPointerException");
        end(place);
    }

    static void failIndex(byte[] place, int index, int length) {
        begin("ArrayIndexOutOfBoundsException: " + Runtime.INDEX);
        System.err.print(index);
        System.err.print(Runtime.OUT_OF_BOUNDS);
        System.err.print(length);
        end(place);
    }

    static void failDivisor(byte[] place) {
        begin("ArithmeticException: " + Runtime.BY_ZERO);
        end(place);
    }

    static void failSize(byte[] place, int length) {
        begin("NegativeArraySizeException: ");
        System.err.print(length);
        end(place);
    }

    static void failStack(byte[] place) {
        Runtime.site = null;
        begin("StackOverflowError");
        end(place);
    }

    static void failHeap(int line) {
        Runtime.site = null;
        begin("OutOfMemoryError: " + Runtime.HEAP);
        end(null);
    }

    private static void begin(String text) {
        System.err.print(Runtime.IN_THREAD + "main\" java.lang.");
        System.err.print(text);
    }

    private static void end(byte[] place) {
        if (place == null) place = Runtime.site;
        if (place != null) {
            System.err.print("\n\tat ");
            System.err.print(Runtime.text(place));
        }
        System.err.print("\n");
        Native.host_exit(1);
    }
}
