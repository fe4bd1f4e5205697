// The run whose classes and method handles become the boot snapshot. It does a little of what most
// programs do as they start.
import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.math.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.charset.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.security.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.jar.*;
import java.util.regex.*;
import java.util.stream.*;
import java.util.zip.*;

public class Training {
    sealed interface Value {}

    record Count(int number, long total, boolean isFinal) implements Value {}

    record Measure(double amount, float error) implements Value {}

    record Label(String text, Object owner) implements Value {}

    record Size(int number) implements Value {}

    enum Level { LOW, HIGH }

    static Object sink;
    volatile int counter;
    volatile long total;
    volatile Object state;

    public static void main(String[] args) throws Throwable {
        link();
        text();
        concurrency();
        Path folder = Files.createTempDirectory("training");
        files(folder);
        Files.delete(folder);
        loadOnly();
        ServerTraining.run();
    }

    public static void link() throws Throwable {
        lambdas(1, 2L, 3.0, "text");
        concatenation(1, 2L, 3.0, 'c', true, "text", Level.LOW);
        patterns();
        streams();
        collections();
        handles();
        reflection();
    }

    // Each erased shape of captured values needs method handles of its own.
    static void lambdas(int i, long j, double d, String s) {
        String t = s + i, u = t + j, v = u + d, w = v.trim();
        boolean z = i > 0;
        List<Supplier<Object>> shapes = List.of(() -> null, () -> s, () -> i, () -> j, () -> d, () -> z,
            () -> List.of(s, t), () -> List.of(s, i), () -> List.of(i, s), () -> List.of(s, j),
            () -> List.of(s, z), () -> List.of(s, t, u), () -> List.of(s, t, i), () -> List.of(s, t, z),
            () -> List.of(s, t, u, v), () -> List.of(s, t, u, v, w), s::length, ArrayList::new);
        shapes.forEach(shape -> sink = shape.get());
        sink = (Runnable & Serializable) () -> {};
        sink = (IntFunction<int[]>) int[]::new;
        sink = (BiFunction<Long, Long, Long>) Long::sum;
    }

    static void concatenation(int i, long j, double d, char c, boolean z, String s, Object o) {
        sink = List.of("a" + s, s + "a", s + s, "a" + o + "b", "a" + i, i + "a", "a" + j, "a" + d, "a" + c,
            "a" + z, s + i, s + j, s + c, i + s, "a" + s + "b" + s, "a" + s + "b" + i, "a" + i + "b" + s,
            "a" + i + "b" + i, "a" + j + "b" + j, s + "a" + s + "b" + s, s + "a" + s + "b" + i,
            i + "a" + s + "b" + s, s + "a" + s + "b" + s + "c" + s, s + s + s + s + s);
    }

    static void patterns() {
        for (Value value : List.of(new Count(1, 2, true), new Measure(1, 2), new Label("a", "b"), new Size(1))) {
            sink = value + " " + value.hashCode() + value.equals(value) + switch (value) {
                case Count(int number, long _, boolean _) -> number;
                case Measure measure when measure.amount() > 1 -> 2;
                default -> 3;
            };
        }
        sink = switch (Level.valueOf("LOW")) {
            case LOW -> 1;
            case Level other -> other.ordinal();
        };
    }

