import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Runs `program.jar` once for each byte that it reads, each time with fresh classes. */
public class Host {
    public static void main(String[] arguments) throws Exception {
        while (System.in.read() >= 0) {
            StandInForSystem.in = new ByteArrayInputStream(Files.readAllBytes(Path.of("input")));
            StandInForSystem.out = System.out;
            try (ZipFile jar = new ZipFile("program.jar")) {
                Class<?> main = new Loader(jar).loadClass("Main");
                main.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
                long patience = Long.parseLong(arguments[0]);
                Integer status = StandInForSystem.STATUS.poll(patience, TimeUnit.SECONDS);
                System.out.print("\0\0end of the program\0" + status + "\n");
                System.out.flush();
            }
        }
        System.exit(0);
    }
}

/** Puts the stand-in for `System` in each constant pool. The two names are equally long. */
class Loader extends ClassLoader {
    private final ZipFile jar;

    Loader(ZipFile jar) {
        super(Host.class.getClassLoader());
        this.jar = jar;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ZipEntry entry = jar.getEntry(name.replace('.', '/') + ".class");
        if (entry == null) {
            throw new ClassNotFoundException(name);
        }
        try {
            String file = new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1);
            byte[] bytes = file.replace("\20java/lang/System", "\20StandInForSystem").getBytes(ISO_8859_1);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException cause) {
            throw new ClassNotFoundException(name, cause);
        }
    }
}

/** All that compiled programs use of `System`, with an `exit` that stops only the program. */
public class StandInForSystem {
    static final BlockingQueue<Integer> STATUS = new ArrayBlockingQueue<>(1);
    public static InputStream in;
    public static PrintStream out;
    public static PrintStream err = System.err;

    public static void exit(int status) {
        STATUS.add(status);
        while (true) {
            LockSupport.park();
        }
    }

    public static void setOut(PrintStream stream) {
        out = stream;
    }

    public static void arraycopy(Object from, int start, Object to, int place, int count) {
        System.arraycopy(from, start, to, place, count);
    }

    public static String getProperty(String key, String otherwise) {
        return System.getProperty(key, otherwise);
    }
}
