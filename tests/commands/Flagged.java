import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.file.*;
import java.util.*;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** Prints what its argument names, which one of HotSpot's flags changes. */
public class Flagged {
    static class Padded {
        long first;
        @Contended long second;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(answer(args[0]));
    }

    /** At the lowest addresses, a reference is its object's address divided by 8. */
    static Object uncompressed(Object object) {
        Unsafe unsafe = Unsafe.getUnsafe();
        Object[] holder = {object};
        long word = unsafe.allocateMemory(8);
        System.gc();  // The object is old now, so it stays where it is.
        unsafe.putAddress(word, 8 * Integer.toUnsignedLong(unsafe.getInt(holder, Unsafe.ARRAY_OBJECT_BASE_OFFSET)));
        return unsafe.getUncompressedObject(word);
    }

    static Object answer(String question) throws Exception {
        switch (question) {
            case "hashes":
                Object old = new Object();
                old.hashCode();
                System.gc();
                long others = 0;
                for (int i = 0; i < 100_000; i++) others += Math.abs(old.hashCode() - 1L) + Math.abs(System.identityHashCode(new int[0]) - 1L);
                return others == 0 ? "all 1" : "spread";
            case "strings":
                Field value = String.class.getDeclaredField("value");
                value.setAccessible(true);
                String built = new StringBuilder("a").append('b') + "c" + question.length();
                return ((byte[]) value.get("abc7")).length + " bytes, " + (built.equals("abc7") && built.intern() == "abc7");
            case "padding":
                Unsafe unsafe = Unsafe.getUnsafe();
                return unsafe.objectFieldOffset(Padded.class, "second") - unsafe.objectFieldOffset(Padded.class, "first") - 8;
            case "carrier":
                StackTraceElement[][] trace = new StackTraceElement[1][];
                Thread.startVirtualThread(() -> trace[0] = new Exception().getStackTrace()).join();
                return trace[0][trace[0].length - 1].getClassName();
            case "resident":
                return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("RssAnon"))
                    .mapToLong(line -> Long.parseLong(line.split("\\s+")[1]) >> 10).sum();
            case "verbose":
                var classes = ManagementFactory.getClassLoadingMXBean();
                return "verbose " + classes.isVerbose() + " " + ManagementFactory.getMemoryMXBean().isVerbose();
            case "identity":
                var version = Runtime.Version.parse(System.getProperty("java.vm.version"));
                return List.of(System.getProperty("java.vm.name"), version.toString().startsWith(Runtime.version().toString()),
                    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("LockingMode").getValue());
            case "counters":
                Path file = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + ProcessHandle.current().pid());
                while (!Files.exists(file) || Files.size(file) == 0) Thread.sleep(10);
                return new String(Files.readAllBytes(file), "ISO-8859-1").replaceAll("[^ -~]+", "\n");
            case "direct":
                try {
                    return java.nio.ByteBuffer.allocateDirect(2000).capacity();
                } catch (OutOfMemoryError e) {
                    return "refused";
                }
            case "crash":
                Unsafe.getUnsafe().putInt(8, 0);
                return null;
            case "uncompressed":
                return uncompressed(null) + " " + uncompressed(question);
            default: return System.getProperty(question);
        }
    }
}
