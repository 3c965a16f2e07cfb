package java.io;

public class IOException extends Exception {
    public IOException() {}
    public IOException(String message) { super(message); }
    public IOException(Throwable cause) { super(cause); }
    public IOException(String message, Throwable cause) { super(message, cause); }
}

public class EOFException extends IOException {
    public EOFException() {}
    public EOFException(String message) { super(message); }
}

public class UnsupportedEncodingException extends IOException {
    public UnsupportedEncodingException() {}
    public UnsupportedEncodingException(String message) { super(message); }
}

public class UncheckedIOException extends RuntimeException {
    public UncheckedIOException(IOException cause) { super(cause); }
    public UncheckedIOException(String message, IOException cause) { super(message, cause); }
}
