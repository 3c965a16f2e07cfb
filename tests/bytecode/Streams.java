import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.Scanner;

public class Streams extends Check {
    static final String[] TOKENS = {"12", "-7", "+3", "1,234", "12,34", "200", "40000", "3000000000", "99999999999999999999", "1.5", ".5", "5.",
        "1e3", "1e", "1,000.25", "NaN", "-Infinity", "1f", "-", "TRUE", "word", ""};

    /** Gives its bytes three at a time, which splits characters. */
    static InputStream trickle(String text) {
        byte[] bytes = text.getBytes();
        return new InputStream() {
            int next;
            public int read() { return next < bytes.length ? bytes[next++] & 0xff : -1; }
            public int read(byte[] into, int start, int room) throws IOException { return super.read(into, start, Math.min(room, 3)); }
        };
    }

    public static void main(String[] arguments) throws Exception {
        show(System.in.read(), System.in.read(new byte[2]));
        Scanner in = new Scanner(System.in);
        show(in.nextInt(), in.nextDouble(), in.next(), in.nextLine(), in.nextLine(), in.hasNextInt(), in.nextLine());
        while (in.hasNextLine()) show(in.nextLine().length());
        show(in.hasNext());
        in.close();
        try { in.next(); } catch (IllegalStateException thrown) { show(thrown); }
        try { System.in.read(); } catch (IOException thrown) { show(thrown); }
        try { new Scanner("").nextLine(); } catch (RuntimeException thrown) { show(thrown); }
        for (String token : TOKENS) {
            in = new Scanner(" " + token + " ");
            show(token, in.hasNext(), in.hasNextBoolean(), in.hasNextByte(), in.hasNextShort(), in.hasNextInt(), in.hasNextLong(), in.hasNextFloat(), in.hasNextDouble());
        }
        new Streams().attemptAll(6 * TOKENS.length);

        String text = "one\r\ntw\u00f6\rthr\u4e2d\ud83d\ude00\n\nlast";
        BufferedReader lines = new BufferedReader(new InputStreamReader(new BufferedInputStream(trickle(text), 4), "UTF-8"), 4);
        for (String line; (line = lines.readLine()) != null;) show(line, line.length());
        lines.close();
        try { lines.read(); } catch (IOException thrown) { show(thrown); }
        Reader reader = new InputStreamReader(trickle(text), StandardCharsets.ISO_8859_1);
        for (int unit; (unit = reader.read()) >= 0;) System.out.print(unit + " ");
        char[] chars = new char[3];
        System.setIn(new BufferedInputStream(trickle(text)));
        show(new BufferedReader(new StringReader(text)).read(chars), new String(chars), System.in.read(), System.in.readAllBytes().length);
        show(new Scanner(new InputStreamReader(trickle(text))).next(), new Scanner(trickle(text), "UTF-8").nextLine());

        PrintStream out = System.out;
        ByteArrayOutputStream memory = new ByteArrayOutputStream();
        System.setOut(new PrintStream(new BufferedOutputStream(memory, 16), false, "UTF-8"));
        System.out.print(true); System.out.print('c'); System.out.print(1); System.out.print(2L); System.out.print(3f); System.out.print(4.0);
        System.out.print(chars); System.out.print((Object) null); System.out.print((String) null); System.out.append('a').append("ppend").write('\n');
        System.out.println(true); System.out.println('c'); System.out.println(1); System.out.println(2L); System.out.println(3f);
        System.out.println(4.0); System.out.println(chars); System.out.println(text.repeat(30)); System.out.write(new byte[] {'b', '\n'});
        System.out.close();
        System.out.println("dropped");
        boolean failed = System.out.checkError();
        System.setOut(out);
        show(memory, memory.size(), memory.toByteArray().length, failed);
        memory.reset();

        PrintWriter writer = new PrintWriter(System.out);
        writer.print(true); writer.print('c'); writer.print(1); writer.print(2L); writer.print(3f); writer.print(4.0); writer.print(memory); writer.println();
        writer.println(true); writer.println('c'); writer.println(1); writer.println(2L); writer.println(3f); writer.println(4.0); writer.println(memory);
        writer.printf("%s%n", text).println("s");
        show("before the writer's flush");
        writer.flush();
        new PrintWriter(new OutputStreamWriter(System.out, "UTF-8"), true).println("flushed by itself");
        BufferedWriter buffered = new BufferedWriter(new OutputStreamWriter(System.out));
        buffered.append('a').append("bc").write(chars); buffered.write(text, 1, 2); buffered.newLine(); buffered.flush();
        new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true).println("by the descriptor");
        new PrintStream(new BufferedOutputStream(System.out)).println("never flushed");
        System.out.print(System.lineSeparator() + System.getProperty("line.separator"));
        System.exit(3);
    }

    Object attempt(int which) {
        Scanner in = new Scanner(" " + TOKENS[which / 6] + "\n");
        switch (which % 6) {
            case 0: return in.nextByte() + in.nextLine();
            case 1: return in.nextShort();
            case 2: return in.nextInt();
            case 3: return in.nextLong();
            case 4: return in.hasNextBoolean() ? (Object) in.nextBoolean() : (Object) in.nextDouble();
            default: return in.hasNextFloat() && in.nextFloat() > 1;
        }
    }
}
