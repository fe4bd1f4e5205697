// Which calls are bound and inlined, and which are not.
// flags: -XX:CompileThresholdScaling=0.1
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;

public class Inlining {
    interface Shape { int sides(); }
    record Line() implements Shape { public int sides() { return 1; } }
    record Angle() implements Shape { public int sides() { return 2; } }
    record Triangle() implements Shape { public int sides() { return 3; } }
    record Square() implements Shape { public int sides() { return 4; } }

    static class Base { int size() { return 1; } }
    static class Heir extends Base {}
    abstract static class Sole { abstract int size(); }
    static class Only extends Sole { int size() { return 7; } }

    static class Parent { int age() { return 40; } }
    static class Rebel extends Parent { int age() { return 15; } }

    static final Shape[] SHAPES = {new Line(), new Angle(), new Triangle(), new Square()};
    static final Base[] BASES = {new Base(), new Heir(), new Base() {}, new Heir() {}};
    static final Parent[] PARENTS = {
        new Parent() {}, new Parent() {}, new Parent() {}, new Parent() {}, new Parent() {}, new Parent() {}, new Rebel()};
    static final MethodHandle TWICE, SITE;
    static final VarHandle COUNT;
    static MethodHandle changeable;
    int count;

    static {
        try {
            TWICE = MethodHandles.lookup().findStatic(Inlining.class, "twice", MethodType.methodType(int.class, int.class));
            SITE = new MutableCallSite(TWICE).dynamicInvoker();
            COUNT = MethodHandles.lookup().findVarHandle(Inlining.class, "count", int.class);
            changeable = TWICE;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int twice(int n) { return 2 * n; }

    static int medium(int n) {
        n = n * 31 + (n >>> 3); n = n * 37 + (n >>> 5); n = n * 41 + (n >>> 7);
        n = n * 43 + (n >>> 3); n = n * 47 + (n >>> 5); n = n * 53 + (n >>> 7);
        return n;
    }

    static long large(long n) {
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        n = n * 3 + (n >>> 3) ^ n * 5 + (n >>> 5) ^ n * 7 + (n >>> 7) ^ n * 9 + (n >>> 9) ^ n * 11 + (n >>> 11);
        return n;
    }

    // ir: inlines Inlining.twice, Inlining.medium; does not inline Inlining.large (too large); 1 call
    static long bySize(int n) { return twice(n) + medium(n) + large(n); }

    // ir: inlines Inlining.twice; does not inline Inlining.medium (too large)
    static int lukewarm(int n) { return n % 16 == 0 ? twice(n) + medium(n) : n; }

    // ir: does not inline Inlining.medium (cold)
    static int rarely(int n) { return n == 100 ? medium(n) : n; }

    // ir: 1 call Inlining.countDown; 2 branch
    static int countDown(int n) { return n <= 0 ? 0 : 3 + countDown(n - 1); }

    static class Failure extends RuntimeException {
        Failure(String message) { super(message); }
    }

    // ir: inlines Inlining$Failure.<init>, RuntimeException.<init>
    // ir: does not inline Throwable.<init> (makes an exception)
    static Exception exception() { return new Failure("no"); }

    // ir: inlines Inlining$Base.size; no call; no guard has_class
    static int neverOverridden(Base base) { return base.size(); }

    // ir: inlines Inlining$Only.size; no call; no guard has_class
    static int soleSubtype(Sole sole) { return sole.size(); }

    // ir: inlines Inlining$Line.sides; 1 guard has_class $Inlining$Line; no call
    static int oneReceiver(Shape shape) { return shape.sides(); }

    // ir: inlines Inlining$Line.sides, Inlining$Angle.sides; no call
    static int twoReceivers(Shape shape) { return shape.sides(); }

    // ir: 1 call Inlining$Shape.sides interface; no guard has_class
    static int fourReceivers(Shape shape) { return shape.sides(); }

    // ir: inlines Inlining$Parent.age; 1 call Inlining$Parent.age virtual
    static int inherited(Parent parent) { return parent.age(); }

    // ir: inlines Inlining$Triangle.sides; no guard; no call; return 3
    static int knownReceiver() { return sidesOf(new Triangle()); }

    static int sidesOf(Shape shape) { return shape.sides(); }

    // ir: no call; no new; 1 xor
    static int lambda(int n, int captured) {
        IntUnaryOperator operator = value -> value ^ captured;
        return operator.applyAsInt(n);
    }

    // ir: inlines Inlining.twice; no call; no load
    static int constantHandle(int n) throws Throwable { return (int) TWICE.invokeExact(n); }

    // ir: inlines Inlining.twice; no call; no load
    static int callSite(int n) throws Throwable { return (int) SITE.invokeExact(n); }

    // ir: 1 call MethodHandle.invokeBasic
    static int variableHandle(int n) throws Throwable { return (int) changeable.invokeExact(n); }

    // ir: 1 fetch_add Inlining.count; no call
    static int varHandle(Inlining counter) { return (int) COUNT.getAndAdd(counter, 1); }

    static int scramble(int n) { return (n * 31 + (n >> 3) ^ n << 7) + (n & 99) * (n | 5) - (n >>> 9) + n / 3 + n % 5; }

    // ir: inlines Inlining.scramble
    static int afterLongLoops(int n) {
        for (int i = 0; i < 1500; i++) n += i ^ n;
        for (int i = 0; i < 1500; i++) n -= i & n;
        return scramble(n);
    }

    public static void main(String[] args) throws Throwable {
        Inlining counter = new Inlining();
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum += bySize(i) + lukewarm(i) + rarely(i) + countDown(i % 5) + exception().getMessage().length();
            sum += neverOverridden(BASES[i % 4]) + soleSubtype(new Only()) + inherited(PARENTS[i % 7]);
            sum += oneReceiver(SHAPES[0]) + twoReceivers(SHAPES[i % 2]) + fourReceivers(SHAPES[i % 4]);
            sum += sidesOf(SHAPES[i % 4]) + knownReceiver() + lambda(i, 5);
            sum += constantHandle(i) + callSite(i) + variableHandle(i) + varHandle(counter) + afterLongLoops(i);
        }
        System.out.println(sum);
    }
}
