import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/**
 * `java Compile.java OUT FILE...` compiles the library against nothing but itself. Unlike the
 * `javac` command, it lets one file hold several public classes.
 */
class Compile {
    public static void main(String[] arguments) throws Exception {
        List<JavaFileObject> files = new ArrayList<>();
        for (String name : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            String text = Files.readString(Path.of(name));
            files.add(new SimpleJavaFileObject(Path.of(name).toUri(), JavaFileObject.Kind.SOURCE) {
                public CharSequence getCharContent(boolean ignoresErrors) { return text; }
                public boolean isNameCompatible(String simpleName, Kind kind) {
                    return !simpleName.endsWith("-info");
                }
            });
        }
        String out = arguments[0];
        List<String> options = List.of("-source", "8", "-target", "8", "-Xlint:-options", "-g:none",
            "-proc:none", "-bootclasspath", out, "-classpath", out, "-d", out);
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        System.exit(compiler.getTask(null, null, null, options, null, files).call() ? 0 : 1);
    }
}
