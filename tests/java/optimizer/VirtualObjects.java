// Objects that exist only as values keep their identity, contents and locks when the code is left.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import java.util.function.IntFunction;

public class VirtualObjects {
    static final int WARM_UP = 600;

    static class Node {
        int value;
        byte small;
        Node next;

        Node(int value, Node next) {
            this.value = value;
            this.next = next;
        }
    }

    static Object published;
    static int effects;

    // The first negative input deoptimizes.
    static String describe(int input, Node first, Node second) {
        if (input >= 0) return first.value > second.value ? "more" : "less";
        return first.value + " " + first.small + " " + second.value + " " + (first == second) + " " + (first.next == second)
                + " " + (second.next == first) + " " + Thread.holdsLock(first) + " " + Thread.holdsLock(second);
    }

    static String mergedWithAlias(int input) {
        Node first = new Node(input, null);
        Node second = (input & 1) == 0 ? first : new Node(7, first);
        second.value += 5;
        return describe(input, first, second);
    }

    static String mergedCycles(int input) {
        Node first = new Node(1, null);
        first.next = (input & 1) == 0 ? new Node(2, first) : new Node(input, first);
        first.small += 200 + input;
        return describe(input, first, first.next);
    }

    static String swappedInLoop(int input) {
        Node first = new Node(1, null), second = new Node(2, null);
        for (int i = 0; i < (input & 7); i++) {
            Node old = first;
            first = second;
            second = old;
            first.value += second.value;
        }
        return describe(input, first, second);
    }

    static String partedInLoop(int input) {
        Node first = new Node(1, null), second = first;
        for (int i = 0; i < (input & 3); i++) {
            first.value++;
            second = new Node(second.value, null);
        }
        return describe(input, first, second);
    }

    static String replacedInHolder(int input) {
        Node holder = new Node(0, new Node(1, null));
        for (int i = 0; i < (input & 7); i++) holder.next = new Node(holder.next.value * 2, null);
        return describe(input, holder, holder.next);
    }

    static String lockedThenPublished(int input) {
        Node first = new Node(input, null), second = new Node(2, first);
        String result;
        synchronized (first) {
            result = describe(input, first, second);
        }
        if (input % 16 == 0) published = second;
        return result;
    }

    static String publishedOnOneSide(int input) {
        Node first = new Node(input, null), second = new Node(2, first);
        if (input % 4 == 0) published = first;
        else published = null;
        if (published != null) ((Node) published).value = 99;
        return describe(input, second.next, second);
    }

    static String sameBox(int input) {
        Integer first = 1000 + input;
        for (int i = 0; i < (input & 3); i++) first += 2;
        Integer second = first;
        if (input >= 0) return "";
        published = first;
        return first + " " + (published == second);
    }

    static class NeverUsed {
        static int touch() { throw new AssertionError(); }
    }

    // Each side effect happens once, wherever an allocation deoptimizes.
    static String effectsAroundEscape(int input) {
        int before = effects;
        Node node = new Node(input, null);
        effects++;
        if (input % 8 == 0) {
            if (input == Integer.MIN_VALUE) NeverUsed.touch();
            effects++;
            published = (input & 8) == 0 ? node : "";
        }
        return "effects " + (effects - before);
    }

    static void check(String name, IntFunction<String> subject, int input) {
        int hash = 0;
        for (int i = 0; i < WARM_UP; i++) hash = hash * 31 + subject.apply(i).hashCode();
        System.out.println(name + ": " + hash + ", " + subject.apply(input));
    }

    public static void main(String[] args) {
        check("merged with an alias", VirtualObjects::mergedWithAlias, -2);
        check("merged cycles", VirtualObjects::mergedCycles, -3);
        check("swapped in a loop", VirtualObjects::swappedInLoop, -3);
        check("parted in a loop", VirtualObjects::partedInLoop, -1);
        check("replaced in a holder", VirtualObjects::replacedInHolder, -2);
        check("locked, then published", VirtualObjects::lockedThenPublished, -16);
        check("published on one side", VirtualObjects::publishedOnOneSide, -4);
        check("the same box", VirtualObjects::sameBox, -1);
        check("effects around an escape", VirtualObjects::effectsAroundEscape, -16);
    }
}
