import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.management.*;
import java.lang.ref.*;
import java.util.*;
import javax.management.remote.*;

/** Does what its argument says, to show the effect of an option. */
public class Probe {
    static final List<Object> kept = new ArrayList<>();

    static class Loader extends ClassLoader {
        static final byte[] EMPTY = ClassFile.of().build(ClassDesc.of("Empty"), type -> {});
        final Class<?> type;

        Loader(byte[] bytes) {
            type = defineClass(null, bytes, 0, bytes.length);
        }
    }

    static int first(int n) { return n * 3; }
    static int second(int n) { return n * 5; }

    public static int hot() {
        int sum = 0;
        for (int i = 0; i < 50_000; i++) sum += first(i) + second(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        try {
            System.out.println(answer(args[0]));
        } catch (OutOfMemoryError e) {
            kept.clear();
            System.out.println(e);
        }
    }

    static Object answer(String question) throws Exception {
        switch (question) {
            case "fill heap": while (true) kept.add(new byte[1 << 20]);
            case "fill metadata": while (true) kept.add(new Loader(Loader.EMPTY));
            case "unload":
                Reference<Object> type = new WeakReference<>(new Loader(Loader.EMPTY).type);
                System.gc();
                return type.refersTo(null);
            case "hot": return hot();
            case "churn code":
                // Each round's methods get hot and are never called again, but their class stays.
                var code = ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("CodeCache")).findFirst().get();
                byte[] self = Probe.class.getResourceAsStream("Probe.class").readAllBytes();
                long largest = 0;
                for (int shrinks = 0, round = 0; shrinks < 2; round++) {
                    long before = code.getUsage().getUsed();
                    Class<?> busy = new Loader(self).type;
                    kept.add(busy);
                    if ((int) busy.getMethod("hot").invoke(null) != hot()) return "wrong in round " + round;
                    Thread.sleep(1);
                    largest = Math.max(largest, before);
                    if (code.getUsage().getUsed() < before - 200_000) shrinks++;
                }
                return "shrank twice, and stayed under 3 MB: " + (largest < 3 << 20);
            case "flags":
                var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
                bean.setVMOption("HeapDumpPath", "é.hprof");
                return List.of("MaxHeapSize", "HeapDumpPath", "UseG1GC").stream().map(bean::getVMOption)
                    .map(option -> option.getValue() + " " + option.getOrigin()).toList();
            case "remote":
                String port = System.getProperty("com.sun.management.jmxremote.port");
                try (var connector = JMXConnectorFactory.connect(new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"))) {
                    return ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), RuntimeMXBean.class).getVmVendor();
                }
            default: return System.getProperty(question);
        }
    }
}
