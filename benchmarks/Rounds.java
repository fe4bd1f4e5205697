import java.util.Arrays;

/** How the benchmarks time their work. */
class Rounds {
    interface Work {
        Object run(int round) throws Throwable;
    }

    /** Prints each round's result, and reports the first round's time and the median of the last third. */
    static void repeat(int rounds, Work work) throws Throwable {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Object result = work.run(round);
            nanos[round] = System.nanoTime() - start;
            System.out.println(result);
        }
        Arrays.sort(nanos, rounds * 2 / 3, rounds);
        System.err.println("metric first_ms " + nanos[0] / 1e6);
        System.err.println("metric peak_ms " + nanos[rounds * 5 / 6] / 1e6);
    }
}
