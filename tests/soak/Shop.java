// The application that the soak server deploys again and again, each time with a loader of its own.
// An answer depends only on the kind and the seed, so HotSpot can give them all beforehand.
import java.lang.reflect.Proxy;
import module java.base;

public class Shop implements Server.Application {
    sealed interface Line permits Item, Discount, Bundle {}
    record Item(String name, long cents) implements Line {}
    record Discount(int percent, Line line) implements Line {}
    record Bundle(List<Line> lines) implements Line {}

    static final class Refused extends Exception {
        Refused(int depth) { super("refused at " + depth); }
    }

    public interface Pricing {
        long price(Object line);
    }

    static final Pattern WORD = Pattern.compile("item(\\d+)");

    @Override
    public long answer(String kind, int seed) throws Throwable {
        SplittableRandom random = new SplittableRandom(seed);
        return switch (kind) {
            case "streams" -> streams(random);
            case "text" -> text(random);
            case "reflection" -> reflection(random);
            case "exceptions" -> exceptions(random);
            case "threads" -> threads(random);
            case "buffers" -> buffers(random);
            default -> throw new IllegalArgumentException(kind);
        };
    }

    static Line order(SplittableRandom random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(1, 4)) {
            case 0 -> new Item("item" + random.nextInt(50), random.nextLong(1, 10_000));
            case 1 -> new Discount(random.nextInt(30), order(random, depth - 1));
            default -> new Bundle(Stream.generate(() -> order(random, depth - 1)).limit(3).toList());
        };
    }

    public static long price(Object line) {
        return switch ((Line) line) {
            case Item(String name, long cents) -> Tariff.taxed(cents + name.length());
            case Discount(int percent, Line inner) -> price(inner) * (100 - percent) / 100;
            case Bundle(List<Line> lines) -> lines.stream().mapToLong(Shop::price).sum();
        };
    }

    static long streams(SplittableRandom random) {
        return Stream.generate(() -> order(random, 3)).limit(30)
                .collect(Collectors.groupingBy(line -> price(line) % 7, TreeMap::new, Collectors.summingLong(Shop::price)))
                .hashCode();
    }

    static long text(SplittableRandom random) {
        String text = WORD.matcher(order(random, 4).toString()).replaceAll(match -> "#%03d".formatted(Integer.valueOf(match.group(1))));
        return (text + random.nextLong()).intern().hashCode();
    }

    static long reflection(SplittableRandom random) throws Throwable {
        Method method = Shop.class.getMethod("price", Object.class);
        Pricing proxy = (Pricing) Proxy.newProxyInstance(Shop.class.getClassLoader(), new Class<?>[] {Pricing.class},
                (_, _, arguments) -> method.invoke(null, arguments));
        MethodHandle handle = MethodHandles.insertArguments(MethodHandles.lookup().unreflect(method), 0, order(random, 3));
        long sum = proxy.price(order(random, 3));
        for (int i = 0; i < 4; i++) sum += (long) handle.invokeExact();
        return sum;
    }

    static long exceptions(SplittableRandom random) {
        long sum = 0;
        for (int i = 0; i < 10; i++) {
            try {
                Tariff.during(() -> refuse(random.nextInt(40), 0));
            } catch (Exception e) {
                sum = sum * 31 + e.getMessage().hashCode()
                        + Arrays.stream(e.getStackTrace()).filter(frame -> frame.getMethodName().equals("refuse")).count();
            }
        }
        return sum;
    }

    static Void refuse(int limit, int depth) throws Refused {
        synchronized (new Object()) {
            if (depth == limit) throw new Refused(depth);
            return refuse(limit, depth + 1);
        }
    }

    // Threads of both kinds take turns through a monitor, and sleep inside a class that gets redefined.
    static long threads(SplittableRandom random) throws Exception {
        long[] state = new long[2];
        List<Thread> threads = new ArrayList<>();
        for (int turn = 5; turn >= 0; turn--) {
            long mine = turn, cents = random.nextLong(10_000);
            FutureTask<Void> task = new FutureTask<>(() -> Tariff.during(() -> {
                if (mine == 0) Thread.sleep(2);
                synchronized (state) {
                    while (state[0] != mine) state.wait();
                    state[1] = state[1] * 31 + Tariff.taxed(cents);
                    state[0]++;
                    state.notifyAll();
                }
                return null;
            }));
            threads.add((turn == 3 ? Thread.ofPlatform() : Thread.ofVirtual()).start(task));
        }
        for (Thread thread : threads) thread.join();
        return state[1];
    }

    static long buffers(SplittableRandom random) throws IOException {
        byte[] bytes = new byte[random.nextInt(8) == 0 ? 300_000 : 4_000];
        for (int i = 0; i < 1_000; i++) bytes[random.nextInt(bytes.length)] = (byte) i;
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        try (Arena arena = random.nextInt(16) == 0 ? Arena.ofShared() : Arena.ofConfined(); Deflater deflater = new Deflater(1)) {
            ByteBuffer packed = arena.allocate(8_192).asByteBuffer();
            deflater.setInput(bytes, 0, 4_000);
            deflater.finish();
            deflater.deflate(packed);
            checksum.update(packed.flip());
        }
        Server.abandonLater(bytes);
        return checksum.getValue();
    }
}
