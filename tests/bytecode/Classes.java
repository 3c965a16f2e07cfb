import java.util.Arrays;

public class Classes extends Check {
    interface Named { default String name() { return "named " + id(); } int id(); static String kind() { return "kind"; } }
    interface Loud extends Named { default String name() { return Named.super.name() + "!"; } }
    static abstract class Shape implements Named { int size = 1; abstract double area(); public int id() { return size; } }
    static class Square extends Shape implements Cloneable {
        byte small = -1; char letter = 'x'; long wide = 1L << 40; boolean flag = true; short half = -2; float ratio = .5f;
        double area() { return size * size; }
        public String toString() { return "Square" + size; }
        public boolean equals(Object other) { return other instanceof Square square && square.size == size; }
        public int hashCode() { return size; }
        Square copy() throws CloneNotSupportedException { return (Square) clone(); }
    }
    static class Big extends Square implements Loud { int size = 9; double area() { return super.area() + size; } }
    static class Dot extends Shape { double area() { return 0; } Object copy() throws Exception { return clone(); } }
    static class Keyed { public int hashCode() { return 255; } }
    enum Colour { RED, GREEN { public String toString() { return "green"; } } }
    class Inner { private int secret() { return hidden + 1; } }
    private int hidden = 41;

    static int log(String what) { show("initializing", what); return 1; }
    interface Plain { int A = log("Plain"); }
    interface Rich { int B = log("Rich"); default void method() {} }
    static class Parent { static int p = log("Parent"); static final int CONSTANT = 5; static void touch() {} }
    static class Child extends Parent implements Plain, Rich { static int c = log("Child"); }
    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }
    static class Broken { static int value = 1 / (log("Broken") - 1); }
    static class Table { static int[] cells = new int[3]; static String word = "early"; }
    static { log("Classes"); }

    public static void main(String[] arguments) throws Exception {
        for (Shape shape : new Shape[] {new Square(), new Big(), new Dot()}) {
            Named named = shape;
            show(shape.getClass().getName(), shape.getClass().getSimpleName(), shape.area(), named.name(), named instanceof Loud, shape instanceof Square, shape.size);
        }
        Square square = new Big().copy();
        square.size = 3;
        show(square, square.small, square.letter, square.wide++, square.wide, square.flag, square.half, square.ratio, ((Big) square).size, Named.kind());
        Object[] things = {square, new Keyed(), "text", 7, Colour.GREEN};
        for (Object thing : things) show(thing, thing.equals(square), thing.equals(thing), thing instanceof Comparable, thing instanceof java.io.Serializable);
        Object plain = new Object(), array = new int[1];
        int hash = plain.hashCode();
        for (int i = 0; i < 100000; i++) things[i % 2] = new int[20];
        show(hash == plain.hashCode(), hash == System.identityHashCode(plain), array.hashCode() == array.hashCode(), array.equals(array), array.toString().startsWith("[I@"));
        show(Arrays.toString(Colour.values()), Colour.RED.name(), Colour.GREEN.ordinal(), Colour.RED.compareTo(Colour.GREEN));
        show(new Classes().new Inner().secret(), Named.class, int[][].class, String[].class.getSimpleName(), square.getClass() == Big.class);

        show(Parent.CONSTANT);
        Child.touch();
        show(new Child() != null, Child.c, Ping.value, Pong.value, Child.A, Table.cells.length, Table.word);

        int[][][] cube = new int[2][3][];
        long[][] grid = new long[2][2];
        grid[1][1] += 5;
        boolean[] flags = new boolean[2]; byte[] bytes = {-1}; short[] shorts = {-2}; char[] chars = {0xffff}; float[] floats = {1}; double[] doubles = {2};
        show(cube[1].length, cube[1][2], grid[1][1]++, grid[1][1], flags[1], bytes[0]++, shorts[0]--, +chars[0], floats[0], doubles[0] *= 2);
        int[] ints = {1, 2, 3, 4, 5}, twin = ints.clone();
        System.arraycopy(ints, 0, ints, 1, 4);
        Object source = twin, target = new int[5];
        System.arraycopy(source, 1, target, 0, 2);
        System.arraycopy(new String[] {"p", "q"}, 0, things, 0, 2);
        show(Arrays.toString(ints), Arrays.toString((int[]) target), Arrays.toString(things), Arrays.toString(Arrays.copyOf(twin, 6)));
        Arrays.fill(flags, true); Arrays.fill(bytes, (byte) 1); Arrays.fill(chars, 'c'); Arrays.fill(ints, 2); Arrays.fill(grid[0], 3);
        Arrays.fill(floats, 4); Arrays.fill(doubles, 5); Arrays.fill(cube, null);
        show(flags[1], bytes[0], chars[0], ints[4], grid[0][1], floats[0], doubles[0], cube[0]);
        for (Object each : new Object[] {ints, flags, bytes, cube, things, new Named[0], new Loud[1][1], new Big[0], new Cloneable[0]}) {
            show(each.getClass().getName(), each instanceof byte[], each instanceof Object[], each instanceof Object[][], each instanceof Named[],
                each instanceof Named[][], each instanceof Cloneable[], each instanceof Cloneable, each instanceof Object[] all ? all.length : -1);
        }
        Thread thread = new Thread(new Runnable() { public void run() { show("in a thread"); } }), other = new Thread("other") { public void run() { show(getName()); } };
        thread.start(); thread.join(); other.start(); other.join();
        show(thread.getName());
        new Classes().attemptAll(24);
    }

    Object attempt(int which) throws Exception {
        Shape[] shapes = new Square[] {new Big()};
        Object text = "text", dot = new Dot();
        int[] ints = new int[3], none = null;
        switch (which) {
            case 0: return Broken.value;
            case 1: try { return Broken.value; } catch (NoClassDefFoundError error) { return error; }
            case 2: return shapes[0] = new Dot();
            case 3: return shapes[0] = new Square();
            case 4: return shapes[1];
            case 5: return ints[-1] = 0;
            case 6: return none.length;
            case 7: return new int[which - 9];
            case 8: return new int[0][which - 9];
            case 9: return (Integer) text;
            case 10: return (Square) dot;
            case 11: return (Named) text;
            case 12: return (long[][]) (Object) shapes;
            case 13: return ((Dot) dot).copy();
            case 14: return ((Named) null).id();
            case 15: return ((Square) null).size;
            case 16: System.arraycopy(ints, 1, ints, 0, 3); return null;
            case 17: System.arraycopy(ints, 0, ints, -1, 1); return null;
            case 18: System.arraycopy(shapes, 0, new Object[0], 0, 1); return null;
            case 19: System.arraycopy(ints, 0, ints, 0, -1); return null;
            case 20: System.arraycopy(ints, 0, shapes, 0, 1); return null;
            case 21: System.arraycopy(text, 0, ints, 0, 1); return null;
            case 22: System.arraycopy(none, 0, ints, 0, 0); return null;
            default: return (Named[]) (Object) shapes == shapes;
        }
    }
}
