// Folding, value numbering, redundant loads and checks, selects, and what is speculated.
// flags: -XX:CompileThresholdScaling=0.1
public class Scalars {
    record Limit(int value) {}

    static final Limit LIMIT = new Limit(Integer.parseInt("12"));
    static final int[] TABLE = {5, 6};
    static int changeable = 3;
    int x, y;
    volatile int flag;

    // ir: no load; return 13
    static int constantRecord() { return LIMIT.value() + 1; }

    // ir: 1 load Scalars.changeable; 1 load int[]; no load length; no guard
    static int notConstant() { return changeable + TABLE[1]; }

    // ir: 1 mul
    static int sameProduct(int a, int b) { return (a * b >> 3) + a * b; }

    // ir: 1 rotate_left; no ushr
    static int rotation(int n) { return n << 5 | n >>> 27; }

    // ir: removes div; removes rem; no guard
    static long byConstants(int a, long b) { return a / 7 + b % 10; }

    // ir: 1 div; 1 guard !divide_by_zero
    static int byVariable(int a, int b) { return a / b; }

    // ir: no div; 1 mul double
    static double half(double d) { return d / 2; }

    // ir: 1 div double
    static double third(double d) { return d / 3; }

    // ir with fma or asimd: fma; no call_leaf in hot blocks
    static double floatRemainder(double a, double b) { return a % b; }

    // ir: 1 load Scalars.x; 1 guard !null
    static int loadedOnce(Scalars s) {
        int first = s.x;
        s.y = first;
        return first + s.x;
    }

    // ir: no load
    static int forwarded(Scalars s, int n) {
        s.x = n;
        return s.x;
    }

    // ir: 2 load Scalars.x
    static int mayAlias(Scalars s, Scalars other) {
        int first = s.x;
        other.x = 1;
        return first + s.x;
    }

    // ir: 2 load Scalars.x
    static int acrossVolatile(Scalars s) { return s.x + s.flag + s.x; }

    // ir: no guard !range
    static int maskedIndex(int[] table, int hash) { return table.length > 0 ? table[hash & table.length - 1] : 0; }

    // ir: 1 guard !range
    static int anyIndex(int[] table, int index) { return table[index] + table[index]; }

    // ir: no guard !class_cast
    static int testedCast(Object o) { return o instanceof Number ? ((Number) o).hashCode() : 0; }

    // ir: 1 guard !class_cast
    static Number untestedCast(Object o) { return (Number) o; }

    // ir: no guard !array_store
    static void swap(Object[] objects) {
        Object first = objects[0];
        objects[0] = objects[1];
        objects[1] = first;
    }

    // ir: 1 select; removes branch
    static int unpredictable(int n, int a, int b) { return 1 + ((n & 1) == 0 ? a : b); }

    // ir: 1 branch; no select
    static int predictable(int n, int a, int b) { return 1 + ((n & 31) == 0 ? a : b); }

    // ir: 1 guard !unreached; no branch; no mul
    static int neverTaken(int n) { return n < 0 ? n * n : n; }

    // ir: no guard !unreached; 1 mul
    static int takenLate(int n) { return n >= 300 ? n * n : n; }

    // ir: 1 switch; 1 deoptimize !unreached
    static int unreachedCases(int n) {
        return switch (n) { case 0 -> 5; case 1 -> 9; case 2 -> 2; case 3 -> 11; case 4 -> 17; default -> 1; };
    }

    // ir after simplify: 2 branch
    // ir after duplicate_tails: 1 branch
    static void flagTestedAgain(Scalars s, int n) {
        boolean isEven = false;
        if ((n & 1) == 0) {
            s.x = n;
            isEven = true;
        }
        if (isEven) s.y = n;
    }

    // ir: no call_runtime; no guard !range; return -1
    static int droppedException(int[] table, int index) {
        try {
            return table[index];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -1;
        }
    }

    // ir: 1 call_runtime throw_index_out_of_bounds; 1 exception
    static Object keptException(int[] table, int index) {
        try {
            return table[index] == 0 ? table : null;
        } catch (ArrayIndexOutOfBoundsException e) {
            return e;
        }
    }

    // ir: call; no exception
    static int unusedHandler() {
        try {
            return Thread.holdsLock(TABLE) ? 1 : 0;
        } catch (RuntimeException e) {
            return -1;
        }
    }

    public static void main(String[] args) {
        Scalars s = new Scalars();
        Object[] mixed = {1, 2L, 3.0, 4f, "five"};
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            sum += constantRecord() + notConstant() + sameProduct(i, 3) + rotation(i) + byConstants(i, i) + byVariable(i, 3);
            sum += (long) (half(i) + third(i) + floatRemainder(i, 7.5));
            sum += loadedOnce(s) + forwarded(s, i) + mayAlias(s, s) + acrossVolatile(s);
            sum += maskedIndex(TABLE, i) + anyIndex(TABLE, i % 2) + testedCast(mixed[i % 5]) + untestedCast(mixed[i % 4]).intValue();
            swap(mixed);
            sum += unpredictable(i, 3, 4) + predictable(i, 3, 4) + neverTaken(i) + takenLate(i) + unreachedCases(i % 3);
            flagTestedAgain(s, i);
            sum += droppedException(TABLE, i % 3) + (keptException(TABLE, i % 3) == null ? 0 : 1) + unusedHandler() + s.y;
        }
        System.out.println(sum);
    }
}
