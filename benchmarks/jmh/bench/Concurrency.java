// The cost of java.util.concurrent and of monitors where threads do not meet.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Concurrency {
    static final ThreadLocal<int[]> COUNTER = ThreadLocal.withInitial(() -> new int[1]);
    static final ScopedValue<Integer> STEP = ScopedValue.newInstance();

    final int[] keys = Data.ints(1000, 700);
    final ReentrantLock lock = new ReentrantLock();
    final ReadWriteLock readWrite = new ReentrantReadWriteLock();

    @Benchmark
    public int concurrentMaps() {
        Map<Integer, Integer> hashed = new ConcurrentHashMap<>();
        NavigableMap<Integer, Integer> sorted = new ConcurrentSkipListMap<>();
        for (int key : keys) if (hashed.merge(key, 1, Integer::sum) == 2) sorted.put(key, hashed.size());
        return sorted.ceilingKey(300);
    }

    @Benchmark
    public int queues() {
        int total = 0;
        for (Queue<Integer> queue : List.<Queue<Integer>>of(new ArrayBlockingQueue<>(8), new LinkedBlockingQueue<>(), new ConcurrentLinkedQueue<>())) {
            for (int key : keys) if (queue.offer(key)) total += queue.poll();
        }
        return total;
    }

    @Benchmark
    public long locksAndAtomics() {
        LongAdder adder = new LongAdder();
        AtomicLong most = new AtomicLong();
        for (int key : keys) {
            Lock chosen = key % 4 == 0 ? readWrite.readLock() : lock;
            chosen.lock();
            try {
                adder.add(most.accumulateAndGet(key, Math::max));
            } finally {
                chosen.unlock();
            }
        }
        return adder.sum();
    }

    @Benchmark
    public int synchronizedCollections() {
        Vector<Integer> vector = new Vector<>();
        Map<Integer, Integer> table = new Hashtable<>();
        for (int key : keys) {
            vector.add(key);
            table.put(vector.get(vector.size() / 2), key);
        }
        return table.size();
    }

    @Benchmark
    public int futures() {
        CompletableFuture<Integer> start = new CompletableFuture<>();
        CompletableFuture<Integer> end = start;
        for (int i = 0; i < 200; i++) end = end.thenApply(n -> n + 1).thenCompose(CompletableFuture::completedFuture);
        start.complete(0);
        return end.join();
    }

    @Benchmark
    public int threadLocals() {
        COUNTER.get()[0] = 0;
        ScopedValue.where(STEP, 3).run(() -> {
            for (int key : keys) COUNTER.get()[0] += key * STEP.get();
        });
        return COUNTER.get()[0];
    }
}
