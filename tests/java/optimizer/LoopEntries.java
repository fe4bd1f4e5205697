// Optimized code takes over running loops, and compiles loops that have several entries.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import static java.lang.constant.ConstantDescs.*;

import module java.base;

public class LoopEntries {
    static final int LONG = 20_000;

    public static void main(String[] args) throws Throwable {
        System.out.println("nested: " + nested(3, 0.5f));
        System.out.println("under operands: " + underOperands(7L, 1.5));
        var holder = new LoopEntries();
        System.out.println("locked: " + holder.locked(args) + " " + Thread.holdsLock(holder) + " " + Thread.holdsLock(args));
        System.out.println("in a handler: " + inHandler());
        System.out.println("through a handler: " + throughHandler());

        MethodHandle twoEntries = twoEntries();
        long sum = (int) twoEntries.invokeExact(LONG + 1);
        for (int i = 0; i < 2_000; i++) sum += (int) twoEntries.invokeExact(i % 9);
        System.out.println("two entries: " + sum);
    }

    // The innermost loop gets hot first, and leaves for each of the loops around it.
    static double nested(int rounds, float scale) {
        double total = 0;
        outer:
        for (int i = 0; i < rounds; i++) {
            long partial = i;
            for (int j = 0; j < 4; j++) {
                for (int k = 0; k < LONG; k++) {
                    partial += k ^ j;
                    if (i == 1 && j == 2 && k == 77) continue outer;
                }
                total += partial * scale;
            }
        }
        return total;
    }

    static String underOperands(long first, double second) {
        return describe(first, "text", second, switch ((int) first) {
            default -> {
                int sum = 0;
                for (int i = 0; i < LONG; i++) sum += i % 7;
                yield sum;
            }
        });
    }

    static String describe(long first, String text, double second, int sum) {
        return first + text + second + " " + sum;
    }

    // The receiver is dead in the loop, and moves, but must still be unlocked.
    synchronized long locked(Object other) {
        long sum = 0;
        synchronized (other) {
            for (int i = 0; i < LONG; i++) {
                sum += i;
                if (i % (LONG / 8) == 0) System.gc();
            }
        }
        return sum;
    }

    static String inHandler() {
        try {
            throw new IllegalStateException("kept");
        } catch (IllegalStateException problem) {
            int sum = 0;
            for (int i = 0; i < LONG; i++) sum += i;
            return problem.getMessage() + sum;
        }
    }

    static int throughHandler() {
        int[] divisors = {0, 1, 2};
        int sum = 0;
        for (int i = 0; i < LONG; ) {
            try {
                sum += 100 / divisors[i++ % 4];
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException problem) {
                sum++;
            }
        }
        return sum;
    }

    /** An odd count jumps into the middle of the loop, which javac never does. */
    static MethodHandle twoEntries() throws ReflectiveOperationException {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("TwoEntries"), type -> type.withMethodBody(
                "run", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_STATIC, code -> {
                    Label first = code.newLabel(), second = code.newLabel(), done = code.newLabel();
                    code.iconst_1().istore(1).iload(0).iconst_1().iand().ifne(second)
                            .labelBinding(first).iload(1).iconst_3().imul().istore(1).iinc(0, -1).iload(0).iflt(done)
                            .labelBinding(second).iload(1).iload(0).iadd().istore(1).iinc(0, -1).iload(0).ifge(first)
                            .labelBinding(done).iload(1).ireturn();
                }));
        var lookup = MethodHandles.lookup();
        return lookup.findStatic(lookup.defineClass(bytes), "run", MethodType.methodType(int.class, int.class));
    }
}
