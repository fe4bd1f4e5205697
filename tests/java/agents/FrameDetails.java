// Locals without a table of variables, native receivers, steps, pops below method handles, constants
// of a class that is only prepared, and the monitors of objects that an optimizer may remove.
// flags: -agentpath:{built}/libframe_details.so --enable-native-access=ALL-UNNAMED
// native: frame_details.c
import module java.base;
import static java.lang.constant.ConstantDescs.*;

public class FrameDetails {
    public static native void listSlots(int count);
    static native void watchWaits(boolean on);
    static native void stepFromCatch();
    static native void step(boolean on);
    static native void popAtEntry(Class<?> type, String method, boolean steps);
    static native void listMonitors();
    static native void watchPreparation();

    // The step after a pop is shown even here, where others are not.
    static class Initialized {
        static int result = target(8);
    }

    static class Constants {
        static final int NUMBER = 42;
        static int changing = 7;
    }

    public static void main(String[] args) throws Throwable {
        slots();
        waiter();
        Thread.startVirtualThread(FrameDetails::waiter).join();
        steps();
        pops();
        popAtEntry(FrameDetails.class, "target", true);
        System.out.println(Initialized.result);
        watchPreparation();
        System.out.println(Constants.changing);
        for (int i = 30_000; i >= 0; i--) lockNew(i);
    }

    // Slots 0 to 3 are an int, a string and a long. Slot 4 is set later, and slot 5 on one path only.
    static void slots() throws Throwable {
        MethodTypeDesc type = MethodTypeDesc.of(CD_void, CD_int, CD_String, CD_long);
        Consumer<CodeBuilder> list = code ->
                code.bipush(7).invokestatic(ClassDesc.of("FrameDetails"), "listSlots", MethodTypeDesc.of(CD_void, CD_int));
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Bare"), builder ->
                builder.withMethodBody("run", type, ClassFile.ACC_STATIC, code -> {
                    list.accept(code);
                    code.iconst_4().istore(4).iload(0).ifThen(then -> then.iconst_5().istore(5));
                    list.accept(code);
                    code.return_();
                }));
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        lookup.findStatic(lookup.defineClass(bytes), "run", type.resolveConstantDesc(lookup)).invoke(0, "text", 3L);
    }

    static void waiter() {
        Object lock = new Object();
        watchWaits(true);
        synchronized (lock) {
            try { lock.wait(1); } catch (InterruptedException e) { throw new AssertionError(e); }
        }
        watchWaits(false);
    }

    static void recurse(int depth) {
        if (depth > 0) recurse(depth - 1);
    }

    static void steps() {
        Error error = new Error();
        stepFromCatch();
        try {
            throw error;
        } catch (Error e) {
            recurse(2);
        }
        step(false);
    }

    interface Target {
        int target(int a, long b, Object c, int d, int e, int f);
    }

    static class Instance implements Target {
        public int target(int a, long b, Object c, int d, int e, int f) { return say(a, b, c, d, e, f); }
    }

    static int target(int a) { return say(a); }

    static int say(Object... arguments) {
        System.out.println("called with " + Arrays.toString(arguments));
        return arguments.length;
    }

    static void pops() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle direct = lookup.findStatic(FrameDetails.class, "target", MethodType.methodType(int.class, int.class));
        popAtEntry(FrameDetails.class, "target", false);
        System.out.println((int) direct.invokeExact(7));
        MethodType type = MethodType.methodType(int.class, int.class, long.class, Object.class, int.class, int.class, int.class);
        for (Class<?> named : List.of(Instance.class, Target.class)) {
            MethodHandle handle = lookup.findVirtual(named, "target", type).bindTo(new Instance());
            popAtEntry(Instance.class, "target", false);
            System.out.println((int) handle.invokeExact(1, 2L, (Object) "three", 4, 5, 6));
        }
    }

    static class Outer {}

    static class Inner {
        synchronized void hold(int left) { maybeList(left); }
    }

    // Recursion keeps the last call out of line, so the frames that hold the locks stay optimized.
    static void maybeList(int left) { bounce(left, 12); }

    static void bounce(int left, int depth) {
        if (depth > 0) bounce(left, depth - 1);
        else if (left == 0) listMonitors();
    }

    static void lockNew(int left) {
        synchronized (new Outer()) { new Inner().hold(left); }
    }
}
