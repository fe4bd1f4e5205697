// Work that gets optimized, for the application cache. CachedChanges.java has later versions of
// some of these classes.
import java.io.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.net.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.function.*;
import java.util.zip.CRC32;

class Library {
    static int step(int x) { return x * 3; }
}

class Base {
    int first = 1;

    int weight() { return 10; }
}

class Derived extends Base {
    int own = 100;

    int total() { return own + weight(); }
}

class Heir extends Base {}

class Adopter {
    static Base adopt() { return new Heir(); }
}

abstract class Shape {
    abstract int sides();
}

class Triangle extends Shape {
    int sides() { return 3; }
}

class Square extends Shape {
    int sides() { return 4; }
}

class Settings {
    static final long FACTOR = Long.getLong("factor", 2);
    static final String WORD = System.getProperty("word", "none");
    static final boolean IS_ALIAS = Boolean.getBoolean("alias");
    static final Object LEFT = new Object();
    static final Object RIGHT = IS_ALIAS ? LEFT : new Object();
    static final Object LIST = Boolean.getBoolean("linked") ? new LinkedList<>() : new ArrayList<>();
    static final MutableCallSite SITE = new MutableCallSite(operation(System.getProperty("operation", "max")));
    static final MethodHandle OPERATION = SITE.dynamicInvoker();

