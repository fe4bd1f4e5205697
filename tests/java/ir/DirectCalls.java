// A direct call follows its callee from one piece of code to the next.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
public class DirectCalls {
    static class Step {
        int size() { return 1; }
    }

    static class LongStep extends Step {
        int size() { return 10; }
    }

    static Step step = new Step();

    // Only one level of the recursion is inlined.
    // ir: code has a direct call
    static int walk(int depth, int turn) {
        if (depth == 0) return turn == 7 ? -1000 : step.size();
        return walk(depth - 1, turn) + 1;
    }

    static int detour(int value) { return Integer.toString(value).repeat(3).indexOf('7') + walk(2, 0) * walk(3, 0) + walk(4, 0) + walk(5, 0); }

    // ir: call; code lacks a direct call
    static int seldom(int value) { return value % 500 == 0 ? detour(value) : value; }

    static long run(int turn) {
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum += walk(9, turn) + seldom(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(run(0));
        System.out.println(run(7));  // The callee deoptimizes below its own frames.
        step = (Step) Class.forName("DirectCalls$LongStep").getDeclaredConstructor().newInstance();  // It is invalidated.
        System.gc();  // The old code is freed.
        System.out.println(run(0));
    }
}
