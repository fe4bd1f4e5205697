// Allocations, boxes, locks and barriers that go, and those that have to stay.
// flags: -XX:CompileThresholdScaling=0.1
import java.util.ArrayList;
import java.util.List;

public class Allocations {
    static class Point {
        int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        synchronized void move() { x++; }
    }

    static class Holder {
        Object held;

        Holder() {}

        Holder(Object held) { this.held = held; }
    }

    static Object escaped;

    // ir after replace_allocations: removes new; no store; no load
    static int local(int x, int y) {
        Point point = new Point(x, y);
        return point.x * point.y;
    }

    // ir: 1 new
    static int published(int x) {
        Point point = new Point(x, x);
        escaped = point;
        return point.x;
    }

    // ir: removes new in hot blocks; 1 new
    static int rarelyPublished(int x) {
        Point point = new Point(x, x);
        if (x % 32 == 0) escaped = point;
        return x;
    }

    // ir: removes new
    static int nested(int x) {
        Holder holder = new Holder();
        holder.held = new Point(x, 2);
        return ((Point) holder.held).x;
    }

    // ir: removes new
    static int merged(int x) {
        Point point = (x & 1) == 0 ? new Point(x, 1) : new Point(2, x);
        return point.x - point.y;
    }

    // ir: removes new
    static int mergedWithParameter(int x, Point other) {
        Point point = (x & 1) == 0 ? new Point(x, 1) : other;
        return point.x;
    }

    // ir: removes new
    static int mergedInField(int x) {
        Holder holder = new Holder();
        holder.held = new Point(x, 1);
        if ((x & 1) == 0) holder.held = new Point(2, x);
        return ((Point) holder.held).y;
    }

    // ir: removes new in hot blocks; 1 new
    static int mergedAndRarelyPublished(int x) {
        Point point = (x & 1) == 0 ? new Point(x, 1) : new Point(2, x);
        if (x % 32 == 0) escaped = point;
        return x;
    }

    // ir: removes new in hot blocks; removes monitor_enter
    static int lockedAndRarelyPublished(int x) {
        Point point = new Point(x, x);
        point.move();
        if (x % 32 == 0) escaped = point;
        return x;
    }

    // ir: 1 new; monitor_enter
    static int publishedWhileLocked(int x) {
        Point point = new Point(x, x);
        synchronized (point) {
            if (x % 32 == 0) escaped = point;
        }
        return x;
    }

    // ir: removes new
    static int cycle(int x) {
        Holder first = new Holder(), second = new Holder();
        first.held = second;
        second.held = first;
        return ((Holder) first.held).held == first ? x : 0;
    }

    // ir: no new in loops; 1 new
    static Point returnedFromLoop(int n) {
        Point point = new Point(0, 1);
        for (int i = 0; i < n; i++) point = new Point(point.y, point.x + point.y);
        return point;
    }

    // ir: no box; no new in loops
    static Long boxReturnedFromLoop(int n) {
        Long sum = 1000L;
        for (int i = 0; i < n; i++) sum += i;
        return sum;
    }

    // ir: 1 new outside loops; no new in loops
    static int publishedInLoop(int n) {
        Point point = new Point(0, 1);
        for (int i = 0; i < n; i++) {
            point.x++;
            if (i == 7) escaped = point;
        }
        return point.x;
    }

    // ir: 1 new in loops
    static Object chained(int n) {
        Holder last = null;
        for (int i = 0; i < n; i++) {
            Holder next = new Holder();
            next.held = last;
            last = next;
        }
        return last;
    }

    // ir: removes new
    static int carriedRoundLoop(int n) {
        Point point = new Point(0, 1);
        for (int i = 0; i < n; i++) point = new Point(point.y, point.x + point.y);
        return point.x;
    }

    // ir: removes new
    static int iterator(List<Point> points) {
        int sum = 0;
        for (Point point : points) sum += point.x;
        return sum;
    }

    // ir: removes new_array; no phi
    static int shortArray(int a, int b, int c) {
        int product = 1;
        for (int each : new int[] {a, b, c}) product *= each;
        return product;
    }

    // ir: 1 new_array
    static int unknownIndex(int a, int index) { return new int[] {a, 2, 3}[index]; }

    // ir: 1 new_array
    static int longArray(int a) {
        int[] array = new int[33];
        array[32] = a;
        return array[0];
    }

