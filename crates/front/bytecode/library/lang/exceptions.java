package java.lang;

import lectern.Runtime;

public class Exception extends Throwable {
    public Exception() {}
    public Exception(String message) { super(message); }
    public Exception(Throwable cause) { super(cause); }
    public Exception(String message, Throwable cause) { super(message, cause); }
}

public class RuntimeException extends Exception {
    public RuntimeException() {}
    public RuntimeException(String message) { super(message); }
    public RuntimeException(Throwable cause) { super(cause); }
    public RuntimeException(String message, Throwable cause) { super(message, cause); }
}

public class IllegalArgumentException extends RuntimeException {
    public IllegalArgumentException() {}
    public IllegalArgumentException(String message) { super(message); }
    public IllegalArgumentException(Throwable cause) { super(cause); }
    public IllegalArgumentException(String message, Throwable cause) { super(message, cause); }
}

public class IllegalStateException extends RuntimeException {
    public IllegalStateException() {}
    public IllegalStateException(String message) { super(message); }
    public IllegalStateException(Throwable cause) { super(cause); }
    public IllegalStateException(String message, Throwable cause) { super(message, cause); }
}

public class UnsupportedOperationException extends RuntimeException {
    public UnsupportedOperationException() {}
    public UnsupportedOperationException(String message) { super(message); }
    public UnsupportedOperationException(Throwable cause) { super(cause); }
    public UnsupportedOperationException(String message, Throwable cause) { super(message, cause); }
}

public class ArithmeticException extends RuntimeException {
    public ArithmeticException() {}
    public ArithmeticException(String message) { super(message); }
}

public class ArrayStoreException extends RuntimeException {
    public ArrayStoreException() {}
    public ArrayStoreException(String message) { super(message); }
}

public class ClassCastException extends RuntimeException {
    public ClassCastException() {}
    public ClassCastException(String message) { super(message); }
}

public class NegativeArraySizeException extends RuntimeException {
    public NegativeArraySizeException() {}
    public NegativeArraySizeException(String message) { super(message); }
}

public class NullPointerException extends RuntimeException {
    public NullPointerException() {}
    public NullPointerException(String message) { super(message); }
}

public class IndexOutOfBoundsException extends RuntimeException {
    public IndexOutOfBoundsException() {}
    public IndexOutOfBoundsException(String message) { super(message); }
    public IndexOutOfBoundsException(int index) { super(Runtime.with("Index out of range: ", index)); }
}

public class ArrayIndexOutOfBoundsException extends IndexOutOfBoundsException {
    public ArrayIndexOutOfBoundsException() {}
    public ArrayIndexOutOfBoundsException(String message) { super(message); }
    public ArrayIndexOutOfBoundsException(int index) { super(Runtime.with("Array index out of range: ", index)); }
}

public class StringIndexOutOfBoundsException extends IndexOutOfBoundsException {
    public StringIndexOutOfBoundsException() {}
    public StringIndexOutOfBoundsException(String message) { super(message); }
    public StringIndexOutOfBoundsException(int index) { super(Runtime.with("String index out of range: ", index)); }
}

public class NumberFormatException extends IllegalArgumentException {
    public NumberFormatException() {}
    public NumberFormatException(String message) { super(message); }
}

public class IllegalThreadStateException extends IllegalArgumentException {
    public IllegalThreadStateException() {}
    public IllegalThreadStateException(String message) { super(message); }
}

public class CloneNotSupportedException extends Exception {
    public CloneNotSupportedException() {}
    public CloneNotSupportedException(String message) { super(message); }
}

public class InterruptedException extends Exception {
    public InterruptedException() {}
    public InterruptedException(String message) { super(message); }
}

public class Error extends Throwable {
    public Error() {}
    public Error(String message) { super(message); }
    public Error(Throwable cause) { super(cause); }
    public Error(String message, Throwable cause) { super(message, cause); }
}

public abstract class VirtualMachineError extends Error {
    public VirtualMachineError() {}
    public VirtualMachineError(String message) { super(message); }
}

public class StackOverflowError extends VirtualMachineError {
    public StackOverflowError() {}
    public StackOverflowError(String message) { super(message); }
}

public class OutOfMemoryError extends VirtualMachineError {
    public OutOfMemoryError() {}
    public OutOfMemoryError(String message) { super(message); }
}

public class LinkageError extends Error {
    public LinkageError() {}
    public LinkageError(String message) { super(message); }
    public LinkageError(String message, Throwable cause) { super(message, cause); }
}

public class NoClassDefFoundError extends LinkageError {
    public NoClassDefFoundError() {}
    public NoClassDefFoundError(String message) { super(message); }
}

public class IncompatibleClassChangeError extends LinkageError {
    public IncompatibleClassChangeError() {}
    public IncompatibleClassChangeError(String message) { super(message); }
}

public class ExceptionInInitializerError extends LinkageError {
    public ExceptionInInitializerError(Throwable thrown) { super(null, thrown); }
    public Throwable getException() { return getCause(); }
}

public class AssertionError extends Error {
    public AssertionError() {}
    public AssertionError(Object detail) { super(String.valueOf(detail)); }
    public AssertionError(int detail) { super(String.valueOf(detail)); }
}
