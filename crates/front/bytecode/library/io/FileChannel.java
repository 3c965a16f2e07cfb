package java.nio.channels;

import java.io.IOException;

/** Of a standard stream. Code from the `jvm` target asks for its position, to tell a pipe. */
public class FileChannel {
    public long position() throws IOException { throw new IOException("Illegal seek"); }
}
