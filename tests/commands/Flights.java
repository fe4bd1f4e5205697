import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import jdk.jfr.*;
import jdk.jfr.consumer.*;
import jdk.jfr.events.StackFilter;

// Each scenario is a method, which prints what it finds in its recording.
public class Flights {
    @Name("Numbered")
    static class Numbered extends Event {
        int number;
        String text;
    }

    @Name("Guest")
    public static class Guest extends Event implements Runnable {
        Class<?> own;

        public void run() {
            own = getClass();
            commit();
        }
    }

    interface Work {
        void run() throws Exception;
    }

    static final List<Object> LEAK = new ArrayList<>();
    static volatile Object sink;
    static List<RecordedEvent> events;

    public static void main(String[] args) throws Exception {
        Flights.class.getDeclaredMethod(args[0].isEmpty() ? "serve" : args[0]).invoke(null);
    }

    static void commit(int number, String text) {
        Numbered event = new Numbered();
        event.number = number;
        event.text = text;
        event.commit();
    }

    static void record(Map<String, String> settings, Work work) throws Exception {
        try (Recording recording = new Recording(settings)) {
            record(recording, work);
        }
    }

    static void record(Recording recording, Work work) throws Exception {
        recording.start();
        work.run();
        recording.dump(Path.of("own é.jfr"));
        events = RecordingFile.readAllEvents(Path.of("own é.jfr"));
    }

    static Map<String, String> on(String... settings) {
        Map<String, String> map = new HashMap<>();
        for (String setting : settings) {
            String[] parts = setting.split("[#=]", 3);
            map.put("jdk." + parts[0] + "#enabled", "true");
            if (parts.length > 1) map.put("jdk." + parts[0] + "#" + parts[1], parts[2]);
        }
        return map;
    }

    static List<RecordedEvent> all(String type) {
        return events.stream().filter(e -> e.getEventType().getName().matches("(jdk.)?" + type)).toList();
    }

    static Predicate<RecordedEvent> in(String method) {
        return e -> e.getStackTrace() != null
                && e.getStackTrace().getFrames().stream().anyMatch(f -> f.getMethod().getName().equals(method));
    }

    static RecordedEvent first(String type, String method) {
        return all(type).stream().filter(in(method)).findFirst().orElseThrow();
    }

    static void print(Object... words) {
        System.out.println(String.join(" ", Arrays.stream(words).map(String::valueOf).toList()));
    }

    static void onlyDeclare() {
        commit(1, "unheard");
    }

    @Name("Filtered")
    @StackFilter("Flights::passOn")
    static class Filtered extends Event {}

    static void commitFiltered() {
        new Filtered().commit();
    }

    static void passOn() {
        commitFiltered();
    }

    static void filter() throws Exception {
        record(Map.of(), () -> passOn());
        print(all("Filtered").getFirst().getStackTrace().getFrames().stream().limit(2).map(f -> f.getMethod().getName()).toArray());
    }

