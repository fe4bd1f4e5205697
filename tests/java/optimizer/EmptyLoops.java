// Loops that only count leave the same values whether or not they are removed.
// flags: -Xbatch
public class EmptyLoops {
    static long up(int from, int to, int step) {
        int i = from, sum = 7;
        long wide = 1L << 40;
        for (; i < to; i += 3) {
            sum += step;
            wide += 0x1_0000_0001L;
        }
        return wide ^ sum * 31L + i;
    }

    static long downToAndWith(int from, int to) {
        int i = from, count = 0;
        for (; i >= to; i -= 11) count++;
        return (long) i << 32 | count;
    }

    static int testedLast(int from, int to) {
        int i = from, count = 0;
        do count += 5; while (++i < to);
        return i * 31 + count;
    }

    static int wrapping(int from, int to) {
        int i = from, count = 0;
        for (; i < to; i += 1 << 16) count++;
        return i + count;
    }

    static double notLinear(int to) {
        int squares = 0, previous = 0;
        float sum = 0;
        for (int i = 0; i < to; i++) {
            previous = i;
            squares += i;
            sum += 0.1f;
        }
        return squares + previous * 1000 + (double) sum;
    }

    static int nested(int outer, int inner) {
        int count = 0;
        for (int i = 0; i < outer; i++) {
            for (int j = 0; j < inner; j++) count += 3;
        }
        return count;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 6000; round++) {
            int base = round % 3 == 0 ? Integer.MIN_VALUE + 100 : round % 3 == 1 ? -5 : Integer.MAX_VALUE - 100;
            int length = round % 17 - 3;
            sum = sum * 31 + up(base, base + length, round * 0x10001);
            sum = sum * 31 + downToAndWith(base + 3 * length, base);
            sum = sum * 31 + testedLast(base, base + length);
            sum = sum * 31 + wrapping(round, length << 16);
            sum = sum * 31 + Double.doubleToLongBits(notLinear(length));
            sum = sum * 31 + nested(length, round % 5 - 1);
        }
        System.out.println(sum);
        System.out.println(wrapping(Integer.MAX_VALUE - 70_000, Integer.MAX_VALUE - 4464));
    }
}
