// Tail latency of a broker whose messages wait for one to four seconds, so that nearly all of them
// outlive the young generation and then die, oldest first. About 500 MB are waiting at any time.
// flags: -Xmx1200m
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class MessageQueues {
    static final int BROKERS = 2, TOPICS = 16, BATCH = 50;
    static final int REQUESTS = 20_000, UNMEASURED = 8_000;
    static final long INTERVAL_NANOS = 500_000;

    record Header(String name, String value) {}
    record Message(long id, int dueRequest, List<Header> headers, byte[] body) {}

    /** Time is counted in requests, which keeps the checksum independent of the clock. */
    static final class Broker {
        final SplittableRandom random;
        final List<Queue<Message>> topics = new ArrayList<>();
        final Map<Long, Message> unacknowledged = new HashMap<>();
        long nextId;

        Broker(int seed) {
            random = new SplittableRandom(seed);
            for (int i = 0; i < TOPICS; i++) topics.add(new ConcurrentLinkedQueue<>());
        }

        void publish(int request) {
            int topic = random.nextInt(TOPICS), delay = 2000 + topic * 400;
            byte[] body = new byte[100 + random.nextInt(1400)];
            body[0] = (byte) nextId;
            List<Header> headers = List.of(new Header("id", "m" + nextId), new Header("topic", "t" + topic));
            Message message = new Message(nextId++, request + delay, headers, body);
            topics.get(topic).add(message);
            unacknowledged.put(message.id(), message);
        }

        long deliver(Message message) {
            if (unacknowledged.remove(message.id()) != message || message.body()[0] != (byte) message.id())
                throw new AssertionError("message " + message.id() + " is damaged");
            byte[] frame = Arrays.copyOf(message.body(), message.body().length + 64);
            return frame.length + message.headers().getFirst().value().length();
        }

        long handle(int request) {
            for (int i = 0; i < BATCH; i++) publish(request);
            long sum = 0;
            for (Queue<Message> topic : topics)
                while (!topic.isEmpty() && topic.peek().dueRequest() <= request) sum += deliver(topic.remove());
            return sum;
        }
    }

    /** Latency counts from when a request was due, so a pause is charged to every request it delays. */
    static long serve(int number, long[] latencies) {
        Broker broker = new Broker(number);
        long sum = 0, due = System.nanoTime();
        for (int i = -UNMEASURED; i < REQUESTS; i++, due += INTERVAL_NANOS) {
            for (long early; (early = due - System.nanoTime()) > 0; ) LockSupport.parkNanos(early);
            sum = sum * 31 + broker.handle(i);
            if (i >= 0) latencies[number * REQUESTS + i] = System.nanoTime() - due;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        long[] latencies = new long[BROKERS * REQUESTS];
        List<Callable<Long>> brokers = new ArrayList<>();
        for (int i = 0; i < BROKERS; i++) {
            int number = i;
            brokers.add(() -> serve(number, latencies));
        }
        try (ExecutorService pool = Executors.newFixedThreadPool(BROKERS)) {
            for (Future<Long> result : pool.invokeAll(brokers)) System.out.println("checksum " + result.get());
        }
        Arrays.sort(latencies);
        System.err.println("metric p99_ms " + latencies[(int) (latencies.length * 0.99)] / 1e6);
        System.err.println("metric p999_ms " + latencies[(int) (latencies.length * 0.999)] / 1e6);
        System.err.println("metric max_ms " + latencies[latencies.length - 1] / 1e6);
    }
}