    static MethodHandle operation(String name) {
        try {
            var type = MethodType.methodType(int.class, int.class, int.class);
            return MethodHandles.lookup().findStatic(Integer.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}

public class Cached {
    static final int CALLS = 10_000;
    static Instrumentation instrumentation;
    static Shape shape;
    static FileInputStream input;

    record Pair(int left, long right) {}

    static long step(int i) { return Library.step(1); }
    static long total(int i) { return new Derived().total(); }
    static long factor(int i) { return Settings.FACTOR; }
    static long letters(int i) { return Settings.WORD.charAt(0) | Settings.WORD.charAt(1) << 8
        | Settings.WORD.charAt(2) << 16 | Settings.WORD.charAt(3) << 24; }
    static long flag(int i) { return Settings.IS_ALIAS ? 1 : 0; }
    static long alias(int i) { return Settings.LEFT == Settings.RIGHT ? 1 : 0; }
    static long list(int i) { return Settings.LIST instanceof RandomAccess ? 1 : 0; }
    static long weigh(Base base) { return base.weight(); }
    static long sides(int i) { return shape.sides(); }

    static long operate(int i) {
        try {
            return (int) Settings.OPERATION.invokeExact(5, 7);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long receive(int i) {
        try {
            return input.read() + Library.step(1);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static String pause() { return "paused"; }

    /** Embeds every kind of number that depends on where a class lies. */
    static long mix(int i, Collection<Object> items) {
        Pair pair = new Pair(i, i * 2L);
        items.clear();
        items.add(i % 3 == 0 ? "text" + i : i % 3 == 1 ? new Derived() : new int[i % 5]);
        long sum = 0;
        for (Object item : items) {
            if (item instanceof CharSequence text) sum += text.length();
            if (item instanceof Base base) sum += base.weight();
            if (item instanceof int[] numbers) sum += numbers.length;
            Class<?> type = item.getClass();
            if (type.getSuperclass() == Base.class) sum += 1_000;
            if (type.isAssignableFrom(String.class)) sum += 20_000;
            if (Cloneable.class.isAssignableFrom(type.getSuperclass()) == type.isHidden()) sum += 300_000;
        }
        // The last call deoptimizes with `pair` removed.
        if (i == Integer.MAX_VALUE) sum += pair.toString().length();
        return sum + pair.left();
    }

    static long fold(IntUnaryOperator operator) {
        long sum = 0;
        for (int i = 0; i < 10; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    /** The profile sees every operator, so only samples can tell which is the usual one. */
    static long foldMostly(int usual) {
        List<IntUnaryOperator> all = List.of(n -> n, n -> 2 * n, n -> 3 * n, n -> 4 * n, n -> 5 * n, n -> 6 * n, n -> 7 * n);
        long sum = repeat(i -> fold(all.get(i % 7)));
        for (int round = 0; round < 40; round++) sum += repeat(i -> fold(all.get(usual)));
        return sum;
    }

    static long checksum(int i) {
        CRC32 sum = new CRC32();
        sum.update(new byte[64]);
        return sum.getValue();
    }

    static long repeat(IntToLongFunction work) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum += work.applyAsLong(i);
        return sum;
    }

    static long loop() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += Library.step(1);
        return sum;
    }

    static Shape make(String name) throws Exception {
        return (Shape) Class.forName(name).getDeclaredConstructor().newInstance();
    }

    static byte[] changedLibrary() throws Exception {
        return Files.readAllBytes(Path.of(System.getProperty("changes"), "Library.class"));
    }

    public static void premain(String arguments, Instrumentation given) throws Exception {
        instrumentation = given;
        if (!Boolean.getBoolean("transform")) return;
        byte[] changed = changedLibrary();
        given.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return name.equals("Library") ? changed : null;
            }
        });
    }

    public static long steps() { return repeat(Cached::step); }

    static Object inOwnLoader(String... folders) throws Exception {
        URL[] path = new URL[folders.length];
        for (int i = 0; i < path.length; i++) path[i] = Path.of(folders[i]).toUri().toURL();
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            return loader.loadClass("Cached").getMethod("steps").invoke(null);
        }
    }

    static Object run(String name) throws Exception {
        String classes = System.getProperty("java.class.path");
        return switch (name) {
            case "step" -> steps();
            case "loop" -> loop();
            case "total" -> repeat(Cached::total);
            case "factor" -> repeat(Cached::factor);
            case "letters" -> repeat(Cached::letters);
            case "flag" -> repeat(Cached::flag);
            case "alias" -> repeat(Cached::alias);
            case "list" -> repeat(Cached::list);
            case "operate" -> repeat(Cached::operate);
            case "retarget" -> {
                Settings.SITE.setTarget(Settings.operation("sum"));
                yield repeat(Cached::operate);
            }
            case "Triangle", "Square" -> {
                shape = make(name);
                yield repeat(Cached::sides);
            }
            case "mix" -> {
                List<Collection<Object>> all = List.of(new ArrayList<>(), new ArrayDeque<>(), new LinkedList<>(),
                                                       new Vector<>(), new LinkedHashSet<>());
                yield repeat(i -> mix(i, all.get(i % 5))) + " " + mix(Integer.MAX_VALUE, all.get(0));
            }
            case "inherit" -> {
                Base[] all = {new Derived(), new Base() {}, new Base() {}, new Base() {},
                              new Base() { int weight() { return 60; } }};
                yield repeat(i -> weigh(all[i % 5]));
            }
            case "fold" -> foldMostly(Integer.getInteger("usual"));
            case "checksum" -> repeat(Cached::checksum);
            case "adopt" -> {
                try {
                    yield Adopter.adopt().weight();
                } catch (LinkageError e) {
                    yield e.getClass().getName();
                }
            }
            case "lambda" -> {
                Supplier<Integer> weight = new Derived()::weight;
                Class<?> type = weight.getClass();
                yield List.of(weight.get(), type.isHidden(), type.getNestHost(), type.getName().split("/")[0],
                              type.getProtectionDomain() == Cached.class.getProtectionDomain());
            }
            case "redefine" -> {
                instrumentation.redefineClasses(new ClassDefinition(Library.class, changedLibrary()));
                yield steps();
            }
            case "loader" -> inOwnLoader(classes);
            case "changed-loader" -> inOwnLoader(System.getProperty("changes"), classes);
            case "collect" -> {
                System.gc();
                yield "collected";
            }
            case "pause" -> pause();
            case "wait" -> {
                input = new FileInputStream("/dev/zero");
                repeat(Cached::receive);
                input = new FileInputStream(FileDescriptor.in);
                System.out.println("ready");
                yield receive(0);
            }
            case "exhaust" -> new long[1 << 28];
            default -> throw new IllegalArgumentException(name);
        };
    }

    public static void main(String[] args) throws Exception {
        for (String name : args[0].split(" ")) System.out.println(run(name));
    }
}