    static void streams() {
        List<String> words = Stream.of("b", "a", "c", "a").filter(word -> !word.isEmpty()).map(String::trim)
            .flatMap(Stream::of).distinct().sorted(Comparator.comparing(String::length).thenComparing(Function.identity()))
            .skip(0).limit(9).toList();
        for (Collector<? super String, ?, ?> collector : List.<Collector<? super String, ?, ?>>of(Collectors.toList(),
                Collectors.toSet(), Collectors.joining(), Collectors.joining(","), Collectors.toCollection(TreeSet::new),
                Collectors.toUnmodifiableList(), Collectors.toUnmodifiableSet(), Collectors.toMap(word -> word, String::length),
                Collectors.toMap(word -> word, String::length, Integer::sum, LinkedHashMap::new),
                Collectors.groupingBy(String::length), Collectors.partitioningBy(String::isBlank),
                Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting()),
                Collectors.mapping(String::length, Collectors.summingInt(n -> n)), Collectors.summingDouble(String::length),
                Collectors.averagingInt(String::length))) {
            sink = words.stream().collect(collector);
        }
        sink = List.of(words.stream().anyMatch(String::isEmpty), words.stream().allMatch(String::isEmpty),
            words.stream().findFirst().map(String::length).orElseGet(() -> 0), words.stream().count(),
            words.stream().toArray(String[]::new), words.stream().mapToInt(String::length).sum(),
            words.stream().mapToLong(String::length).max(), words.stream().mapToDouble(String::length).sum(),
            words.stream().max(Comparator.comparingInt(String::length)), words.stream().reduce("", String::concat),
            words.stream().sorted(Comparator.comparingDouble(String::length).reversed()).toList(),
            words.stream().sorted(Comparator.comparingLong(String::length)).toList(),
            IntStream.range(0, 3).filter(n -> n > 0).map(n -> n).boxed().toList(), "ab".chars().toArray(),
            IntStream.rangeClosed(0, 3).mapToObj(Integer::toString).toList(), Stream.concat(words.stream(), Stream.empty()).count(),
            Arrays.stream(new int[] {1}).max(), "a\nb".lines().toList());
        Map.of("a", 1).entrySet().stream().sorted(Map.Entry.comparingByValue()).sorted(Map.Entry.comparingByKey())
            .forEach(entry -> sink = entry);
    }

    static void collections() {
        for (Map<String, Integer> map : List.<Map<String, Integer>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>(), new ConcurrentSkipListMap<>())) {
            map.merge("a", 1, Integer::sum);
            Map<String, Integer> view = Collections.unmodifiableMap(Collections.synchronizedMap(map));
            sink = view.toString() + view.keySet() + view.values() + view.entrySet();
        }
        for (Collection<Level> levels : List.<Collection<Level>>of(new ArrayList<>(), new LinkedList<>(), new Vector<>(), new Stack<>(),
                new ArrayDeque<>(), new PriorityQueue<>(), new LinkedHashSet<>(), new TreeSet<>(), EnumSet.noneOf(Level.class),
                new CopyOnWriteArraySet<>(), new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(), new LinkedBlockingQueue<>())) {
            levels.addAll(Arrays.asList(Level.values()));
            sink = levels.toString() + Set.copyOf(levels) + new ArrayList<>(levels).subList(0, 1) + levels.stream().count();
        }
        Arrays.sort(new int[] {2, 1});
        Arrays.sort(new String[] {"b", "a"});
        sink = List.of(new EnumMap<>(Map.of(Level.LOW, 1)).toString(), new BitSet(), new Random(1).nextInt(9), new StringTokenizer("a b"),
            Collections.singletonMap(1, 2), Collections.singletonList(1), Collections.singleton(1), new SoftReference<>(sink));
    }

    static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Training self = new Training();
        VarHandle counter = lookup.findVarHandle(Training.class, "counter", int.class);
        VarHandle total = lookup.findVarHandle(Training.class, "total", long.class);
        VarHandle state = lookup.findVarHandle(Training.class, "state", Object.class);
        sink = counter.compareAndSet(self, 0, 1) && total.compareAndSet(self, 0L, 1L) && state.compareAndSet(self, sink, sink);
        sink = (int) MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).get(new byte[4], 0);
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        sink = (int) length.invokeExact("a") + (Integer) length.bindTo("a").invoke();
    }

    static Object call(Object a, Object b, Object c) { return a; }

    static void reflection() throws Exception {
        Object self = Training.class.getDeclaredConstructor().newInstance();
        sink = List.of(StringBuilder.class.getConstructor(String.class).newInstance("a"), Object.class.getMethod("toString").invoke(self),
            Object.class.getMethod("hashCode").invoke(self), Object.class.getMethod("equals", Object.class).invoke(self, self),
            List.class.getMethod("add", Object.class).invoke(new ArrayList<>(), self),
            String.class.getMethod("valueOf", Object.class).invoke(null, self),
            Training.class.getDeclaredMethod("call", Object.class, Object.class, Object.class).invoke(null, self, self, self),
            ArrayList.class.getGenericSuperclass().toString(), Map.class.getMethod("putAll", Map.class).toGenericString(),
            Size.class.getRecordComponents(), Array.newInstance(String.class, 1));
        Training.class.getDeclaredMethod("patterns").invoke(null);
        for (Field field : Training.class.getDeclaredFields()) field.set(self, field.get(self));
        new IllegalStateException(new IOException()).printStackTrace(new PrintWriter(new StringWriter()));
        sink = StackWalker.getInstance().walk(frames -> frames.map(Object::toString).findFirst());
    }

    static void text() throws Exception {
        sink = List.of(String.format(Locale.US, "%s %5d %.2f %x %c %b%n", "a", 1, 2.0, 3, 'c', true),
            Pattern.compile("(?i)^(\\w+|[a-z\\d]{1,3})\\s*?(?:=|\\.)(.*)\\b$").matcher("a = b").replaceAll("$2"), "a, b".split(",\\s*"),
            "é€".toUpperCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8), Double.parseDouble("1.5e3"), new BigDecimal("1.5").pow(3).toString(),
            MessageFormat.format("{0} {1}", "a", 1), new SimpleDateFormat("yyyy-MM-dd HH:mm:ss", Locale.US).format(new Date()),
            ZonedDateTime.now().format(DateTimeFormatter.ISO_DATE_TIME), Instant.now().plus(Duration.ofSeconds(1)).toString(),
            Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-256").digest()), UUID.randomUUID().toString(),
            URI.create("file:/a?b").toURL(), URLEncoder.encode("a b", StandardCharsets.UTF_8), new Scanner("1").nextInt());
        new Properties().load(new StringReader("a=b"));
    }

    static void concurrency() throws Exception {
        for (ExecutorService executor : List.of(Executors.newCachedThreadPool(), Executors.newScheduledThreadPool(1),
                new ForkJoinPool(1), Executors.newVirtualThreadPerTaskExecutor())) {
            sink = executor.submit(() -> ThreadLocal.withInitial(ThreadLocalRandom::current).get()).get();
            sink = CompletableFuture.supplyAsync(() -> 1, executor).thenApply(n -> n).join();
            executor.close();
        }
        new ReentrantReadWriteLock().readLock().lock();
        new CountDownLatch(1).await(1, TimeUnit.NANOSECONDS);
        new LongAdder().increment();
        sink = List.of(new AtomicBoolean().compareAndSet(false, true), new AtomicReference<>().compareAndSet(null, 1),
            new AtomicReferenceArray<>(1).compareAndSet(0, null, 1), new AtomicLong(), new Semaphore(1));
    }

    static void files(Path folder) throws Exception {
        Path text = Files.writeString(folder.resolve("a.txt"), "a\n"), jar = folder.resolve("a.jar");
        try (Stream<Path> walk = Files.walk(folder); BufferedReader reader = Files.newBufferedReader(text);
                FileChannel channel = FileChannel.open(text); InputStream stream = new FileInputStream(text.toFile())) {
            sink = List.of(walk.count(), reader.readLine(), channel.read(ByteBuffer.allocateDirect(8)), stream.readAllBytes(),
                Files.readString(text), Files.readAttributes(text, BasicFileAttributes.class), folder.toFile().listFiles());
        }
        Manifest manifest = new Manifest(new ByteArrayInputStream("Manifest-Version: 1.0\nMulti-Release: true\n".getBytes()));
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            out.putNextEntry(new ZipEntry("a.txt"));
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null);
                InputStream stream = loader.getResourceAsStream("a.txt")) {
            sink = List.of(stream.read(), Collections.list(loader.getResources("a.txt")));
        }
        sink = ServiceLoader.load(Runnable.class).findFirst();
        Files.delete(text);
        Files.delete(jar);
    }

    // What most programs need of these is the loading.
    static void loadOnly() throws ClassNotFoundException {
        for (String name : List.of("java.lang.reflect.Proxy$ProxyBuilder", "java.lang.reflect.ProxyGenerator",
                "sun.reflect.annotation.AnnotationParser", "sun.reflect.annotation.AnnotationType",
                "sun.reflect.annotation.AnnotationInvocationHandler", "java.lang.ApplicationShutdownHooks", "java.lang.Shutdown",
                "java.io.ObjectInputStream", "java.io.ObjectOutputStream", "java.io.ObjectStreamClass", "java.net.InetAddress",
                "java.net.Socket", "sun.nio.ch.NioSocketImpl", "sun.nio.ch.SocketChannelImpl", "sun.nio.ch.ServerSocketChannelImpl",
                "sun.nio.ch.EPollSelectorImpl", "java.util.logging.LogManager", "java.util.logging.Logger")) {
            Class.forName(name, false, null);
        }
    }
}
