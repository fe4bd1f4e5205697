// A native agent that attaches to a warm VM and debugs the class library. HotSpot refuses it the capabilities.
// flags: -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading --enable-native-access=ALL-UNNAMED -Dagent={built}/liblate_agent.so
// native: late_agent.c
import module java.base;
import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.VirtualMachine;

public class LateAgent {
    static native boolean breakIn(Class<?> type, String method);
    static native int seenArgument();

    static int sum(BitSet bits, int from) {
        int total = 0;
        for (int i = 0; i < 20; i++) total += bits.nextSetBit(from);
        return total;
    }

    public static void main(String[] args) throws Exception {
        BitSet bits = BitSet.valueOf(new long[] {1 << 20});
        for (int i = 0; i < 20_000; i++) sum(bits, 1);

        VirtualMachine vm = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        try {
            vm.loadAgentPath(System.getProperty("agent"), "refuse");
        } catch (AgentInitializationException e) {
            System.out.println("refused with " + e.returnValue());
        }
        vm.loadAgentPath(System.getProperty("agent"), "stay");
        vm.detach();

        boolean debugs = breakIn(BitSet.class, "nextSetBit");
        System.out.println(sum(bits, 13));
        if (System.getProperty("java.vm.name").startsWith("Bromo") && (!debugs || seenArgument() != 13)) {
            System.out.println("may debug " + debugs + ", saw " + seenArgument());
        }
    }
}
