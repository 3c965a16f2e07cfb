public class Blocks {
    enum Size { SMALL, LARGE }

    int hash = 5;

    public static void main(String[] arguments) {
        StringBuilder text = new StringBuilder();
        for (int first = 1; first < 2; first++)
            text.append(first);
        {
            int second = 2;
            text.append(second);
        }
        Size size = Size.LARGE;
        java.io.PrintStream out = System.out;
        Blocks blocks = new Blocks();
        out.println(blocks.hashCode() * 0 + blocks.hash);
    }
}
