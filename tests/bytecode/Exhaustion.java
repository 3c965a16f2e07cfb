public class Exhaustion {
    static int depth;
    static Object kept;

    static int descend(int[] seen) { depth++; return descend(seen) + seen[0]; }

    public static void main(String[] arguments) {
        try {
            descend(new int[1]);
        } catch (StackOverflowError error) {
            Check.show(error, depth > 1000, error.getStackTrace()[0].getMethodName());
        }
        kept = new long[Integer.MAX_VALUE - 8];
        Check.show(kept);
    }
}
