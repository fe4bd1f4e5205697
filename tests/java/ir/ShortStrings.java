// Searches near a string's start or end need no call. Every length, start and place is tried, with matches in the padding and the header.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import java.util.Arrays;

public class ShortStrings {
    // ir: 1 load_vector; 1 compare_lanes
    static int findChar(String text, int wanted, int from, int end) { return text.indexOf(wanted, from, end); }

    // ir: 1 load_vector; 2 compare_lanes
    static int findPair(String text) { return text.indexOf("b\0"); }

    // ir: 1 load_vector; 3 compare_lanes
    static int findWord(String text, int from) { return text.indexOf("b\u00e9ba", from); }

    // ir: no load_vector
    static int findLongWord(String text) { return text.indexOf("aaaab"); }

    static long search(String text) {
        long sum = findPair(text) * 31L + findLongWord(text);
        for (int from = 0; from <= text.length(); from++) {
            sum = sum * 31 + findWord(text, from - 1);
            for (int wanted : new int[] {'b', 0, 0xe9, text.length(), 0x162}) {
                sum = sum * 31 + findChar(text, wanted, from, text.length());
                sum = sum * 31 + findChar(text, wanted, from, (from + text.length()) / 2);
            }
        }
        return sum;
    }

    // One byte differs, at each place in turn.
    static int countEqual(int length) {
        byte[] first = new byte[length], second = new byte[length];
        int count = Arrays.equals(first, second) ? 1 : 0;
        for (int place = 0; place < length; place++) {
            second[place] = 1;
            if (Arrays.equals(first, second)) count++;
            second[place] = 0;
        }
        return count;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            long sum = 0;
            for (int length = 0; length <= 40; length++) {
                for (int place = 0; place <= length; place++) {
                    for (String word : new String[] {"b\0", "b\u00e9ba"}) sum = sum * 31 + search(("a".repeat(place) + word + "a".repeat(length)).substring(0, length));
                }
            }
            for (int length = 0; length <= 140; length++) sum = sum * 31 + countEqual(length);
            System.out.println(sum);
        }
    }
}
