// JVMTI's phases, environments and capabilities, and what it tells of classes, members, modules and the VM.
// flags: -agentpath:{built}/libintrospection.so=a=b,c -Dgreeting=hello --enable-native-access=ALL-UNNAMED
// native: introspection.c
import module java.base;

public class Introspection {
    static native void environments();
    static native void describeClass(Class<?> type);
    static native void describeMembers(Class<?> type);
    static native void loaders(ClassLoader loader, Class<?> defined);
    static native void modules(Module named, Module other, Module own);
    static native void system();
    static native void addPaths(String boot, String system);
    static native int wrapJni();
    static native int rebound();
    static native int $traced_prefixed();
    static native int $traced_registered();
    static int prefixed() { return 100 + $traced_prefixed(); }
    static int registered() { return 100 + $traced_registered(); }

    static abstract class Sample<T extends Number> implements Runnable, Comparable<Sample<T>> {
        protected volatile List<T> values;
        static final long LIMIT = 5;

        abstract void pending(int x);
        native void foreign();
        public int compareTo(Sample<T> other) { return 0; }

        static synchronized <E> long sum(List<E> list, long start) {
            for (E each : list) start += each.hashCode();
            return start;
        }
    }

    static class Unlinked {}

    static class Broken {
        static int value = 1 / Integer.parseInt("0");
    }

    public static void main(String[] args) throws Exception {
        System.out.println("greeting " + System.getProperty("greeting"));
        environments();
        Class.forName(Sample.class.getName());
        try { Broken.value++; } catch (ExceptionInInitializerError expected) {}
        for (Class<?> type : List.of(Sample.class, Unlinked.class, Broken.class, Runnable.class, int.class, String[][].class)) describeClass(type);
        describeMembers(Sample.class);
        loaders(Introspection.class.getClassLoader(), Sample.class);

        Module base = Object.class.getModule(), logging = java.util.logging.Logger.class.getModule(), own = Introspection.class.getModule();
        modules(base, logging, own);
        System.out.println("widened " + base.canRead(logging) + " " + base.isExported("sun.nio.ch", own) + " "
                + base.isOpen("java.util", own) + " " + logging.canUse(Runnable.class));
        system();

        addPaths(jarWith("InBoot"), jarWith("InSystem"));
        System.out.println("found by " + Class.forName("InBoot").getClassLoader() + " and " + Class.forName("InSystem").getClassLoader().getName());
        System.out.println("natives " + wrapJni() + " " + rebound() + " " + prefixed() + " " + registered());
    }

    static String jarWith(String name) throws IOException {
        Path path = Path.of(name + " jar.jar").toAbsolutePath();
        try (var jar = new JarOutputStream(Files.newOutputStream(path))) {
            jar.putNextEntry(new JarEntry(name + ".class"));
            jar.write(ClassFile.of().build(ClassDesc.of(name), type -> {}));
        }
        return path.toString();
    }
}
