// Scientific kernels and textbook algorithms: loops over arrays, many with branches.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Algorithms {
    static final int SIDE = 64;

    final double[] signal = Data.doubles(SIDE * SIDE);
    final int[] values = Data.ints(SIDE * SIDE, SIDE * SIDE);
    final char[] first = String.join("", Data.words(20)).toCharArray();
    final char[] second = String.join("", Data.words(21)).toCharArray();

    double[][] matrix() {
        double[][] rows = new double[SIDE][];
        Arrays.setAll(rows, i -> Arrays.copyOfRange(signal, i * SIDE, (i + 1) * SIDE));
        return rows;
    }

    @Benchmark
    public double relaxation() {
        double[][] grid = matrix();
        for (int pass = 0; pass < 4; pass++) {
            for (int i = 1; i < SIDE - 1; i++) {
                for (int j = 1; j < SIDE - 1; j++) grid[i][j] = 0.25 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]);
            }
        }
        return grid[9][9];
    }

    @Benchmark
    public double elimination() {
        double[][] a = matrix();
        for (int k = 0; k < SIDE; k++) {
            int pivot = k;
            for (int i = k + 1; i < SIDE; i++) if (Math.abs(a[i][k]) > Math.abs(a[pivot][k])) pivot = i;
            double[] row = a[pivot];
            a[pivot] = a[k];
            a[k] = row;
            for (int i = k + 1; i < SIDE; i++) {
                double factor = a[i][k] / row[k];
                for (int j = k; j < SIDE; j++) a[i][j] -= factor * row[j];
            }
        }
        return a[SIDE - 1][SIDE - 1];
    }

    @Benchmark
    public double butterflies() {
        double[] data = signal.clone();
        for (int span = 2; span < data.length; span *= 2) {
            for (int start = 0; start < data.length; start += 2 * span) {
                for (int i = start; i < start + span; i += 2) {
                    double real = 0.6 * data[i + span] - 0.8 * data[i + span + 1];
                    double imaginary = 0.8 * data[i + span] + 0.6 * data[i + span + 1];
                    data[i + span] = data[i] - real;
                    data[i + span + 1] = data[i + 1] - imaginary;
                    data[i] += real;
                    data[i + 1] += imaginary;
                }
            }
        }
        return data[5];
    }

    @Benchmark
    public double sparseProduct() {
        double total = 0;
        for (int row = 0; row + 8 < values.length; row += 5) {
            for (int i = row; i < row + (values[row] & 7); i++) total += signal[values[i]] * signal[i];
        }
        return total;
    }

    @Benchmark
    public int mandelbrot() {
        int total = 0;
        for (int point = 0; point < 400; point++) {
            double cx = point % 20 / 8.0 - 2, cy = point / 20 / 10.0 - 1, x = 0, y = 0;
            for (int n = 0; n < 50 && x * x + y * y < 4; n++, total++) {
                double next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
        }
        return total;
    }

    @Benchmark
    public int sieve() {
        boolean[] composite = new boolean[20_000];
        int primes = 0;
        for (int n = 2; n < composite.length; n++) {
            if (composite[n]) continue;
            primes++;
            for (int multiple = 2 * n; multiple < composite.length; multiple += n) composite[multiple] = true;
        }
        return primes;
    }

    @Benchmark
    public int commonSubsequence() {
        int[][] best = new int[first.length + 1][second.length + 1];
        for (int i = 1; i <= first.length; i++) {
            for (int j = 1; j <= second.length; j++) {
                best[i][j] = first[i - 1] == second[j - 1] ? best[i - 1][j - 1] + 1 : Math.max(best[i - 1][j], best[i][j - 1]);
            }
        }
        return best[first.length][second.length];
    }

    @Benchmark
    public int linearSearch() {
        int total = 0;
        for (int wanted = 0; wanted < 8; wanted++) {
            int i = 0;
            while (i < values.length && values[i] != wanted) i++;
            total += i;
        }
        return total;
    }

    @Benchmark
    public int rareMatches() {
        int[] found = new int[256];
        int count = 0;
        for (int i = 0; i < values.length; i++) if (values[i] < 40) found[count++] = i;
        return found[count - 1];
    }

    @Benchmark
    public double clampedSum() {
        double total = 0;
        for (double value : signal) total += value < 0 ? -0.5 * value : value > 700 ? 700 : value;
        return total;
    }

    @Benchmark
    public int histogram() {
        int[] counts = new int[256];
        for (int value : values) counts[value >> 4]++;
        for (int i = 1; i < counts.length; i++) counts[i] += counts[i - 1];
        return counts[100];
    }

    @Benchmark
    public int insertionSort() {
        int[] a = Arrays.copyOf(values, 300);
        for (int i = 1; i < a.length; i++) {
            int value = a[i], j = i - 1;
            for (; j >= 0 && a[j] > value; j--) a[j + 1] = a[j];
            a[j + 1] = value;
        }
        return a[150];
    }

    static int queens(int all, int columns, int left, int right) {
        if (columns == all) return 1;
        int count = 0;
        for (int free = all & ~(columns | left | right); free != 0; free &= free - 1) {
            int bit = free & -free;
            count += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
        }
        return count;
    }

    @Benchmark
    public int backtracking() {
        return queens((1 << SIDE / 8) - 1, 0, 0, 0);
    }
}
