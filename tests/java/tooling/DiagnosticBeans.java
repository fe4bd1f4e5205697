// The diagnostic commands and heap dumps that a program reaches through its MBeans.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import javax.management.*;

public class DiagnosticBeans {
    record Marker(int value) {}

    static final List<Marker> KEPT = List.of(new Marker(1), new Marker(2), new Marker(3));

    static String run(String operation, String... words) throws Exception {
        ObjectName name = new ObjectName("com.sun.management:type=DiagnosticCommand");
        try {
            return (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(name, operation, new Object[] {words}, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException | ReflectionException refused) {
            return refused.getCause().getClass().getName();
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(run("threadPrint").contains("at DiagnosticBeans.main(DiagnosticBeans.java:"));
        run("gcClassHistogram").lines().filter(line -> line.endsWith("DiagnosticBeans$Marker"))
            .forEach(line -> System.out.println("markers " + line.strip().split(" +")[1]));
        System.out.println(run("threadPrint", "-nonsense"));
        System.out.println(run("gcHeapDump", "refused.hprof"));

        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        diagnostics.dumpHeap("heap.hprof", true);
        System.out.println(new String(Files.readAllBytes(Path.of("heap.hprof")), 0, 18, "ISO-8859-1"));
        try {
            diagnostics.dumpHeap("heap.hprof", true);
        } catch (java.io.IOException exists) {
            System.out.println("refused: " + exists.getMessage().contains("File exists"));
        }
    }
}
