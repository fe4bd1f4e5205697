// Hot swap under running frames, through every way of calling; what is refused; and the order of agents.
// flags: -agentpath:{built}/libredefinition.so -Xbatch --enable-native-access=ALL-UNNAMED
// native: redefinition.c
import module java.base;

public class Redefinition {
    static native String redefine(Class<?> type, byte[] bytes);
    static native String retransform(Class<?> type, char mark);
    static native String callFromC(Object receiver);
    static native boolean callerIsObsolete();
    static native boolean lastObsoleteIsRunningOrInvalid();
    static native Method reflectLastObsolete(Class<?> type);
    static native void transformAtLoad();

    @Retention(RetentionPolicy.RUNTIME)
    @interface Note { String value(); }

    interface Named {
        default String name() { return "default-v1"; }
    }

    @Note("class-v1")
    static class Subject implements Named {
        static int state;

        @Note("method-v1")
        String version() { return "v1"; }
        static Throwable trace() { return new Throwable(); }
        static StackWalker.StackFrame frame() {
            return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(Stream::findFirst).get();
        }
        static Supplier<String> lambda() { return () -> "lambda-v1"; }
        static boolean unchanged(Runnable pause) { pause.run(); return callerIsObsolete(); }

        // After the pause, it still has to resolve constants of its own, old pool.
        static String running(Runnable pause) {
            pause.run();
            try {
                throw new UncheckedIOException("running-v1 " + state, new IOException());
            } catch (UncheckedIOException e) {
                return e.getMessage() + ", calls " + new Subject().version() + ", obsolete " + callerIsObsolete()
                        + " " + reflectLastObsolete(Subject.class).getName();
            }
        }
    }

    static class Child extends Subject {}

    static class Folding {
        static int fold(IntUnaryOperator first, IntUnaryOperator second) {
            int hash = 0;
            for (int i = 0; i < 1_000; i++) hash = 31 * hash + second.applyAsInt(first.applyAsInt(i));
            return hash;
        }
        static int outer(IntUnaryOperator first, IntUnaryOperator second) { return fold(first, second) - fold(second, first); }
    }

    static class Marked {
        static String marks() { return "marks:--"; }
    }

    public static void main(String[] args) throws Throwable {
        Subject.state = 7;
        Subject child = new Child();
        Supplier<String> lambda = Subject.lambda();
        Method reflected = Subject.class.getDeclaredMethod("version");
        MethodHandle handle = MethodHandles.lookup().unreflect(reflected);
        Callable<String> everyWay = () -> child.version() + " " + child.name() + " " + lambda.get() + " " + reflected.invoke(child) + " "
                + invoke(handle, child) + " " + callFromC(child);

        for (String version : List.of("v2", "v3")) {
            for (int i = 0; i < 5_000; i++) everyWay.call();
            System.out.println(Subject.running(() -> System.out.println(redefine(Subject.class, edited(Subject.class, version))
                    + " " + redefine(Named.class, edited(Named.class, version)))));
            System.gc();
            System.out.println(everyWay.call() + " " + Subject.lambda().get() + " " + Subject.class.getAnnotation(Note.class).value()
                    + " " + Subject.class.getDeclaredMethod("version").getAnnotation(Note.class).value());
        }
        System.out.println("equivalent code is obsolete: " + Subject.unchanged(() -> redefine(Subject.class, edited(Subject.class, "v3"))));
        oldVersionsInUse();
        movedCalls();
        refusals();
        System.out.println("after the refusals: " + everyWay.call());

        transformAtLoad();
        System.out.println(Marked.marks());
        for (char mark : "b-".toCharArray()) System.out.println(retransform(Marked.class, mark) + " " + Marked.marks());
        System.out.println(redefine(Marked.class, bytesOf(Marked.class)) + " " + Marked.marks());
    }

    static String invoke(MethodHandle handle, Subject receiver) {
        try { return (String) handle.invokeExact(receiver); } catch (Throwable e) { throw new AssertionError(e); }
    }

    static String become(String version) { return redefine(Subject.class, edited(Subject.class, version)); }

