// What ten times as many of something cost. For the dimension that the argument names, it prints the
// count, and the CPU milliseconds for that count and for ten times as many.
// flags: -Xmx1g -Xss64m --enable-native-access=ALL-UNNAMED
// sources: Stops.java Runs.java
// native: scale.c
import module java.base;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import static java.lang.constant.ConstantDescs.*;

public class Scale {
    static native void holdReferences(int count, Runnable meanwhile);
    /** The CPU time of this process, and of the children that it has waited for. */
    static native long processNanos();

    interface Work {
        void run() throws Throwable;
    }

    /** `prepare` is not timed. */
    record Dimension(String name, int count, IntFunction<Work> prepare, LongSupplier clock) {
        Dimension(String name, int count, IntFunction<Work> prepare) { this(name, count, prepare, Scale::processNanos); }
    }

    static final List<Dimension> DIMENSIONS = List.of(
            new Dimension("classes of one loader", 5_000, Scale::classes),
            new Dimension("loaders", 3_000, Scale::loaders),
            new Dimension("methods of one class", 2_000, Scale::methods),
            new Dimension("fields of one class", 2_000, Scale::fields),
            new Dimension("depth of superclasses", 20, depth -> hierarchy(depth, false)),
            new Dimension("depth of interfaces", 20, depth -> hierarchy(depth, true)),
            new Dimension("platform threads", 1_000, count -> () -> blockedThreads(Thread.ofPlatform().stackSize(128 << 10), count)),
            new Dimension("threads asked about one by one", 1_000, count -> () -> askAboutEach(count)),
            new Dimension("threads with large arrays", 10, count -> () -> allocateInThreads(count)),
            new Dimension("virtual threads", 10_000, count -> () -> blockedThreads(Thread.ofVirtual(), count)),
            new Dimension("monitors with a waiter", 10_000, count -> () -> awaitedMonitors(count)),
            new Dimension("monitors of one thread", 20_000, count -> () -> { for (int i = 0; i < 20; i++) nest(count); }),
            new Dimension("JNI references", 200_000, count -> () -> holdReferences(count, System::gc)),
            new Dimension("runs among cache files", 3_000, Runs::amongCacheFiles));

