import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.*;
import java.lang.management.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;
import jdk.internal.misc.CDS;
import sun.management.ManagementFactoryHelper;

/** What monitoring tools read, printed as lines of `name=value`. */
public class Monitored {
    static final int MB = 1 << 20;
    static final List<Object> kept = new ArrayList<>();
    static volatile Object dropped;

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "collections" -> collections();
            case "pools" -> pools();
            case "archive" -> archive();
            case "counters" -> counters();
            case "key" -> key();
            case "" -> serve();
            default -> flags(args[0].split(","));
        }
    }

    static void show(String name, Object value) { System.out.println(name + "=" + value); }

    /** Allocates 320 MB, and keeps 40 MB of it. */
    static void churn() {
        for (int i = 0; i < 320 * 1024; i++) {
            dropped = new byte[1016];
            if (i % 8 == 0) kept.add(dropped);
        }
    }

    /** Adds up the notifications as Micrometer does. */
    static void collections() throws Exception {
        var heard = new ConcurrentLinkedQueue<GarbageCollectionNotificationInfo>();
        var beans = ManagementFactory.getGarbageCollectorMXBeans();
        for (var bean : beans)
            ((NotificationEmitter) bean).addNotificationListener(
                    (n, h) -> heard.add(GarbageCollectionNotificationInfo.from((CompositeData) n.getUserData())), null, null);
        churn();
        System.gc();
        while (heard.stream().noneMatch(each -> each.getGcAction().equals("end of major GC"))) Thread.sleep(1);
        long allocated = 0, promoted = 0, edenLeft = 0;
        var millis = new TreeMap<String, Long>();
        for (var each : heard) {
            var before = each.getGcInfo().getMemoryUsageBeforeGc();
            var after = each.getGcInfo().getMemoryUsageAfterGc();
            allocated += before.get("G1 Eden Space").getUsed() - edenLeft;
            edenLeft = after.get("G1 Eden Space").getUsed();
            promoted += Math.max(0, after.get("G1 Old Gen").getUsed() - before.get("G1 Old Gen").getUsed());
            millis.merge(each.getGcName(), each.getGcInfo().getDuration(), Long::sum);
        }
        show("allocated", allocated / MB);
        show("promoted", promoted / MB);
        show("explicit", heard.stream().filter(each -> each.getGcCause().equals("System.gc()")).count());
        for (var bean : beans) {
            show(bean.getName() + " notified", millis.getOrDefault(bean.getName(), 0L));
            show(bean.getName() + " time", bean.getCollectionTime());
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }

    static void pools() {
        churn();
        System.gc();
        for (var pool : ManagementFactory.getMemoryPoolMXBeans()) {
            show(pool.getName() + " max", pool.getUsage().getMax());
            if (pool.getType() == MemoryType.HEAP) show(pool.getName() + " left", pool.getCollectionUsage().getUsed() / MB);
        }
    }

    static void archive() {
        IntSupplier answer = () -> 42;
        show("answer", answer.getAsInt());
        show("seen", List.of(CDS.isDumpingArchive(), CDS.isUsingArchive(), CDS.isDumpingStaticArchive(),
                CDS.isLoggingLambdaFormInvokers()).contains(true));
    }

    static void counters() {
        var runtime = ManagementFactoryHelper.getHotspotRuntimeMBean();
        var loading = ManagementFactoryHelper.getHotspotClassLoadingMBean();
        long safepoints = runtime.getSafepointCount();
        for (int i = 0; i < 5; i++) ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
        show("safepoints", runtime.getSafepointCount() - safepoints);
        long initialized = loading.getInitializedClassCount(), millis = loading.getClassInitializationTime();
        Slow.touch();
        show("initialized", loading.getInitializedClassCount() - initialized);
        show("initializing", loading.getClassInitializationTime() - millis);
        show("loaded bytes", loading.getLoadedClassSize());
        show("method bytes", loading.getMethodDataSize());
        churn();
        var compilation = ManagementFactoryHelper.getHotspotCompilationMBean();
        show("compiled", compilation.getTotalCompileCount());
        show("instruction bytes", compilation.getCompiledMethodCodeSize());
        show("code bytes", compilation.getCompiledMethodSize());
        show("compiler threads", compilation.getCompilerThreadCount());
    }

    static class Slow {
        static {
            for (long end = System.nanoTime() + 30_000_000; System.nanoTime() < end; ) Thread.onSpinWait();
        }

        static void touch() {}
    }

    static void key() throws Throwable {
        var eetop = Thread.class.getDeclaredField("eetop");
        eetop.setAccessible(true);
        var linker = Linker.nativeLinker();
        var get = linker.downcallHandle(linker.defaultLookup().findOrThrow("pthread_getspecific"),
                FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_INT));
        Runnable search = () -> {
            try {
                int key = 0;
                while (key < 1024 && (long) get.invokeExact(key) != eetop.getLong(Thread.currentThread())) key++;
                show(Thread.currentThread().getName(), key);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        };
        search.run();
        Thread.ofPlatform().name("other").start(search).join();
    }

    static void flags(String[] names) {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : names) show(name, bean.getVMOption(name).getValue() + " " + bean.getVMOption(name).getOrigin());
    }

    interface Shape {}
    static class Square implements Shape {}
    static class Tile extends Square {}

    /** Does what each line of its input names, and echoes the line. */
    static void serve() throws Exception {
        kept.add(new Tile());
        System.out.println("ready");
        var lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null; System.out.println(line)) {
            switch (line) {
                case "buffer" -> kept.add(ByteBuffer.allocateDirect(20 * MB));
                case "threads" -> { for (int i = 0; i < 3; i++) Thread.ofPlatform().daemon().start(Monitored::idle); }
                case "intern" -> { for (int i = 0; i < 5000; i++) kept.add(("word" + i).intern()); }
                case "collect" -> System.gc();
                case "spin" -> {
                    var threads = ManagementFactory.getThreadMXBean();
                    while (threads.getCurrentThreadCpuTime() < 300_000_000) Thread.onSpinWait();
                }
                case "plugins" -> {
                    URL[] path = {Monitored.class.getProtectionDomain().getCodeSource().getLocation()};
                    for (int i = 0; i < 3; i++) kept.add(new URLClassLoader("plugin", path, null).loadClass("Monitored$Tile"));
                }
                default -> throw new IllegalArgumentException(line);
            }
        }
    }

    static void idle() {
        while (true) java.util.concurrent.locks.LockSupport.park();
    }
}
