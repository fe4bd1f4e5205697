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
        final Class<?> type = defineClass("Empty", EMPTY, 0, EMPTY.length);
    }

    static int first(int n) { return n * 3; }
    static int second(int n) { return n * 5; }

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
            case "fill metadata": while (true) kept.add(new Loader());
            case "unload":
                Reference<Object> type = new WeakReference<>(new Loader().type);
                System.gc();
                return type.refersTo(null);
            case "hot":
                int sum = 0;
                for (int i = 0; i < 50_000; i++) sum += first(i) + second(i);
                return sum;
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