    // The second type of event comes after a flush, and uses a string that was pooled before it.
    static void stream() throws Exception {
        BlockingQueue<String> texts = new LinkedBlockingQueue<>();
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent(e -> texts.add("" + e.getString("text")));
            stream.startAsync();
            for (int i = 0; i < 2; i++) commit(i, textOf(0));
            for (int i = 0; i < 2; i++) texts.take();
            new Later().commit();
            print(texts.take());
        }
    }

    static class Later extends Event {
        String text = textOf(0);
    }

    static void onlyManage() {
        ManagementFactory.getPlatformMBeanServer();
        onlyDeclare();
    }

    static void registerLate() throws Exception {
        commit(1, "unheard");
        record(Map.of(), () -> commit(2, "heard"));
        all("Numbered").forEach(e -> print(e.getString("text")));
    }

    // The texts are long enough for the library's pool of strings.
    static String textOf(int number) {
        return "a text that is pooled, é😀, number " + number % 50;
    }

    static void rotate() throws Exception {
        record(Map.of(), () -> {
            List<Thread> threads = new ArrayList<>();
            for (int t = 0; t < 6; t++) {
                int first = t * 40_000;
                threads.add((t % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).name("t" + t).start(() -> {
                    for (int i = first; i < first + 40_000; i++) {
                        commit(i, textOf(i / 8));
                        if (i % 500 == 0) LockSupport.parkNanos(1_000_000);
                    }
                }));
            }
            do {
                try (Recording rotation = new Recording()) {
                    rotation.start();
                }
            } while (threads.stream().anyMatch(Thread::isAlive));
        });
        BitSet whole = new BitSet();
        for (RecordedEvent e : all("Numbered")) {
            int number = e.getInt("number");
            if (textOf(number / 8).equals(e.getString("text")) && in("commit").test(e)
                    && e.getThread().getJavaName().equals("t" + number / 40_000)
                    && e.getThread().isVirtual() == (number / 40_000 % 2 == 0)) whole.set(number);
        }
        print(all("Numbered").size(), whole.cardinality());
    }

    static void inMemory() throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            record(recording, () -> {
                for (int i = 0; i < 400_000; i++) commit(i, textOf(i / 8));
            });
        }
        IntSummaryStatistics kept = all("Numbered").stream()
                .filter(in("inMemory").and(e -> textOf(e.getInt("number") / 8).equals(e.getString("text"))))
                .mapToInt(e -> e.getInt("number")).summaryStatistics();
        print(kept.getMax(), kept.getCount() == kept.getMax() - kept.getMin() + 1, Files.size(Path.of("own é.jfr")));
    }

    static WeakReference<Object> hostGuest() throws Exception {
        URL[] path = {Flights.class.getProtectionDomain().getCodeSource().getLocation()};
        try (var loader = new URLClassLoader("inn", path, null)) {
            ((Runnable) loader.loadClass("Flights$Guest").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    static void unload() throws Exception {
        record(on("ClassUnload", "ClassLoaderStatistics#period=beginChunk"), () -> {
            for (int i = 0; i < 3; i++) {
                for (WeakReference<Object> loader = hostGuest(); loader.get() != null; ) System.gc();
            }
            System.gc();
        });
        for (RecordedEvent e : all("Guest")) {
            print(e.getClass("own").getName(), e.getClass("own").getClassLoader().getName(),
                    e.getStackTrace().getFrames().getFirst().getMethod().getName());
        }
        print(all("ClassUnload").stream().filter(e -> e.getClass("unloadedClass").getName().endsWith("Guest")).count());
        print(all("ClassLoaderStatistics").stream().map(e -> e.getValue("classLoader") == null ? "boot" : e.getString("classLoader.name"))
                .filter(name -> name.startsWith("boot")).distinct().toList());
    }

    static long mix(long value) {
        return (value ^ value >>> 29) * 0x9E3779B97F4A7C15L + 1;
    }

    static long seventy(long value) {
        for (int i = 0; i < 700; i++) value = mix(value);
        return value;
    }

    static long thirty(long value) {
        for (int i = 0; i < 300; i++) value = mix(value);
        return value;
    }

    static void compute() {
        long value = 1;
        for (int i = 0; i < 1_200_000; i++) value = thirty(seventy(value));
        sink = value;
    }

    static void sampleCpu() throws Exception {
        long[] nanos = new long[1];
        record(on("ExecutionSample#period=2 ms", "CPUTimeSample#throttle=4 ms"), () -> {
            Thread.ofVirtual().name("wörker").start(Flights::compute).join();
            for (Thread carrier : Thread.getAllStackTraces().keySet()) {
                if (carrier.getName().startsWith("ForkJoinPool")) nanos[0] += ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier.threadId());
            }
        });
        List<RecordedEvent> samples = all("ExecutionSample").stream().filter(in("compute")).toList();
        print(samples.stream().filter(in("seventy")).count() / (double) samples.size(),
                all("CPUTimeSample").stream().filter(in("compute"))
                        .mapToLong(e -> e.getDuration("samplingPeriod").toNanos()).sum() / (double) nanos[0],
                samples.stream().map(e -> e.getThread("sampledThread").getJavaName()).distinct().toList());
    }

    static void sampleAllocations() throws Exception {
        record(on("ObjectAllocationSample#throttle=2000/s"), () -> {
            for (int i = 0; i < 20_000_000; i++) {
                sink = new long[69];
                sink = new int[58];
            }
        });
        Map<String, Long> bytes = new TreeMap<>();
        all("ObjectAllocationSample").forEach(e -> bytes.merge(e.getClass("objectClass").getName(), e.getLong("weight"), Long::sum));
        print(bytes.get("[J") / 20_000_000, bytes.get("[I") / 20_000_000, all("ObjectAllocationSample").stream()
                .filter(e -> e.getClass("objectClass").getName().equals("[J")).findFirst().orElseThrow().getValue("objectClass.package") == null);
    }

    static void leak() throws Exception {
        record(on("OldObjectSample#cutoff=infinity", "OldObjectSample#stackTrace=true"), () -> {
            for (int i = 0; i < 2000; i++) {
                LEAK.add(new short[4000]);
                sink = new float[4000];
            }
            sink = null;
            System.gc();
        });
        Set<String> found = new TreeSet<>();
        for (RecordedEvent e : all("OldObjectSample")) {
            RecordedObject object = e.getValue("object");
            String path = object.getClass("type").getName() + " " + e.getInt("arrayElements");
            if (!path.endsWith(" 4000") || !in("leak").test(e)) continue;
            for (RecordedObject link; (link = object.getValue("referrer")) != null; object = link.getValue("object")) {
                path += link.getValue("field") == null ? " []" : " " + link.getString("field.name");
                if (path.endsWith("LEAK")) break;
            }
            found.add(path);
        }
        print(found);
    }

    static final class Till {}

    static void queue(Till till) {
        synchronized (till) {
            sink = till;
        }
    }

    static void await(Till till) {
        synchronized (till) {
            try {
                till.wait(60_000);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final class Pinning {
        static {
            LockSupport.parkNanos(50_000_000);
        }
    }

    static volatile boolean isSlowNeeded;

    static final class Slow {
        static {
            while (!isSlowNeeded) LockSupport.parkNanos(1_000_000);
            LockSupport.parkNanos(300_000_000);
        }
    }

    static void needSlow() {
        isSlowNeeded = true;
        new Slow();
    }

    static void hold(Thread other, Thread.State state) throws InterruptedException {
        while (other.getState() != state) Thread.sleep(1);
        Thread.sleep(50);
    }

    static void waits() throws Exception {
        String long_ = "#threshold=40 ms";
        record(on("JavaMonitorEnter" + long_, "JavaMonitorWait" + long_, "ThreadPark" + long_, "VirtualThreadPinned" + long_), () -> {
            for (Thread.Builder builder : List.of(Thread.ofPlatform().name("real"), Thread.ofVirtual().name("virtual"))) {
                Till till = new Till();
                Thread other;
                synchronized (till) {
                    hold(other = builder.start(() -> queue(till)), Thread.State.BLOCKED);
                }
                other.join();
                hold(other = builder.start(() -> await(till)), Thread.State.TIMED_WAITING);
                synchronized (till) {
                    till.notify();
                }
                other.join();
            }
            LockSupport.parkNanos(new Till(), 50_000_000);
            Thread.ofVirtual().name("stuck").start(() -> new Pinning()).join();
            Thread initializer = Thread.ofPlatform().start(() -> new Slow());
            while (initializer.getState() != Thread.State.TIMED_WAITING) Thread.onSpinWait();
            Thread.ofVirtual().name("late").start(Flights::needSlow).join();
        });
        for (RecordedEvent e : all("JavaMonitor.*")) {
            if (!e.getClass("monitorClass").getName().endsWith("Till")) continue;
            boolean enters = e.hasField("previousOwner");
            print(e.getThread().getJavaName(), enters ? "after" : "woken by",
                    e.getThread(enters ? "previousOwner" : "notifier").getJavaName(), in(enters ? "queue" : "await").test(e));
        }
        RecordedEvent park = first("ThreadPark", "waits");
        print(park.getClass("parkedClass").getName(), park.getDuration("timeout").toMillis());
        RecordedEvent pinned = first("VirtualThreadPinned", "<clinit>");
        print(pinned.getThread().getJavaName(), pinned.getString("blockingOperation"), pinned.getString("pinnedReason"));
        print(first("VirtualThreadPinned", "needSlow").getString("pinnedReason"));
    }

    static void collections() throws Exception {
        long[] counted = new long[2];
        Runnable count = () -> {
            counted[0] = -counted[0];
            counted[1] = -counted[1];
            for (var bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                if (bean.getName().contains("Young")) counted[0] += bean.getCollectionCount();
                counted[1] += bean.getCollectionTime();
            }
        };
        record(on("GarbageCollection", "GCPhasePause", "GCHeapSummary"), () -> {
            System.gc();
            count.run();
            for (int i = 0; i < 500_000; i++) sink = new byte[1000];
            LEAK.add(new byte[20_000_000]);
            System.gc();
            count.run();
        });
        List<RecordedEvent> all = all("GarbageCollection");
        int from = all.stream().filter(e -> e.getString("name").equals("G1Full")).mapToInt(e -> e.getInt("gcId")).min().orElseThrow();
        int to = all.stream().filter(e -> e.getString("cause").equals("System.gc()")).mapToInt(e -> e.getInt("gcId")).max().orElseThrow();
        Predicate<RecordedEvent> between = e -> e.getInt("gcId") > from && e.getInt("gcId") <= to;
        print(counted[0], all.stream().filter(between).filter(e -> e.getString("name").equals("G1New")).count(), counted[1],
                all("GCPhasePause").stream().filter(between).mapToLong(e -> e.getDuration().toNanos()).sum() / 1_000_000,
                all("GCHeapSummary").stream().filter(e -> e.getInt("gcId") == to && e.getString("when").equals("After GC"))
                        .findFirst().orElseThrow().getLong("heapUsed"));
    }

    static int traced(int value) {
        return value + 1;
    }

    static void trace() throws Exception {
        record(on("MethodTiming#filter=Flights::traced;Flights$Guest::run", "MethodTiming#period=endChunk",
                "MethodTrace#filter=Flights::traced"), () -> {
            for (int i = 0; i < 5; i++) traced(i);
            new Guest().run();
        });
        all("MethodTiming").stream().map(e -> e.getString("method.name") + " " + e.getLong("invocations")).sorted().forEach(Flights::print);
        print(all("MethodTrace").stream().filter(in("trace")).map(e -> e.getString("method.name")).toList());
    }

    static class Mortal {
        static final Semaphore FINALIZED = new Semaphore(0);

        @SuppressWarnings("removal")
        protected void finalize() {
            FINALIZED.release();
        }
    }

    @SuppressWarnings("removal")
    static void legacy() throws Exception {
        record(on("DeprecatedInvocation", "FinalizerStatistics#period=endChunk"), () -> {
            for (int i = 0; i < 5; i++) sink = new Mortal();
            while (!Mortal.FINALIZED.tryAcquire(4, 10, TimeUnit.MILLISECONDS)) System.gc();
            System.runFinalization();
            Thread.sleep(100);
        });
        all("DeprecatedInvocation").forEach(e -> print(e.getString("method.name"), e.getBoolean("forRemoval")));
        all("FinalizerStatistics").stream().filter(e -> e.getString("finalizableClass.name").endsWith("Mortal"))
                .forEach(e -> print(e.getLong("objects"), e.getLong("totalFinalizersRun")));
    }

    static int shape(Object value) {
        return value.hashCode();
    }

    static void profile() throws Exception {
        Map<String, String> settings = new HashMap<>(Configuration.getConfiguration("profile").getSettings());
        settings.putAll(on("Compilation#threshold=0 ms", "ClassLoad", "ClassDefine", "CPULoad#period=50 ms", "ThreadContextSwitchRate#period=50 ms",
                "ResidentSetSize#period=50 ms", "CompilerStatistics#period=50 ms", "JavaThreadStatistics#period=50 ms",
                "CompilerQueueUtilization#period=50 ms", "ClassLoadingStatistics#period=50 ms", "ExceptionStatistics#period=50 ms"));
        record(settings, () -> {
            int sum = 0;
            for (int i = 0; i < 1_000_000; i++) sum += shape(i < 999_999 ? i : "other");
            for (int i = 0; i < 200_000; i++) sink = new byte[1000 + (sum & 1)];
            sink = new IllegalStateException("thrown");
            Thread.ofPlatform().start(Flights::compute).join();
            new ProcessBuilder("sleep", "0.2").start().getInputStream().read();
            var diagnostics = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
            diagnostics.setVMOption("HeapDumpOnOutOfMemoryError", "true");
            diagnostics.dumpHeap("heap.hprof", true);
            System.gc();
        });
        events.stream().map(e -> e.getEventType().getName().substring(4)).distinct().forEach(Flights::print);
    }

    // The recorder's thread describes a new type of event soon after its class is first used.
    static void commitUnflushed() throws Exception {
        commit(0, "first");
        Thread.sleep(1500);
        for (int i = 1; i < 100; i++) commit(i, textOf(0));
    }

    @SuppressWarnings("removal")
    static void crash() throws Exception {
        commitUnflushed();
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).getInt(0x12340);
    }

    static void exhaust() throws Exception {
        commitUnflushed();
        while (true) LEAK.add(new short[4000]);
    }

    static void fillDisk() throws Exception {
        Recording recording = new Recording();
        recording.start();
        for (int i = 0; i < 100; i++) commit(i, "safe");
        recording.dump(Path.of("rotated.jfr"));
        for (int i = 0; i < 4000; i++) commit(-1, "x".repeat(1000) + i);
        recording.stop();
        print("still running");
    }

    static void serve() throws IOException {
        print("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; print(line)) commit(1, line);
    }
}
