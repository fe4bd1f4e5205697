// What leaves a loop, and the loops that are peeled, unswitched, unrolled or removed.
// flags: -XX:CompileThresholdScaling=0.1
public class LoopPasses {
    int scale = 3, total;
    volatile int shared = 2;

    // ir after hoist_from_loops: removes load LoopPasses.scale in loops; removes load length in loops
    // ir after hoist_from_loops: removes guard !null in loops; removes guard !range in loops; no guard in loops
    static int invariantField(LoopPasses holder, int[] values) {
        int hash = 0;
        for (int i = 0; i < values.length; i++) hash = hash * holder.scale + values[i];
        return hash;
    }

    // ir after hoist_from_loops: 1 load LoopPasses.shared in loops
    static int volatileField(LoopPasses holder, int n) {
        int hash = 1;
        for (int i = 0; i < n; i++) hash *= holder.shared;
        return hash;
    }

    // ir after hoist_from_loops: 1 load LoopPasses.scale in loops
    static int writtenThroughAlias(LoopPasses holder, LoopPasses other, int n) {
        int hash = 1;
        for (int i = 0; i < n; i++) {
            hash *= holder.scale;
            other.scale = i;
        }
        return hash;
    }

    // ir after hoist_from_loops: removes load LoopPasses.total in loops; 1 store LoopPasses.total in loops
    static void fieldInPhi(LoopPasses holder, int[] values) {
        for (int value : values) holder.total = holder.total * 3 + value;
    }

    // ir after hoist_from_loops: removes guard !range in loops; guard !loop_predicate outside loops
    static int linearIndex(int[] values, int from, int n) {
        int hash = 0;
        for (int i = 0; i < n; i++) hash = hash * 3 + values[from + 2 * i];
        return hash;
    }

    // ir after hoist_from_loops: 1 guard !range in loops
    static int indirectIndex(int[] values, int[] indices) {
        int hash = 0;
        for (int index : indices) hash = hash * 3 + values[index];
        return hash;
    }

    // The hoisted check fails once, although the loop stays in bounds.
    // ir after hoist_from_loops: 1 guard !range in loops; no guard !loop_predicate
    static int leavesEarly(int[] values, int limit) {
        int i = 0;
        while (i < limit && values[i] != 40) i++;
        return i;
    }

    // ir after hoist_from_loops: removes phi long; guard !loop_limit
    static int longCounter(long n) {
        int hash = 0;
        for (long i = 0; i < n; i++) hash = hash * 3 + (int) i;
        return hash;
    }

    // ir after hoist_from_loops: removes guard !range in loops; guard !loop_limit
    static int untilEqual(int[] values, int from, int to) {
        int hash = 0;
        for (int i = from; i != to; i++) hash = hash * 3 + values[i];
        return hash;
    }

    // ir after peel_short_loops: removes phi; 4 load int[]
    static int fourTrips(int[] values) {
        int hash = 0;
        for (int i = 0; i < 4; i++) hash = hash * 3 + values[i];
        return hash;
    }

    // ir after peel_short_loops: 1 load int[] in loops
    // ir after remove_polls: removes poll
    static int fortyTrips(int[] values) {
        int hash = 0;
        for (int i = 0; i < 40; i++) hash = hash * 3 + values[i];
        return hash;
    }

    // ir after remove_empty_loops: removes phi; removes poll
    static int onlyCounts(int n) {
        int count = 0;
        for (int i = 0; i < n; i++) count += 3;
        return count;
    }

    // ir after remove_empty_loops: removes phi
    static int onlyCountsNested(int n) {
        int count = 0;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) count++;
        }
        return count;
    }

    // ir: add float in loops; poll in loops
    static float roundsAsItCounts(int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += 0.1f;
        return sum;
    }

    // ir after hoist_from_loops: 2 branch in loops; 1 poll
    // ir after unswitch_loops: 2 branch in loops; 2 poll; 1 branch outside loops
    static void invariantBranch(LoopPasses holder, int[] values, boolean scales) {
        for (int value : values) {
            if (scales) holder.scale = value;
            else holder.total = value;
        }
    }

    // Four copies and the remainder loop, which needs no poll.
    // ir after unroll_loops: 5 load in loops; 1 poll
    static int straight(int[] values) {
        int hash = 0;
        for (int value : values) hash = hash * 31 + value;
        return hash;
    }

    // ir after unroll_loops: 5 load in loops
    static int search(int[] values, int wanted) {
        for (int i = 0; i < values.length; i++) {
            if ((wanted -= values[i]) == 0) return i;
        }
        return -1;
    }

    // ir: 1 load int[] in loops
    static int calling(int[] values) {
        int held = 0;
        for (int value : values) held += Thread.holdsLock(values) ? 0 : value;
        return held;
    }

    // ir: 1 address outside loops
    static long scaledIndex(long[] values) {
        long hash = 0;
        for (int i = 0; i < 40; i++) hash = hash * 3 + values[i * i & 31];
        return hash;
    }

    // ir after lower: 1 xor in loops
    // ir after sink_values: no xor in loops; 1 xor
    static int neededAtExit(int n) {
        int last;
        do last = n ^ 5; while ((n = n * 5 + 1 & 63) != 0);
        return last;
    }

    // ir osr after hoist_from_loops: removes load LoopPasses.scale in loops
    static int enteredOnce(LoopPasses holder) {
        int hash = 0;
        for (int i = 0; i < 10_000; i++) hash = hash * holder.scale + i;
        return hash;
    }

    public static void main(String[] args) {
        LoopPasses holder = new LoopPasses();
        int[] values = new int[64];
        for (int i = 0; i < values.length; i++) values[i] = i;
        long sum = enteredOnce(holder);
        for (int i = 0; i < 400; i++) {
            sum += invariantField(holder, values) + volatileField(holder, 20) + writtenThroughAlias(holder, holder, 20);
            fieldInPhi(holder, values);
            sum += linearIndex(values, i % 4, 30) + indirectIndex(values, values) + leavesEarly(values, i < 200 ? 30 + i % 20 : 100);
            sum += longCounter(30) + untilEqual(values, i % 4, 30) + fourTrips(values) + fortyTrips(values);
            sum += onlyCounts(20) + onlyCountsNested(5) + (long) roundsAsItCounts(20);
            invariantBranch(holder, values, i % 2 == 0);
            sum += straight(values) + search(values, i % 80) + scaledIndex(new long[32]) + neededAtExit(i);
            if (i < 100) sum += calling(values);
        }
        System.out.println(sum + holder.total);
    }
}
