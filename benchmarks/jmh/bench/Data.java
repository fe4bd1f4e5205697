// Inputs that are the same in every run.
package bench;

import module java.base;

final class Data {
    private Data() {}

    static int[] ints(int count, int bound) {
        return new Random(count + bound).ints(count, 0, bound).toArray();
    }

    static double[] doubles(int count) {
        return new Random(count).doubles(count, -1000, 1000).toArray();
    }

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    static List<String> words(int count) {
        return Arrays.stream(ints(count, 40_000)).mapToObj(n -> Integer.toString(n * 1201, 36)).toList();
    }
}
