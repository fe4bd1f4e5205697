// Where a trace starts, what it keeps alive, and what the VM's own errors carry.
// flags: -Xmx32m
import module java.base;

public class Backtraces {
    static class Refilled extends Exception {
        @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }
    static class Wrapper extends Exception { Wrapper() { super(new IllegalStateException()); } }
    public static class Thrower implements Supplier<Throwable> { public Throwable get() { return new Throwable(); } }

    static Object[] kept;

    public static void main(String[] args) throws Exception {
        System.out.println("overridden: " + top(new Refilled()) + ", made inside a constructor: " + top(new Wrapper().getCause()));
        System.out.println("depth limit: " + deep(1_500).getStackTrace().length);
        System.out.println("explicit null pointer: " + new NullPointerException().getMessage());
        System.out.println("reflected null pointer: " + NullPointerException.class.getConstructor().newInstance().getMessage());

        Throwable orphan = fromOwnLoader();
        System.gc();
        System.out.println("after its loader is dropped: " + orphan.getStackTrace()[0]);

        System.out.println("class only: " + StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO)
            .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList()));
        Backtraces.class.getDeclaredMethod("showReflection").invoke(null);

        for (int length : new int[] {Integer.MAX_VALUE, 1 << 30}) {
            try {
                kept = new Object[length];
            } catch (OutOfMemoryError e) {
                System.out.println(e + " in " + top(e));
            }
        }
        for (int round = 0; round < 6; round++) {
            try {
                while (true) kept = new Object[] {kept, new long[100]};
            } catch (OutOfMemoryError e) {
                kept = null;
                System.out.println(e + (round == 0 ? " in " + top(e) : ""));
            }
        }
        try {
            deep(Integer.MAX_VALUE);
        } catch (StackOverflowError e) {
            System.out.println(e + " in " + top(e) + ", cause " + e.getCause());
        }
    }

    static void showReflection() {
        System.out.println("with reflection: " + StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES)
            .walk(frames -> frames.map(frame -> frame.getMethodName() + " " + frame.isNativeMethod()).toList()));
    }

    @SuppressWarnings("unchecked")
    static Throwable fromOwnLoader() throws Exception {
        URL[] path = {Backtraces.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader("own", path, null)) {
            return ((Supplier<Throwable>) loader.loadClass("Backtraces$Thrower").getConstructor().newInstance()).get();
        }
    }

    static Throwable deep(int calls) { return calls == 0 ? new Throwable() : deep(calls - 1); }

    static String top(Throwable e) { return e.getStackTrace()[0].getMethodName(); }
}
