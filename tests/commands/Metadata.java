// Uses metadata in the way that the argument names.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.attribute.SourceDebugExtensionAttribute;
import module java.base;
import module java.management;

public class Metadata {
    static final ClassDesc BASE = ClassDesc.of("Base"), API = ClassDesc.of("Api");
    static final List<Object> kept = new ArrayList<>(1 << 20);

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    interface Step {
        Object take(int number) throws Throwable;
    }

    static byte[] classOf(String name, Consumer<ClassBuilder> members) { return ClassFile.of().build(ClassDesc.of(name), members); }

    static byte[] filler(int size) { return classOf("Filler", type -> type.with(SourceDebugExtensionAttribute.of(new byte[size]))); }

    static void withMethods(ClassBuilder type, int count) {
        for (int i = 0; i < count; i++) type.withMethodBody("m" + i, MTD_void, ACC_PUBLIC, CodeBuilder::return_);
    }

    static MemoryPoolMXBean pool() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(each -> each.getName().equals("Metaspace")).findFirst().get();
    }

    static OutOfMemoryError keepUntilFull(Step step) throws Throwable {
        try {
            for (int number = 0; ; number++) kept.add(step.take(number));
        } catch (OutOfMemoryError e) {
            return e;
        }
    }

    static void exhaustAndRecover(Step step) throws Throwable {
        step.take(0);  // What it needs of the library is loaded while there is room.
        OutOfMemoryError error = keepUntilFull(step);
        error.printStackTrace();
        kept.clear();
        step.take(0);
        System.out.println("recovered");
    }

    static void churn(int count, Step step) throws Throwable {
        for (int number = 0; number < count; number++) step.take(number);
        long peak = pool().getPeakUsage().getUsed();
        var collectors = ManagementFactory.getGarbageCollectorMXBeans().stream();
        long full = collectors.filter(each -> each.getName().equals("G1 Old Generation")).findFirst().get().getCollectionCount();
        System.out.println((peak >> 20) + " " + full);
    }

    static Loader initiatingLoader() throws Exception {
        Loader loader = new Loader();
        Class.forName("Metadata", false, loader);
        return loader;
    }

    static Object layerOfOneModule() {
        var packages = IntStream.range(0, 50).mapToObj(i -> "p" + i).collect(Collectors.toSet());
        var reference = new ModuleReference(ModuleDescriptor.newModule("m").version("1").packages(packages).build(), null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return name.equals("m") ? Optional.of(reference) : Optional.empty(); }
            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        Loader loader = new Loader();
        ModuleLayer.boot().defineModules(ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("m")), _ -> loader);
        return loader;
    }

    // The limit is all but reached, and each collection has much to mark.
    static void thrash() throws Throwable {
        byte[] bytes = filler(10_000);
        Step step = _ -> MethodHandles.lookup().defineHiddenClass(bytes, false);
        List<Object> live = Stream.generate(Object::new).limit(500_000).toList();
        keepUntilFull(step);
        kept.subList(0, 5).clear();
        try {
            for (int i = 0; i < 10_000; i++) step.take(i);
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
        Reference.reachabilityFence(live);
    }

    // Each of its methods needs a profile of 64 KB, and resolves an entry of its own.
    static Runnable worker() throws Exception {
        ClassDesc self = ClassDesc.of("Worker");
        MethodTypeDesc takesObject = MethodTypeDesc.of(CD_void, CD_Object);
        return (Runnable) new Loader().define(classOf("Worker", type -> {
            type.withFlags(ACC_PUBLIC).withInterfaceSymbols(ClassDesc.of("java.lang.Runnable"));
            type.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            for (int m = 0; m < 1000; m++) {
                type.withMethodBody("m" + m, takesObject, ACC_STATIC, code -> code.aload(0).ifThen(Opcode.IFNONNULL, rare -> {
                    for (int i = 0; i < 1500; i++) rare.aload(0).checkcast(CD_String).pop();
                }).return_());
            }
            type.withMethodBody("run", MTD_void, ACC_PUBLIC, code -> {
                for (int m = 0; m < 1000; m++) code.aconst_null().invokestatic(self, "m" + m, takesObject);
                code.return_();
            });
        })).getConstructor().newInstance();
    }

    // Linking each of them makes an itable of 80 KB.
    static List<Class<?>> unlinkedClasses() {
        Loader loader = new Loader();
        loader.define(classOf("Api", type -> withMethods(type.withFlags(ACC_INTERFACE | ACC_ABSTRACT), 20_000)));
        loader.define(classOf("Base", type -> type.withInterfaceSymbols(API)));
        return IntStream.range(0, 1000).<Class<?>>mapToObj(i -> loader.define(classOf("C" + i, type -> withMethods(type.withSuperclass(BASE), 1)))).toList();
    }

    static void fillTheSpace() throws Throwable {
        Runnable worker = worker();
        List<Class<?>> unlinked = unlinkedClasses();
        Step link = number -> Class.forName(unlinked.get(number).getName(), true, unlinked.get(number).getClassLoader());
        link.take(0);
        byte[] bytes = filler(4 << 20);
        System.out.println(keepUntilFull(_ -> new Loader().define(bytes)));
        for (int i = 0; i < 100; i++) worker.run();
        System.out.println("ran without profiles");
        OutOfMemoryError error = keepUntilFull(link);
        kept.clear();
        System.out.println(error);
        for (int number = 0; number < unlinked.size(); number++) link.take(number);
        System.out.println("recovered");
    }

    // All the overloads bind to one function, and each gets a large wrapper.
    static void fillTheCodeSpace() throws Throwable {
        System.loadLibrary("natives");
        int groups = 150, groupSize = 200;
        ClassDesc self = ClassDesc.of("Natives");
        IntFunction<MethodTypeDesc> typeOf = i -> MethodTypeDesc.of(CD_void, Collections.nCopies(250, BASE)).insertParameterTypes(0, ClassDesc.of("T" + i));
        MethodHandles.lookup().defineClass(classOf("Natives", type -> {
            for (int i = 0; i < groups * groupSize; i++) type.withMethod("call", typeOf.apply(i), ACC_STATIC | ACC_NATIVE, _ -> {});
        }));
        System.out.println(keepUntilFull(group -> MethodHandles.lookup().defineHiddenClass(classOf("Caller", type ->
                type.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> {
                    for (int i = 0; i < groupSize; i++) {
                        for (int argument = 0; argument <= 250; argument++) code.aconst_null();
                        code.invokestatic(self, "call", typeOf.apply(group * groupSize + i));
                    }
                    code.return_();
                })), true)));
    }

    static native int countGlobalReferences();

    // Takes all that malloc has, and then needs the VM to parse, verify and link.
    @SuppressWarnings("removal")
    static void fillNativeMemory() throws Throwable {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        byte[] bytes = classOf("Large", type -> withMethods(type, 5_000));
        for (long size = 64 << 20; size >= 16; size /= 4) {
            try {
                while (true) unsafe.allocateMemory(size);
            } catch (OutOfMemoryError e) {
                continue;
            }
        }
        System.out.println(Class.forName("Large", true, new Loader().define(bytes).getClassLoader()));
    }

    static void defineSubclassesOfALargeClass() {
        Loader loader = new Loader();
        loader.define(classOf("Base", type -> withMethods(type, 2_000)));
        for (int i = 0; i < 30_000; i++) loader.define(classOf("C" + i, type -> type.withSuperclass(BASE)));
        System.out.println("defined");
    }

    static void loadAModule() throws Exception {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.xml");
        for (Path file : Files.walk(root).toList()) {
            String name = root.relativize(file).toString().replace('/', '.');
            if (name.endsWith(".class") && !name.contains("-")) Class.forName(name.substring(0, name.length() - 6), false, null).getDeclaredConstructors();
        }
        System.out.println(pool().getUsage().getUsed());
    }

    static void printResidentGrowth(int count, Step step) throws Throwable {
        Callable<Long> residentPages = () -> Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
        long before = residentPages.call();
        for (int number = 0; number < count; number++) kept.add(step.take(number));
        System.out.println((residentPages.call() - before) * 4096 >> 20);
    }

    public static void main(String[] args) throws Throwable {
        byte[] small = filler(2_000);
        byte[] wordy = classOf("Wordy", type -> type.constantPool().utf8Entry("x".repeat(60_000)));
        switch (args[0]) {
            case "dead loaders" -> churn(800_000, _ -> initiatingLoader());
            case "dead hidden classes" -> churn(30_000, _ -> MethodHandles.lookup().defineHiddenClass(small, false));
            case "dead texts" -> printResidentGrowth(8_000, number -> MethodHandles.lookup()
                    .defineHiddenClass(classOf("Wordy", type -> type.constantPool().utf8Entry(number + "x".repeat(60_000))), false) != null);
            case "shared texts" -> printResidentGrowth(4_000, _ -> new Loader().define(wordy));
            case "loaders" -> exhaustAndRecover(_ -> initiatingLoader());
            case "modules" -> exhaustAndRecover(_ -> layerOfOneModule());
            case "thrash" -> thrash();
            case "space" -> fillTheSpace();
            case "natives" -> fillTheCodeSpace();
            case "global references" -> {
                System.loadLibrary("natives");
                System.out.println(countGlobalReferences());
            }
            case "malloc" -> fillNativeMemory();
            case "subclasses" -> defineSubclassesOfALargeClass();
            case "module" -> loadAModule();
            default -> System.out.println(pool().getUsage().getMax());
        }
    }
}
