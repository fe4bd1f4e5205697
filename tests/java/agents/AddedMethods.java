// Redefinitions that add and delete methods, and that wrap native ones as BlockHound does.
// flags: -agentpath:{built}/libadded_methods.so -XX:+AllowRedefinitionToAddDeleteMethods -Xbatch --enable-native-access=ALL-UNNAMED
// native: added_methods.c
import module java.base;
import static java.lang.classfile.ClassFile.*;

public class AddedMethods {
    static native String redefine(Class<?> type, byte[] bytes);
    static native String methodsOf(Class<?> type);
    static native int callFromC(Class<?> type, String name);
    static native int register(Class<?> type);

    static class Subject {
        static int run() { return 0; }
        static int pausing(Runnable pause) { pause.run(); return doomed(); }
        private static int doomed() { return 5; }
        private static Throwable trace() { return new Throwable(); }
        private int overridable() { return 0; }
    }

    static class Natives {
        static native int byName(int n);
        static native int neverCalled(int n);
        native int registered(int n);
    }

    static final ClassDesc SUBJECT = Subject.class.describeConstable().get();
    static final MethodTypeDesc GIVES_INT = MethodTypeDesc.of(ConstantDescs.CD_int);
    static final int PRIVATE_STATIC = ACC_PRIVATE | ACC_STATIC;

    public static void main(String[] args) throws Throwable {
        adding();
        deleting();
        for (int flags : new int[] {ACC_PRIVATE, ACC_STATIC, ACC_PUBLIC | ACC_FINAL}) System.out.println(become(with("extra", flags, 1)));
        System.out.println(become(without("overridable")));
        wrappingNatives();
    }

    static void adding() throws Throwable {
        for (int value : new int[] {7, 8}) {
            System.out.println(become(calling("extra", false).andThen(with("extra", PRIVATE_STATIC, value))));
            System.gc();
            Method extra = Subject.class.getDeclaredMethod("extra");
            MethodHandle handle = MethodHandles.lookup().unreflect(extra);
            System.out.println(extra + " " + sumOf(Subject::run) + " " + extra.invoke(null) + " " + (int) handle.invokeExact()
                    + " " + callFromC(Subject.class, "extra"));
        }
        describe();
        become(ClassTransform.ACCEPT_ALL);
        System.out.println(become(calling("extra", true).andThen(with("extra", ACC_PRIVATE | ACC_FINAL, 9))) + " " + sumOf(Subject::run));
        describe();
    }

    static void deleting() throws Throwable {
        IntSupplier caller = () -> Subject.doomed();
        MethodHandle handle = MethodHandles.lookup().findStatic(Subject.class, "doomed", MethodType.methodType(int.class));
        Method reflected = Subject.class.getDeclaredMethod("doomed");
        Throwable trace = Subject.trace();
        System.out.println(sumOf(caller) + " " + (int) handle.invokeExact() + " " + reflected.invoke(null));
        attempt("a running frame", () -> Subject.pausing(() -> System.out.println(become(without("doomed").andThen(without("trace"))))));
        System.out.println(become(without("doomed").andThen(without("trace"))));
        System.gc();
        for (int i = 0; i < 2; i++) attempt("a call", () -> sumOf(caller));
        attempt("a handle", () -> (int) handle.invokeExact());
        attempt("reflection", () -> reflected.invoke(null));
        attempt("a search", () -> Subject.class.getDeclaredMethod("doomed"));
        System.out.println(trace.getStackTrace()[0].getMethodName());
        describe();
        System.out.println(become(ClassTransform.ACCEPT_ALL) + " " + Subject.pausing(() -> {}));
        describe();
    }

    static void wrappingNatives() throws Exception {
        Natives natives = new Natives();
        System.out.println(Natives.byName(1) + " " + register(Natives.class) + " " + natives.registered(1));
        for (ClassTransform change : List.of(AddedMethods::wrap, AddedMethods::wrap, ClassTransform.ACCEPT_ALL)) {
            System.out.println(redefine(Natives.class, edited(Natives.class, change)) + " " + Natives.class.getDeclaredMethod("byName", int.class));
            System.gc();
            System.out.println(sumOf(() -> Natives.byName(1)) + " " + Natives.neverCalled(1) + " " + sumOf(() -> natives.registered(1)));
        }
    }

    // The wrapper adds 100.
    static void wrap(ClassBuilder type, ClassElement element) {
        if (!(element instanceof MethodModel method) || !method.flags().has(AccessFlag.NATIVE)) {
            type.with(element);
            return;
        }
        String name = method.methodName().stringValue();
        int flags = method.flags().flagsMask();
        boolean isStatic = method.flags().has(AccessFlag.STATIC);
        type.withMethod("wrapped$" + name, method.methodTypeSymbol(), flags | ACC_PRIVATE | ACC_FINAL, _ -> {});
        type.withMethodBody(name, method.methodTypeSymbol(), flags & ~ACC_NATIVE, code -> {
            if (!isStatic) code.aload(0);
            code.iload(code.parameterSlot(0));
            code.invoke(isStatic ? Opcode.INVOKESTATIC : Opcode.INVOKESPECIAL, Natives.class.describeConstable().get(), "wrapped$" + name, method.methodTypeSymbol(), false);
            code.bipush(100).iadd().ireturn();
        });
    }

    interface Attempt { Object run() throws Throwable; }

    static void attempt(String what, Attempt attempt) {
        try {
            System.out.println(what + " gives " + attempt.run());
        } catch (Throwable e) {
            System.out.println(what + " throws " + (e instanceof InvocationTargetException ? e.getCause() : e).getClass().getName());
        }
    }

    static int sumOf(IntSupplier call) {
        int sum = 0;
        for (int i = 0; i < 20_000; i++) sum += call.getAsInt();
        return sum;
    }

    static void describe() {
        System.out.println(Arrays.stream(Subject.class.getDeclaredMethods()).map(Method::getName).sorted().toList()
                + " " + Arrays.stream(methodsOf(Subject.class).split(" ")).sorted().toList());
    }

    static ClassTransform with(String name, int flags, int value) {
        return ClassTransform.endHandler(type -> type.withMethodBody(name, GIVES_INT, flags, code -> code.loadConstant(value).ireturn()));
    }

    static ClassTransform without(String name) {
        return ClassTransform.dropping(each -> each instanceof MethodModel method && method.methodName().equalsString(name));
    }

    // Of `run`.
    static ClassTransform calling(String name, boolean onInstance) {
        return without("run").andThen(ClassTransform.endHandler(type -> type.withMethodBody("run", GIVES_INT, ACC_STATIC, code -> {
            if (onInstance) code.new_(SUBJECT).dup().invokespecial(SUBJECT, "<init>", ConstantDescs.MTD_void);
            code.invoke(onInstance ? Opcode.INVOKEVIRTUAL : Opcode.INVOKESTATIC, SUBJECT, name, GIVES_INT, false).ireturn();
        })));
    }

    static String become(ClassTransform change) { return redefine(Subject.class, edited(Subject.class, change)); }

    static byte[] edited(Class<?> type, ClassTransform change) {
        try (var in = type.getResourceAsStream(type.getName() + ".class")) {
            return ClassFile.of().transformClass(ClassFile.of().parse(in.readAllBytes()), change);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
