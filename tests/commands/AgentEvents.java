import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;

/** Prints what agent_events.c hears while it does what its argument names. */
public class AgentEvents {
    static native void toggleBreakpoint(Method method, int times);
    /** From now on, the first step to that place makes its frame return 100. Those steps count as events. */
    static native void forceReturnAt(Method method, int bci);
    static native void countAllocations();
    static native int takeEventCount();

    static final int RETURN_OF_RECURSE = 14;
    static volatile Object sink;

    static int recurse(int depth) { return depth == 0 ? 0 : recurse(depth - 1); }

    static void allocate(long[] original) {
        sink = original.clone();
        sink = Array.newInstance(long.class, original.length);
        sink = new long[original.length];
    }

    static long metadataBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.NON_HEAP && !pool.getName().contains("Code"))
                .mapToLong(pool -> pool.getUsage().getUsed()).sum();
    }

    public static void main(String[] args) throws Exception {
        Method recurse = AgentEvents.class.getDeclaredMethod("recurse", int.class);
        switch (args[0]) {
            case "breakpoints" -> {
                toggleBreakpoint(recurse, 1);
                metadataBytes();
                long before = metadataBytes();
                toggleBreakpoint(recurse, 20_000);
                System.out.println(metadataBytes() - before);
            }
            case "steps" -> {
                forceReturnAt(recurse, RETURN_OF_RECURSE);
                System.out.println(recurse(1));
            }
            case "allocations" -> {
                long[] small = {1}, large = new long[10_000];  // Optimized code calls the runtime for the second.
                for (int i = 0; i < 100_000; i++) allocate(i % 100 == 0 ? large : small);
                countAllocations();
                for (int i = 0; i < 100; i++) allocate(large);
            }
            default -> new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", "" + ProcessHandle.current().pid(), "JVMTI.data_dump")
                    .start().waitFor();
        }
        System.out.println(takeEventCount() + " events");
    }
}
