// What a program that never calls System.gc can count on: old garbage is found, classes that compiled
// code has inlined are unloaded, and the frames of threads that sleep through it all stay intact.
// flags: -Xmx48m
import java.io.*;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class WithoutSystemGc {
    public static class Guest implements IntUnaryOperator {
        public int applyAsInt(int value) { return value + 3; }
    }

    static final class OneShot extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final byte[][] middleAged = new byte[3000][];
    static final SplittableRandom random = new SplittableRandom(1);

    /** Replacing at random leaves a few survivors in each old region. */
    static void churn() {
        for (int i = 0; i < 3000; i++) middleAged[random.nextInt(middleAged.length)] = new byte[4000];
    }

    static boolean comesTrue(BooleanSupplier condition) {
        for (int round = 0; round < 2000 && !condition.getAsBoolean(); round++) churn();
        return condition.getAsBoolean();
    }

    static int sleepDeeply(int depth, CountDownLatch asleep, CountDownLatch alarm) throws InterruptedException {
        int[] mine = {depth};
        int hash = mine.hashCode();
        synchronized (mine) {
            if (depth == 0) {
                asleep.countDown();
                alarm.await();
            }
            int intact = depth == 0 ? 0 : sleepDeeply(depth - 1, asleep, alarm);
            return mine[0] == depth && mine.hashCode() == hash && Thread.holdsLock(mine) ? intact + 1 : intact;
        }
    }

    static int sum(IntUnaryOperator operator, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    static Reference<Object> runGuest() throws Exception {
        OneShot loader = new OneShot();
        try (InputStream in = WithoutSystemGc.class.getResourceAsStream("WithoutSystemGc$Guest.class")) {
            IntUnaryOperator guest = (IntUnaryOperator) loader.define(in.readAllBytes()).getConstructor().newInstance();
            int total = 0;
            for (int i = 0; i < 3000; i++) total += sum(guest, 1000);
            System.out.println("the guest computed " + total);
        }
        return new WeakReference<>(loader);
    }

    static void oldReferences() {
        List<int[]> objects = new ArrayList<>();
        List<Reference<int[]>> references = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            objects.add(new int[] {i});
            references.add(new WeakReference<>(objects.getLast()));
        }
        for (int round = 0; round < 20; round++) churn();
        objects.removeIf(object -> object[0] % 4 != 0);
        comesTrue(() -> references.stream().filter(reference -> reference.refersTo(null)).count() >= 750);
        List<int[]> left = references.stream().map(Reference::get).filter(Objects::nonNull).toList();
        System.out.println("referents left " + left.size() + ", the right ones " + left.equals(objects));
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch asleep = new CountDownLatch(8), alarm = new CountDownLatch(1);
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            List<Future<Integer>> sleepers = new ArrayList<>();
            for (int i = 0; i < 8; i++) sleepers.add(pool.submit(() -> sleepDeeply(99, asleep, alarm)));
            asleep.await();

            oldReferences();
            Reference<Object> loader = runGuest();
            System.out.println("the guest was unloaded " + comesTrue(() -> loader.refersTo(null)));
            System.out.println("its caller computed " + sum(value -> value * 2, 1000));

            alarm.countDown();
            int intact = 0;
            for (Future<Integer> sleeper : sleepers) intact += sleeper.get();
            System.out.println("frames intact " + intact);
        }
    }
}