    // ir: 2 new_array; no call_runtime
    static int[][] matrix(int rows) { return new int[rows][2]; }

    // ir after replace_allocations: removes box
    static long boxedSum(int n) {
        Long sum = 0L;
        for (int i = 0; i < n; i++) sum += i;
        return sum;
    }

    // ir after expand_boxes: removes box; 1 new $Integer; 1 load object[]
    static Integer boxReturned(int n) { return n; }

    // ir: no new; 1 load object[]
    static Integer boxFromCache(int n) { return n & 63; }

    // Whether two boxes are one object depends on the cache.
    // ir after replace_allocations: 2 box
    static boolean boxesCompared(int a, int b) { return Integer.valueOf(a) == Integer.valueOf(b); }

    // ir: removes monitor_enter; removes monitor_exit; removes new
    static int lockOfLocal(int x) {
        Point point = new Point(x, x);
        point.move();
        return point.x;
    }

    // ir after replace_allocations: 3 monitor_enter
    // ir after coarsen_locks: 1 monitor_enter; 1 monitor_exit; 1 load Allocations$Point.x
    static void lockedThrice(Point point) {
        point.move();
        point.move();
        point.move();
    }

    // ir: 2 monitor_enter
    static void twoLocks(Point first, Point second) {
        first.move();
        second.move();
    }

    // ir: 1 store Allocations$Holder.held no_barrier
    static Holder freshStore(Object value) {
        Holder holder = new Holder();
        holder.held = value;
        return holder;
    }

    // ir: 1 store Allocations$Holder.held no_barrier; 2 new
    static Holder freshHolderOfFreshObject(int x) {
        Holder holder = new Holder();
        holder.held = new Point(x, x);
        return holder;
    }

    // ir: 1 store Allocations$Holder.held no_barrier; call
    static Holder callAmongArguments(Object value) { return new Holder(Runtime.getRuntime().maxMemory() > 0 ? value : null); }

    // With a full heap, the handler could not run if the holder had to be made first.
    // ir: 1 store Allocations$Holder.held; no store no_barrier
    static Holder callAmongArgumentsInTry(Object value) {
        try {
            return new Holder(Runtime.getRuntime().maxMemory() > 0 ? value : null);
        } finally {
            escaped = null;
        }
    }

    // An OutOfMemoryError still comes before the call.
    // ir: 1 store Allocations$Holder.held; no store no_barrier
    static Holder callAfterConstructor(Object value) {
        Holder holder = new Holder();
        holder.held = Runtime.getRuntime().maxMemory() > 0 ? value : null;
        return holder;
    }

    // ir: 1 store Allocations$Holder.held; no store no_barrier
    static void oldStore(Holder holder, Object value) { holder.held = value; }

    record Tree(Tree left, Tree right) {}

    // The root is allocated before the calls that make its children, so its stores have barriers.
    // ir: store Allocations$Tree.right; no store Allocations$Tree.right no_barrier in hot blocks
    static Tree rootFirst(int depth) { return depth == 0 ? null : new Tree(rootFirst(depth - 1), rootFirst(depth - 1)); }

    public static void main(String[] args) {
        for (int i = 0; i < 300; i++) rootFirst(6);
        Point point = new Point(3, 4);
        List<Point> points = new ArrayList<>(List.of(point, point, point));
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum += local(i, 3) + published(i) + rarelyPublished(i) + nested(i) + merged(i) + mergedWithParameter(i, point);
            sum += carriedRoundLoop(i % 9) + iterator(points) + shortArray(i, 2, 3) + unknownIndex(i, i % 3) + longArray(i);
            sum += matrix(i % 3).length + boxedSum(i % 9) + boxReturned(i) + boxFromCache(i) + (boxesCompared(i % 99, 7) ? 1 : 0);
            sum += lockOfLocal(i) + mergedInField(i) + mergedAndRarelyPublished(i) + lockedAndRarelyPublished(i) + publishedWhileLocked(i);
            sum += cycle(i) + returnedFromLoop(i % 9).x + boxReturnedFromLoop(i % 9) + publishedInLoop(i % 9);
            oldStore(freshHolderOfFreshObject(i), chained(i % 9));
            oldStore(callAmongArguments(point), callAfterConstructor(point));
            oldStore(callAmongArgumentsInTry(point), point);
            lockedThrice(point);
            twoLocks(point, point);
            oldStore(freshStore(point), points);
        }
        System.out.println(sum);
    }
}
