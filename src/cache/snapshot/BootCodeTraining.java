// The run whose optimized code ships with the snapshot. It loads classes from a jar and links call
// sites, again and again, as a large program does once.
import java.lang.invoke.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.jar.*;

public class BootCodeTraining {
    static final int ROUNDS = 12;

    public static void main(String[] args) throws Throwable {
        Path jar = Path.of(System.getProperty("java.class.path"));
        for (int round = 0; round < ROUNDS; round++) {
            try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
                loadAll(jar, loader);
                Class.forName("Training", true, loader).getMethod("link").invoke(null);
            }
            loadAll(jar, ClassLoader.getSystemClassLoader());
            adapt(round);
        }
    }

    static void loadAll(Path jar, ClassLoader loader) throws Exception {
        try (JarFile file = new JarFile(jar.toFile())) {
            for (JarEntry entry : Collections.list(file.entries())) {
                if (!entry.getName().endsWith(".class")) continue;
                String name = entry.getName().replace(".class", "");
                loader.loadClass(name).getDeclaredMethods();
                loader.getResource(name + ".properties");
            }
        }
    }

    // Each round has shapes of its own, so the library has to generate their forms.
    static void adapt(int round) throws Throwable {
        MethodHandle hash = MethodHandles.lookup().findStatic(Objects.class, "hash", MethodType.methodType(int.class, Object[].class));
        for (Class<?> type : List.of(String.class, int.class, long.class)) {
            MethodHandle adapted = hash.asType(MethodType.methodType(Object.class, Collections.nCopies(round + 1, type)));
            adapted.invokeWithArguments(Collections.nCopies(round + 1, type == String.class ? "a" : 1));
        }
    }
}
