// Hot code has a version without the barriers of concurrent collection, and stays right while collections come and go.
// flags: -Xmx48m -Xbatch -XX:+IgnoreUnrecognizedVMOptions -XX:+StressTopTier -XX:CompileThresholdScaling=0.1
public class BarrierVersions {
    static final class Node {
        Node left, right;
        int[] weight;
    }

    static final Node[] FOREST = new Node[4096];

    // The stores into `node` follow other allocations, any of which may promote it.
    // ir: store BarrierVersions$Node.left after_pause; code has armed version
    static Node grow(Node older, int weight) {
        Node node = new Node();
        FOREST[weight % FOREST.length] = node;
        node.weight = new int[] {weight};
        node.left = new Node();
        node.left.weight = new int[weight % 50 + 1];
        node.right = older == null ? null : older.left;
        return node;
    }

    // ir: code has armed version
    static long weigh(Node[] forest, int first, int count) {
        long sum = 0;
        for (int i = first; i < first + count; i++) {
            Node node = forest[i % forest.length];
            if (node == null) continue;
            sum += node.weight[0] + node.left.weight.length + (node.right == null ? 0 : node.right.weight.length);
        }
        return sum;
    }

    // A handler is entered in the armed version, whatever has happened in the call.
    // ir: code has armed version
    static int recover(Node node, int divisor) {
        try {
            return node.weight[0] + divide(node.left.weight.length, divisor);
        } catch (ArithmeticException e) {
            return node.left.weight.length;
        }
    }

    static int divide(int value, int divisor) {
        if (divisor == 0) throw new ArithmeticException("by zero " + value);
        return value / divisor;
    }

    // ir: code lacks armed version
    static int numbersOnly(int[] numbers) { return numbers[0] * 3 + numbers.length; }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            Node node = grow(FOREST[i * 7 % FOREST.length], i);
            sum += weigh(FOREST, i * 13, 8) + recover(node, i % 64) + numbersOnly(node.weight);
        }
        System.out.println(sum + " " + weigh(FOREST, 0, FOREST.length));
    }
}
