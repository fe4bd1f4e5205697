// A loop over segments of several kinds is split by kind, and each kind's checks still fail when they must.
// flags: -XX:CompileThresholdScaling=0.1
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

public class MixedSegments {
    // ir after remove_polls: no branch null in loops; no branch has_class in loops; no and in loops
    static int sum(MemorySegment memory, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += memory.getAtIndex(ValueLayout.JAVA_INT, i);
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        MemorySegment confined = Arena.ofConfined().allocate(400, 4).fill((byte) 1), shared = Arena.ofShared().allocate(400, 4);
        MemorySegment array = MemorySegment.ofArray(new int[100]).fill((byte) 2);
        long total = 0;
        for (int i = 0; i < 200; i++) total += sum(confined, 100) + sum(shared, 100) + sum(array, 100);
        System.out.println(total);
        Thread.ofPlatform().start(() -> {
            System.out.println(sum(shared, 100) + sum(confined, 0));
            try {
                System.out.println(sum(confined, 100));
            } catch (WrongThreadException e) {
                System.out.println("wrong thread");
            }
        }).join();
    }
}