    static final MethodTypeDesc GIVES_INT = MethodTypeDesc.of(CD_int);
    static final ClassDesc SUPPLIER = ClassDesc.of("java.util.function.IntSupplier");

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("scale");
        List<Dimension> all = Stream.concat(DIMENSIONS.stream(), Stops.DIMENSIONS.stream()).toList();
        if (args.length == 0) {
            all.forEach(each -> System.out.println(each.name));
            return;
        }
        Dimension dimension = all.stream().filter(each -> each.name.equals(args[0])).findFirst().get();
        Work few = dimension.prepare.apply(dimension.count), many = dimension.prepare.apply(10 * dimension.count);
        millisOf(few, 3, dimension.clock);
        System.out.println(dimension.count + " " + millisOf(few, 10, dimension.clock) + " " + millisOf(many, 1, dimension.clock));
    }

    static double millisOf(Work work, int repeats, LongSupplier clock) throws Throwable {
        long start = clock.getAsLong();
        for (int i = 0; i < repeats; i++) work.run();
        System.gc();  // It unloads the classes.
        return (clock.getAsLong() - start) / 1e6 / repeats;
    }

    static void expect(long actual, long expected) {
        if (actual != expected) throw new AssertionError(actual + " instead of " + expected);
    }

    static volatile Object garbage;

    static void allocateInThreads(int count) throws InterruptedException {
        List<Thread> threads = Stream.generate(() -> Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 400; i++) garbage = new Object[100_000];
        })).limit(count).toList();
        for (Thread thread : threads) thread.join();
    }

    // --- Classes

    static byte[] classOf(String name, ClassDesc superclass, Consumer<ClassBuilder> members) {
        return ClassFile.of().build(ClassDesc.of(name), type -> {
            type.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(superclass).withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(superclass, INIT_NAME, MTD_void).return_());
            members.accept(type);
        });
    }

    static byte[] supplierOf(String name, ClassDesc superclass, Consumer<ClassBuilder> members, Consumer<CodeBuilder> result) {
        return classOf(name, superclass, members.andThen(type -> type.withInterfaceSymbols(SUPPLIER)
                .withMethodBody("getAsInt", GIVES_INT, ClassFile.ACC_PUBLIC, result.andThen(CodeBuilder::ireturn))));
    }

    static byte[] interfaceOf(String name, Consumer<ClassBuilder> members) {
        return ClassFile.of().build(ClassDesc.of(name), members.andThen(
                type -> type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_INTERFACE | ClassFile.ACC_ABSTRACT)));
    }

    static int call(Class<?> type) throws ReflectiveOperationException { return ((IntSupplier) type.getConstructor().newInstance()).getAsInt(); }

    /** Each of `repeats` new loaders defines the classes, and the last of them must give `expected`. */
    static Work defining(List<byte[]> classes, int repeats, int expected) {
        return () -> {
            for (int i = 0; i < repeats; i++) expect(call(classes.stream().map(new Loader()::define).toList().getLast()), expected);
        };
    }

    static Work classes(int count) {
        List<byte[]> classes = IntStream.range(0, count).mapToObj(i -> supplierOf("C" + i, CD_Object, _ -> {}, CodeBuilder::iconst_1)).toList();
        return () -> {
            Loader loader = new Loader();
            for (byte[] bytes : classes) expect(call(loader.define(bytes)), 1);
        };
    }

    // The call makes a loader constraint.
    static Work loaders(int count) {
        ClassDesc scale = ClassDesc.of("Scale");
        byte[] bytes = supplierOf("C", CD_Object, _ -> {}, code -> code.aconst_null().invokestatic(scale, "one", MethodTypeDesc.of(CD_int, scale)));
        return () -> {
            List<Class<?>> kept = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                kept.add(new Loader().define(bytes));
                expect(call(kept.getLast()), 1);
            }
        };
    }

    public static int one(Scale unused) { return 1; }

    /** Sums what `use` gives for each index, in methods of a legal size. */
    static byte[] userOf(ClassDesc superclass, int count, ObjIntConsumer<CodeBuilder> use) {
        int parts = count / 1_000;
        return supplierOf("User", superclass, type -> IntStream.range(0, parts).forEach(part -> type.withMethodBody("part" + part, GIVES_INT, 0, code -> {
            code.iconst_0();
            IntStream.range(0, 1_000).forEach(i -> { use.accept(code.aload(0), 1_000 * part + i); code.iadd(); });
            code.ireturn();
        })), code -> {
            code.iconst_0();
            for (int part = 0; part < parts; part++) code.aload(0).invokevirtual(ClassDesc.of("User"), "part" + part, GIVES_INT).iadd();
        });
    }

    // They are declared, implemented, overridden and called.
    static Work methods(int count) {
        ClassDesc api = ClassDesc.of("Api");
        Consumer<ClassBuilder> bodies = type -> IntStream.range(0, count).forEach(
                i -> type.withMethodBody("m" + i, GIVES_INT, ClassFile.ACC_PUBLIC, code -> code.iconst_1().ireturn()));
        return defining(List.of(interfaceOf("Api", bodies), classOf("Base", CD_Object, bodies.andThen(type -> type.withInterfaceSymbols(api))),
                classOf("Derived", ClassDesc.of("Base"), bodies),
                userOf(ClassDesc.of("Derived"), count, (code, i) -> code.invokeinterface(api, "m" + i, GIVES_INT))), 3, count);
    }

    static Work fields(int count) {
        ClassDesc base = ClassDesc.of("Base");
        return defining(List.of(classOf("Base", CD_Object, type -> IntStream.range(0, count).forEach(i -> type.withField("f" + i, CD_int, 0))),
                userOf(base, count, (code, i) -> code.getfield(base, "f" + i, CD_int).iconst_1().iadd())), 5, count);
    }

    // Each level overrides one method and adds another.
    static Work hierarchy(int depth, boolean ofInterfaces) {
        List<byte[]> classes = new ArrayList<>();
        for (int i = 0; i < depth; i++) {
            int level = i;
            Consumer<ClassBuilder> members = type -> Stream.of("level", "own" + level).forEach(
                    name -> type.withMethodBody(name, GIVES_INT, ClassFile.ACC_PUBLIC, code -> code.loadConstant(level).ireturn()));
            ClassDesc above = ClassDesc.of("Level" + (i - 1));
            classes.add(!ofInterfaces ? classOf("Level" + i, i == 0 ? CD_Object : above, members)
                    : interfaceOf("Level" + i, i == 0 ? members : members.andThen(type -> type.withInterfaceSymbols(above))));
        }
        ClassDesc last = ClassDesc.of("Level" + (depth - 1)), leaf = ClassDesc.of("Leaf");
        classes.add(classOf("Leaf", ofInterfaces ? CD_Object : last, type -> { if (ofInterfaces) type.withInterfaceSymbols(last); }));
        classes.add(supplierOf("User", leaf, _ -> {}, code -> code.aload(0).invokevirtual(leaf, "level", GIVES_INT)));
        return defining(classes, 100, depth - 1);
    }

    // --- Threads and monitors

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static void blockedThreads(Thread.Builder builder, int count) throws InterruptedException {
        whileBlocked(builder, count, threads -> THREADS.getThreadInfo(THREADS.getAllThreadIds(), true, false));
    }

    // What a metrics exporter does.
    static void askAboutEach(int count) throws InterruptedException {
        whileBlocked(Thread.ofPlatform().stackSize(128 << 10), count, threads -> {
            for (int round = 0; round < 10; round++) {
                for (Thread thread : threads) {
                    expect(THREADS.getThreadInfo(thread.threadId()).getLockOwnerId(), Thread.currentThread().threadId());
                    expect(Long.signum(THREADS.getThreadCpuTime(thread.threadId())), 1);
                }
            }
        });
    }

    static void whileBlocked(Thread.Builder builder, int count, Consumer<List<Thread>> action) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        int[] entered = {0};
        synchronized (entered) {
            for (int i = 0; i < count; i++) threads.add(builder.start(() -> { synchronized (entered) { entered[0]++; } }));
            for (Thread thread : threads) await(thread, Thread.State.BLOCKED);
            action.accept(threads);
        }
        for (Thread thread : threads) thread.join();
        expect(entered[0], count);
    }

    static void awaitedMonitors(int count) throws InterruptedException {
        List<boolean[]> flags = Stream.generate(() -> new boolean[1]).limit(count).toList();
        List<Thread> threads = flags.stream().map(flag -> Thread.startVirtualThread(() -> {
            synchronized (flag) {
                try {
                    while (!flag[0]) flag.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        })).toList();
        for (Thread thread : threads) await(thread, Thread.State.WAITING);
        for (boolean[] flag : flags) {
            synchronized (flag) {
                flag[0] = true;
                flag.notify();
            }
        }
        for (Thread thread : threads) thread.join();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static Object escaped;

    static void nest(int count) {
        Object lock = escaped = new Object();
        synchronized (lock) {
            if (count > 0) nest(count - 1);
            lock.notify();
        }
    }
}
