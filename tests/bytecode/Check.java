/** What the other programs print with. Lambdas need a JVM, so a failing case is a number. */
abstract class Check {
    static void show(Object... values) {
        StringBuilder line = new StringBuilder();
        for (Object value : values) line.append(line.length() == 0 ? "" : " | ").append(value);
        System.out.println(line);
    }

    abstract Object attempt(int which) throws Throwable;

    void attemptAll(int count) {
        for (int which = 0; which < count; which++) {
            try {
                show(which, attempt(which));
            } catch (Throwable thrown) {
                show(which, thrown, thrown.getCause());
            }
        }
    }
}
