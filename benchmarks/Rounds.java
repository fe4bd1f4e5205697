import java.util.ArrayList;
import java.util.List;

/** How the benchmarks time their work. */
class Rounds {
    interface Work {
        Object run(int round) throws Throwable;
    }

    private static volatile Object lastResult;

    /**
     * Prints each round's result, and reports the first round's time and the median of the last third.
     * Under `compare --steady` it then repeats the rounds in silence, and reports the median of the last quarter.
     */
    static void repeat(int rounds, Work work) throws Throwable {
        long steadySeconds = Long.getLong("rounds.steady", 0);
        long end = System.nanoTime() + steadySeconds * 1_000_000_000;
        List<Double> millis = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            millis.add(time(work, round));
            System.out.println(lastResult);
        }
        System.err.println("metric first_ms " + millis.getFirst());
        System.err.println("metric peak_ms " + medianOfLast(millis, 3));
        if (steadySeconds == 0) return;
        while (System.nanoTime() < end) millis.add(time(work, millis.size() % rounds));
        System.err.println("metric steady_ms " + medianOfLast(millis, 4));
    }

    private static double time(Work work, int round) throws Throwable {
        long start = System.nanoTime();
        lastResult = work.run(round);
        return (System.nanoTime() - start) / 1e6;
    }

    private static double medianOfLast(List<Double> millis, int fraction) {
        int count = Math.ceilDiv(millis.size(), fraction);
        return millis.reversed().stream().limit(count).sorted().toList().get(count / 2);
    }
}
