// Each attribute of each platform MBean can be read, and the values agree with each other and with the system.
// flags: --add-exports=java.management/sun.management=ALL-UNNAMED
import module java.base;
import java.lang.management.*;
import javax.management.*;

public class EveryBean {
    public static void main(String[] args) throws Exception {
        System.gc();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Set<String> types = new TreeSet<>(), failures = new TreeSet<>();
        for (ObjectName name : server.queryNames(null, null)) {
            if (name.getDomain().equals("jdk.management.jfr")) continue;
            types.add(name.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    // Which pools have thresholds is the VM's choice.
                    if (!attribute.getName().contains("Threshold")) failures.add(name + " " + attribute.getName() + " " + e.getCause());
                }
            }
        }
        boolean compiles = !System.getProperty("java.vm.info").contains("interpreted");
        show("a compiler's bean exactly if there is one", types.remove("Compilation") == compiles);
        show("types", types);
        show("failures", failures);

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        show("class counts", classes.getLoadedClassCount() > 400 && classes.getTotalLoadedClassCount() >= classes.getLoadedClassCount());
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        show("start and uptime", Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 60_000);
        show("process", runtime.getPid() == ProcessHandle.current().pid());
        var system = (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("system", system.getAvailableProcessors() + " " + system.getTotalMemorySize() + " " + system.getMaxFileDescriptorCount());
        show("heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory());

        Object internal = Class.forName("sun.management.ManagementFactoryHelper").getMethod("getHotspotThreadMBean").invoke(null);
        var times = (Map<?, ?>) Class.forName("sun.management.HotspotThreadMBean").getMethod("getInternalThreadCpuTimes").invoke(internal);
        show("internal threads", times.values().stream().allMatch(nanos -> (Long) nanos >= 0));
    }

    static void show(String name, Object value) { System.out.println(name + ": " + value); }
}
