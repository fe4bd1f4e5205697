// Two threads initialise the first subclasses of a class at once, while the VM is slow to stop the world.
// Neither may go on while code runs that counts on there being none.
// flags: -Xbatch --enable-native-access=ALL-UNNAMED
import module java.base;

public class RacingSubclasses {
    static class Shape { int corners() { return 0; } }
    static class Triangle extends Shape { @Override int corners() { return 3; } }
    static class Square extends Shape { @Override int corners() { return 4; } }

    static int cornersOf(Shape shape) { return shape.corners(); }

    static final MethodHandle SLEEP_WITHOUT_SAFEPOINT = Linker.nativeLinker().downcallHandle(
        Linker.nativeLinker().defaultLookup().findOrThrow("usleep"),
        FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT), Linker.Option.critical(false));

    static final CountDownLatch go = new CountDownLatch(1);

    interface Step { void run() throws Throwable; }

    static Thread after(int millis, Step step) {
        return Thread.ofPlatform().start(() -> {
            try {
                go.await();
                Thread.sleep(millis);
                step.run();
            } catch (Throwable t) {
                throw new AssertionError(t);
            }
        });
    }

    public static void main(String[] args) throws Throwable {
        SLEEP_WITHOUT_SAFEPOINT.invokeExact(1);
        int[] corners = new int[2];
        Thread slow = after(0, () -> { SLEEP_WITHOUT_SAFEPOINT.invokeExact(400_000); });
        List<Thread> threads = List.of(
            after(100, slow::getStackTrace),
            after(170, () -> corners[0] = cornersOf(new Triangle())),
            after(240, () -> corners[1] = cornersOf(new Square())));
        Shape plain = new Shape();
        for (int i = 0; i < 20_000; i++) cornersOf(plain);
        go.countDown();
        for (Thread thread : threads) thread.join();
        System.out.println(Arrays.toString(corners));
    }
}
