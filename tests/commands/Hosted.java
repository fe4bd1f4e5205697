import java.lang.foreign.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Meets what its argument says of the host or of native code. hosted.c and host.c call into it. */
public class Hosted {
    static volatile double least = Double.MIN_NORMAL, one = 1, three = 3;

    static native void onOddThread(String method, long upcall);
    static native void flushToZero();
    static native void keepToOneProcessor();
    static native Object makeLocals(int count);
    static native void watchExit();

    static boolean roundsAsJava() { return least / 2 > 0 && Double.doubleToRawLongBits(one / three) == 0x3fd5555555555555L; }

    static void reportRounding() {
        System.out.println(roundsAsJava());
        System.out.println(CompletableFuture.supplyAsync(Hosted::roundsAsJava, task -> new Thread(task).start()).join());
    }

    static MemorySegment upcall() throws ReflectiveOperationException {
        MethodHandle target = MethodHandles.lookup().findStatic(Hosted.class, "reportRounding", MethodType.methodType(void.class));
        return Linker.nativeLinker().upcallStub(target, FunctionDescriptor.ofVoid(), Arena.global());
    }

    static int length(int[] array) { return array.length; }

    /** Optimized code finds the null by faulting. */
    static void meetNull() {
        int[] array = {};
        try {
            for (int i = 1; ; i++) length(i == 100_000 ? null : array);
        } catch (NullPointerException e) {
            System.out.println("caught");
        }
    }

    static int recurse() { return recurse() + 1; }

    static void overflow() {
        try {
            recurse();
        } catch (StackOverflowError e) {
            System.out.println("overflowed");
        }
    }

    static void startThread() throws InterruptedException {
        Thread thread = new Thread(null, Hosted::overflow, "small", 1 << 16);
        thread.start();
        thread.join();
    }

    static void printHome() { System.out.println(System.getProperty("java.home")); }

    /** The clock's flag in the futex call that a thread is waiting in. */
    static boolean waitsOnWallClock(Runnable wait) throws Exception {
        Path[] task = new Path[1];
        Thread thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                task[0] = Path.of("/proc/thread-self").toRealPath();
            } catch (java.io.IOException e) {
                throw new AssertionError(e);
            }
            while (true) wait.run();
        });
        for (;; Thread.sleep(5)) {
            if (thread.getState() != Thread.State.TIMED_WAITING) continue;
            String[] call = Files.readString(task[0].resolve("syscall")).split(" ");
            if (call[0].equals("202") && !call[4].equals("0x0")) return (Long.decode(call[2]) & 256) != 0;
        }
    }

    static void followLimits() throws Exception {
        Files.writeString(Path.of("my groups/cpu.max"), "50000 100000\n");
        Files.writeString(Path.of("my groups/memory.max"), (128 << 20) + "\n");
        Thread.sleep(1200);
        System.out.println(Runtime.getRuntime().availableProcessors());
        List<byte[]> kept = new ArrayList<>();
        try {
            while (true) kept.add(new byte[1 << 16]);
        } catch (OutOfMemoryError e) {
            int mebibytes = kept.size() >> 4;
            kept.clear();
            System.out.println(mebibytes);
        }
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("hosted");
        switch (args[0]) {
            case "meetNull", "reportRounding" -> onOddThread(args[0], 0);
            case "upcall" -> onOddThread("", upcall().address());
            case "critical" -> Linker.nativeLinker().downcallHandle(upcall(), FunctionDescriptor.ofVoid(), Linker.Option.critical(false)).invoke();
            case "flush" -> {
                flushToZero();
                System.out.println(roundsAsJava());
            }
            case "affinity" -> {
                keepToOneProcessor();
                System.out.println(Runtime.getRuntime().availableProcessors());
            }
            case "locals" -> {
                var last = new WeakReference<>(makeLocals(5_000_000));
                System.out.println(last.get());
                System.gc();
                System.out.println(last.get());
            }
            case "return" -> watchExit();
            case "exit" -> {
                watchExit();
                System.exit(0);
            }
            case "overflow" -> overflow();
            case "park" -> System.out.println(waitsOnWallClock(() -> LockSupport.parkUntil(System.currentTimeMillis() + 60_000))
                + " " + waitsOnWallClock(() -> LockSupport.parkNanos(60_000_000_000L)));
            case "limits" -> followLimits();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
