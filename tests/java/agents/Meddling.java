// An agent that does, at random, everything that must not change a program's results, to threads that check theirs.
// flags: -agentpath:{built}/libmeddling.so -Xmx128m --enable-native-access=ALL-UNNAMED
// native: meddling.c
import module java.base;

public class Meddling {
    static native void meddle(Class<?> type, Thread thread, int choice);
    static native boolean sawEvents();

    static class Work {
        static final Object LOCK = new Object();
        static volatile int shared;

        record Pair(int left, long right) {}

        static int leaf(int x) { return x * 31 ^ x >>> 3; }

        static long pairs(int n, String text) {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                Pair pair = new Pair(leaf(i), sum);
                sum = pair.right() + leaf(pair.left()) + text.charAt(i % text.length());
            }
            return sum;
        }

        static synchronized int thrower(int x) {
            if (x % 7 == 0) throw new IllegalArgumentException();
            return x;
        }

        static double guarded(int x, double scale) {
            int[] box = {x};
            try {
                synchronized (LOCK) {
                    shared++;
                    return thrower(box[0]) * scale;
                }
            } catch (IllegalArgumentException e) {
                return -box[0];
            }
        }

        static long round() {
            long total = 0;
            StringBuilder text = new StringBuilder("x");
            IntUnaryOperator step = x -> leaf(x + text.length());
            for (int i = 0; i < 60; i++) {
                total = total * 7 + pairs(i, text.toString()) + (long) guarded(i, 1.5) + step.applyAsInt(i);
                text.append(total & 7);
                if (i == 30) Thread.yield();
            }
            return total;
        }
    }

    static volatile boolean done;

    public static void main(String[] args) throws Exception {
        long expected = Work.round();
        AtomicLong wrong = new AtomicLong();
        List<Thread> workers = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual(), Thread.ofVirtual())) {
            workers.add(builder.uncaughtExceptionHandler((thread, e) -> e.printStackTrace(System.out)).start(() -> {
                while (!done) {
                    if (Work.round() != expected) wrong.incrementAndGet();
                    LockSupport.parkNanos(20_000);
                }
            }));
        }
        Random random = new Random(Long.getLong("seed", 1));
        for (int i = Integer.getInteger("steps", 300); i > 0; i--) {
            meddle(Work.class, workers.get(random.nextInt(workers.size())), random.nextInt(Integer.MAX_VALUE));
            LockSupport.parkNanos(random.nextInt(20) == 0 ? 30_000_000 : 300_000);
        }
        done = true;
        for (Thread worker : workers) worker.join();
        System.out.println(expected + ", wrong " + wrong + ", saw events " + sawEvents());
    }
}
