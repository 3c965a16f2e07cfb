package java.util;

public class NoSuchElementException extends RuntimeException {
    public NoSuchElementException() {}
    public NoSuchElementException(String message) { super(message); }
}

public class InputMismatchException extends NoSuchElementException {
    public InputMismatchException() {}
    public InputMismatchException(String message) { super(message); }
}

public class IllegalFormatException extends IllegalArgumentException {
    IllegalFormatException(String message) { super(message); }
}

public class UnknownFormatConversionException extends IllegalFormatException {
    public UnknownFormatConversionException(String conversion) {
        super("Conversion = '" + conversion + "'");
    }
}

public class MissingFormatArgumentException extends IllegalFormatException {
    public MissingFormatArgumentException(String specifier) {
        super("Format specifier '" + specifier + "'");
    }
}

public class MissingFormatWidthException extends IllegalFormatException {
    public MissingFormatWidthException(String specifier) {
        super(specifier);
    }
}

public class IllegalFormatPrecisionException extends IllegalFormatException {
    public IllegalFormatPrecisionException(int precision) {
        super(String.valueOf(precision));
    }
}

public class IllegalFormatConversionException extends IllegalFormatException {
    public IllegalFormatConversionException(char conversion, Class<?> given) {
        super(conversion + " != " + given.getName());
    }
}

public class FormatFlagsConversionMismatchException extends IllegalFormatException {
    public FormatFlagsConversionMismatchException(String flags, char conversion) {
        super("Conversion = " + conversion + ", Flags = " + flags);
    }
}
