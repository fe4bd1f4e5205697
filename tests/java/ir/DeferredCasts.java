// A cast moves behind the tests of a polymorphic call, and still fails for null and for other classes.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
public class DeferredCasts {
    interface Shape {
        int corners();
    }

    record Triangle() implements Shape {
        public int corners() { return 3; }
    }

    record Square() implements Shape {
        public int corners() { return 4; }
    }

    // ir: guard is_instance
    static int tested(Object object) { return object instanceof Shape ? ((Shape) object).corners() : -1; }

    // ir: guard is_castable; no guard is_castable in hot blocks
    static int cast(Object object) { return ((Shape) object).corners(); }

    static int castAgain(Object object) { return ((Shape) object).corners(); }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            Object shape = i % 40 == 0 ? new Square() : new Triangle();
            sum += tested(shape) + cast(shape) + castAgain(shape);
        }
        System.out.println(sum + " " + tested(null));
        try {
            cast("text");
        } catch (ClassCastException e) {
            System.out.println("not a shape");
        }
        try {
            castAgain(null);
        } catch (NullPointerException e) {
            System.out.println("null");
        }
    }
}
