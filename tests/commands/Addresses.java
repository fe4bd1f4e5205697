// Does the work that the argument names, whose result must not depend on where or how memory is mapped.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

public class Addresses {
    static volatile Object kept;

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
    }

    static long megabytes(String row) throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith(row)).findAny().get();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    record Cell(int value, Cell next) {}

    static int valueOrMinusOne(Cell cell) {
        try {
            return cell.value;
        } catch (NullPointerException e) {
            return -1;
        }
    }

    // Its one access reaches both the heap and C's memory.
    static long shuffle(MemorySegment bytes, int seed) {
        long sum = 0;
        for (int i = 0; i < 64; i++) {
            bytes.set(JAVA_BYTE, i, (byte) (bytes.get(JAVA_BYTE, 63 - i) + seed));
            sum += bytes.get(JAVA_BYTE, i);
        }
        return sum;
    }

    static int choose(int key, Object subject, Class<?> type) {
        return switch (key % 6) {
            case 0 -> subject.hashCode() == 0 ? 1 : 2;
            case 1 -> type.isInstance(subject) ? 3 : 4;
            case 2 -> type.isAssignableFrom(String.class) ? 5 : 6;
            case 3 -> subject instanceof Comparable<?> ? 7 : 8;
            case 4 -> subject.getClass().getSuperclass() == Number.class ? 9 : 10;
            default -> 11;
        };
    }

    static void work() throws Throwable {
        MemorySegment[] segments = {MemorySegment.ofArray(new byte[65]), Arena.global().allocate(65)};
        IntUnaryOperator[] steps = {x -> x + 1, x -> x * 3, x -> x ^ 5};
        Object[] subjects = {"text", 7, List.of(1), 2.5, 'c'};
        Class<?>[] types = {CharSequence.class, Number.class, Object.class, List.class};
        long sum = 0;
        Cell list = null;
        for (int i = 0; i < 60_000; i++) {
            list = i % 20_000 == 19_999 ? null : new Cell(steps[i % 3].applyAsInt(i), list);
            kept = new int[100];
            sum += valueOrMinusOne(list) + shuffle(segments[i % 2], i) + choose(i, subjects[i % 5], types[i % 4]);
            if (i == 50_000) System.gc();
        }
        System.out.println(sum + " " + segments[0].mismatch(segments[1]));
        MethodHandle strlen = function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true));
        segments[1].fill((byte) 1).set(JAVA_BYTE, 40, (byte) 0);
        segments[0].copyFrom(segments[1]);
        for (MemorySegment text : segments) System.out.println((long) strlen.invokeExact(text));
        Thread.ofVirtual().start(() -> {
            Thread.yield();
            System.out.println(new Throwable().getStackTrace()[0].getLineNumber());
        }).join();
    }

    static void reuseMemory() throws Exception {
        long dirty = 0;
        for (int round = 0; round < 4; round++) {
            byte[] bytes = new byte[32 << 20];
            for (byte each : bytes) dirty += each == 0 ? 0 : 1;
            Arrays.fill(bytes, (byte) 1);
            kept = bytes;
            kept = bytes = null;
            System.gc();
        }
        System.out.println("dirty " + dirty);
    }

    static void startIdleThreads() throws Exception {
        var started = new CountDownLatch(300);
        for (int i = 0; i < 300; i++) {
            Thread.ofPlatform().daemon().start(() -> {
                started.countDown();
                new Semaphore(0).acquireUninterruptibly();
            });
        }
        started.await();
    }

    // The second time, the C library still has the stacks of the first, and little else is left.
    static void exhaustThreads() throws Exception {
        for (int round = 0; round < 2; round++) {
            List<Thread> threads = new ArrayList<>();
            Semaphore end = new Semaphore(0);
            try {
                while (true) threads.add(Thread.ofPlatform().start(end::acquireUninterruptibly));
            } catch (OutOfMemoryError e) {
                kept = ByteBuffer.allocateDirect(1 << 20);
            }
            end.release(threads.size());
            for (Thread thread : threads) thread.join();
            Thread.sleep(100);
            System.out.println("started " + threads.size());
        }
    }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "work" -> work();
            case "reuse" -> reuseMemory();
            case "intern" -> kept = IntStream.range(0, 500_000).mapToObj(i -> Integer.toString(i).intern()).toList();
            case "exhaust" -> exhaustThreads();
            case "threads" -> startIdleThreads();
            case "lock" -> {
                MethodHandle mlockall = function("mlockall", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
                System.out.println("locked " + ((int) mlockall.invokeExact(1 /* MCL_CURRENT */) == 0));
                reuseMemory();
            }
            default -> {}
        }
        if (!args[0].equals("work")) System.out.println("resident " + megabytes("VmRSS") + ", writable " + megabytes("VmData"));
    }
}
