// java.lang.LiveStackFrame: the locals, operands and monitors of running and of suspended frames.
// flags: --add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import module java.base;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class LiveFrames {
    static final ContinuationScope SCOPE = new ContinuationScope("test");
    static final Object OUTER = "outer lock", INNER = "inner lock";
    static Class<?> live;

    static Object call(Class<?> type, Object target, String name) {
        try {
            Method method = type.getDeclaredMethod(name);
            method.setAccessible(true);
            return method.invoke(target);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static List<Object> slots(StackWalker.StackFrame frame, String kind) {
        System.gc();
        return Arrays.asList((Object[]) call(live, frame, kind));
    }

    /** Where a number lies in its slot is left to the VM, but for an int. */
    static void show(StackWalker walker) {
        walker.forEach(frame -> {
            if (!frame.getMethodName().equals("subject")) return;
            List<Object> locals = slots(frame, "getLocals");
            Object number = locals.get(1);
            System.out.println(locals.size() + " locals: " + locals.get(0) + ", "
                + (int) (long) call(number.getClass().getSuperclass(), number, "longValue") + ", " + locals.get(2)
                + "; operands " + slots(frame, "getStack") + "; monitors " + new TreeSet<>(slots(frame, "getMonitors")));
        });
    }

    static String subject(String text, int number, Object nothing, Supplier<String> action) {
        synchronized (OUTER) {
            synchronized (INNER) {
                return text.concat(action.get()) + text + number + nothing;
            }
        }
    }

    static volatile boolean isHot;
    static volatile String escaped;  // Either VM may show null for an object that it has done without.

    public static void main(String[] args) throws Exception {
        live = Class.forName("java.lang.LiveStackFrame");
        StackWalker walker = (StackWalker) call(live, null, "getStackWalker");
        Supplier<String> look = () -> {
            if (isHot) show(walker);
            return "";
        };
        for (int i = 0; i <= 30_000; i++) {
            isHot = i % 15_000 == 0;
            subject(escaped = "text " + i, -i, null, look);
        }

        Method forContinuation = live.getDeclaredMethod("getStackWalker", Continuation.class);
        forContinuation.setAccessible(true);
        Continuation suspended = new Continuation(SCOPE, () -> suspend("frozen".repeat(2), 7));
        suspended.run();
        ((StackWalker) forContinuation.invoke(null, suspended)).forEach(frame -> {
            if (frame.getMethodName().equals("suspend")) System.out.println("suspended: " + slots(frame, "getLocals").get(0));
        });
        suspended.run();
        wide(walker, 0x1234_5678_9ABCL);
    }

    // A long is in the second of its slots.
    static void wide(StackWalker walker, long number) {
        List<Object> locals = slots(walker.walk(frames -> frames.findFirst()).get(), "getLocals");
        for (Object slot : locals.subList(1, 3)) System.out.println(call(slot.getClass().getSuperclass(), slot, "longValue"));
        System.out.println(walker != null && number != 0);
    }

    static void suspend(String text, int number) {
        Continuation.yield(SCOPE);
        System.out.println(text + number);
    }
}