    // Each holds a version of its own, while later ones take the place of those that are unloaded.
    static void oldVersionsInUse() throws Exception {
        become("v4");
        Throwable trace = Subject.trace();
        become("v5");
        StackWalker.StackFrame frame = Subject.frame();
        Semaphore paused = new Semaphore(0), resumed = new Semaphore(0);
        List<Future<String>> answers = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofVirtual(), Thread.ofPlatform())) {
            become("w" + answers.size());
            FutureTask<String> answer = new FutureTask<>(() -> Subject.running(() -> { paused.release(); resumed.acquireUninterruptibly(); }));
            answers.add(answer);
            builder.start(answer);
            paused.acquire();
        }
        for (int i = 0; i < 6; i++) {
            become("x" + i);
            if (i % 2 == 0) System.gc();
        }
        resumed.release(2);
        System.out.println(trace.getStackTrace()[0].getMethodName() + " " + frame.toStackTraceElement().getMethodName() + frame.getDescriptor());
        for (Future<String> answer : answers) System.out.println(answer.get());
        System.gc();
        System.out.println(become("y0") + " " + lastObsoleteIsRunningOrInvalid());
        for (int i = 1; i < 4; i++) {
            become("y" + i);
            System.gc();
            System.out.println(Subject.class.getDeclaredMethod("version").getAnnotation(Note.class).value()
                    + " " + Subject.class.getDeclaredMethod("lambda").getGenericReturnType());
        }
    }

    // The profile by calling context outlives the bytecode that it describes.
    static void movedCalls() {
        List<IntUnaryOperator> operators = List.of(n -> n ^ 5, n -> n >> 1, n -> n * n, n -> n % 7);
        for (int shift = 1; shift <= 8; shift *= 2) {
            long sum = 0;
            for (int i = 0; i < 20; i++) sum += Folding.fold(operators.get(i % 4), operators.get(i % 3));
            for (int i = 0; i < 600; i++) sum += Folding.outer(operators.get(shift % 4), operators.get(3));
            int nops = shift;
            byte[] moved = ClassFile.of().transformClass(ClassFile.of().parse(bytesOf(Folding.class)), ClassTransform.transformingMethodBodies((code, each) -> {
                if (each instanceof InvokeInstruction) for (int i = 0; i < nops; i++) code.nop();
                code.with(each);
            }));
            System.out.println(sum + " " + redefine(Folding.class, moved));
        }
    }

    static void refusals() {
        refuse("added method", ClassTransform.endHandler(type -> type.withMethod("extra", ConstantDescs.MTD_void, ClassFile.ACC_NATIVE, method -> {})));
        refuse("deleted method", ClassTransform.dropping(each -> each instanceof MethodModel method && method.methodName().equalsString("unchanged")));
        refuse("deleted field", ClassTransform.dropping(each -> each instanceof FieldModel));
        refuse("no interface", ClassTransform.dropping(each -> each instanceof Interfaces));
        refuse("no nest", ClassTransform.dropping(each -> each instanceof NestHostAttribute));
        refuse("final class", (type, each) -> { if (each instanceof AccessFlags) type.withFlags(ClassFile.ACC_FINAL); else type.with(each); });
        refuse("public methods", ClassTransform.transformingMethods(method -> method.methodName().equalsString("version"),
                (method, each) -> { if (each instanceof AccessFlags) method.withFlags(ClassFile.ACC_PUBLIC); else method.with(each); }));
        refuse("future version", (type, each) -> type.with(each instanceof ClassFileVersion ? ClassFileVersion.of(99, 0) : each));
        System.out.println("another class: " + redefine(Subject.class, bytesOf(Child.class)));
        System.out.println("cut short: " + redefine(Subject.class, Arrays.copyOf(bytesOf(Subject.class), 100)));
        System.out.println("array: " + redefine(int[].class, bytesOf(Subject.class)));
    }

    static void refuse(String name, ClassTransform change) {
        System.out.println(name + ": " + redefine(Subject.class, ClassFile.of().transformClass(ClassFile.of().parse(bytesOf(Subject.class)), change)));
    }

    // With a new pool, so that no index means what it did.
    static byte[] edited(Class<?> type, String version) {
        byte[] bytes = new String(bytesOf(type), StandardCharsets.ISO_8859_1).replace("v1", version).getBytes(StandardCharsets.ISO_8859_1);
        return ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL).transformClass(ClassFile.of().parse(bytes), ClassTransform.ACCEPT_ALL);
    }

    static byte[] bytesOf(Class<?> type) {
        try (var in = type.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
