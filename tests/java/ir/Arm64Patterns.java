// Each of AArch64's patterns is selected, and is right at the edges of its operands.
public class Arm64Patterns {
    static class Box {
        long low, high;
        volatile int flag;
        volatile double level;
    }

    // ir with asimd: code has madd
    static long productAndSum(long a, long b) { return a * b + (a ^ b); }
    // ir with asimd: code has msub; code has sdiv
    static long remainder(long a, long b) { return a % (b | 1); }
    // ir with asimd: code has smaddl; code lacks sxtw
    static long productOfInts(int a, int b, long c) { return c + (long) a * b; }
    // ir with asimd: code has lsl #3; code has lsr #9; code has ror #5
    static long shifted(long a, long b) { return (a - (b << 3) ^ a >>> 9) & Long.rotateRight(b, 5); }
    // ir with asimd: code has sxtw #2; code has uxtb
    static long extended(long a, int b) { return a + ((long) b << 2) - (a & 255); }
    // ir with asimd: code has ubfx; code has ubfiz
    static int fields(int a, int b) { return (a >> 7 & 63) * ((b & 31) << 4); }
    // ir with asimd: code has bic
    static int without(int a, int b) { return a & ~b; }
    // ir with asimd: code has csinc
    static int countIf(int a, int b) { return (a * 0x9E3779B9 & 256) == 0 ? b + 1 : a; }
    // ir with asimd: code has rbit; code has cnt
    static int counts(long a) { return Long.numberOfTrailingZeros(a) * 100 + Long.bitCount(a); }
    // ir with asimd: code has fmsub; code has fcvtzs
    static long fused(double a, double b) { return (long) Math.fma(-a, b, 0.5); }
    // ir with asimd: code has tb; code has cb; code lacks tst
    static void onBit(int a, Box box) { if ((a & 4) != 0 && a >> 8 != 0) box.low += 3; }
    // ir with asimd: code has ldp; code has stp
    static void exchange(Box box, long a) { box.flag = 0; long low = box.low, high = box.high; box.low = high + a; box.high = low; }
    // ir with asimd: code has stlr; code has ldar; code lacks dmb
    static double handOver(Box box, int a) { box.flag = a; return box.level; }

    static final long[] EDGES = {0, 1, -1, 2, 4, 255, 260, 4095, 4096, -4096, Integer.MAX_VALUE, Integer.MIN_VALUE,
        0xFFFF_FFFFL, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE, 0x1234_5678_9ABC_DEF4L};

    public static void main(String[] args) {
        Box box = new Box();
        long hash = 0;
        for (int round = 0; round < 40; round++) {
            for (long a : EDGES) {
                for (long b : EDGES) {
                    int x = (int) a, y = (int) b;
                    onBit(x, box);
                    exchange(box, a);
                    box.level = b;
                    long[] results = {productAndSum(a, b), remainder(a, b), productOfInts(x, y, a), shifted(a, b),
                        extended(a, y), fields(x, y), without(x, y), countIf(x, y), counts(a), fused(a, b), box.low,
                        (long) handOver(box, x)};
                    for (long result : results) hash = hash * 31 + result;
                }
            }
        }
        System.out.println(hash);
    }
}
