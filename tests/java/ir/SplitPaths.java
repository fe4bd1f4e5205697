// What one way into a merge knows is kept for the code after it, and a new object needs no fence.
// flags: -Xbatch -XX:+IgnoreUnrecognizedVMOptions -XX:+StressTopTier -XX:CompileThresholdScaling=0.1
public class SplitPaths {
    static final class Stack {
        int[] values = new int[16];
        int size;
    }

    static final class Link {
        volatile Link next;
        Link(Link next) { this.next = next; }
    }

    static Link first;

    // After the merge the array is one of two, and so its length would be loaded again.
    // ir: 2 store int[]; 1 load length
    static void push(Stack stack, int value) {
        if (stack.size >= stack.values.length) stack.values = new int[stack.size + 16];
        stack.values[stack.size++] = value;
    }

    // ir after merge_fences: no store volatile
    static void prepend() { first = new Link(first); }

    // ir after merge_fences: 1 store volatile
    static void unlink(Link link) { link.next = null; }

    public static void main(String[] args) {
        Stack stack = new Stack();
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            if (i % 100 == 0) stack = new Stack();
            push(stack, i);
            prepend();
            unlink(first);
            sum += stack.values[stack.size - 1] + stack.values.length;
        }
        System.out.println(sum + " " + first.next);
    }
}
