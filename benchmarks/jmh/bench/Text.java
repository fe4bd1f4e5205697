// Regular expressions, formatting, parsing and coding.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Text {
    static final Pattern ADDRESS = Pattern.compile("(\\w+)@(\\w+)\\.(?:com|org)\\b");

    final List<String> words = Data.words(400);
    final String page = words.stream().map(w -> w.length() % 2 == 0 ? w + "@example.org" : w).collect(Collectors.joining(" "));
    final String greek = page.replace('a', '\u03b1');
    final double[] numbers = Data.doubles(200);
    final byte[] bytes = Data.bytes(6000);
    final String encoded = Base64.getEncoder().encodeToString(bytes);

    @Benchmark
    public int regexFind() {
        int total = 0;
        for (Matcher matcher = ADDRESS.matcher(page); matcher.find(); ) total += matcher.group(1).length();
        return total;
    }

    @Benchmark
    public int splitAndReplace() {
        return page.split(" ").length + page.replaceAll("[0-9]+", "#").length() + page.replace("org", "net").length();
    }

    @Benchmark
    public int format() {
        int total = 0;
        for (int i = 0; i < 50; i++) total += String.format("%-8s %5d %.2f", words.get(i), i, numbers[i]).length();
        return total;
    }

    @Benchmark
    public double printAndParseNumbers() {
        double total = 0;
        for (double number : numbers) {
            total += Double.parseDouble(Double.toString(number)) + Long.parseLong(Long.toString((long) (number * 1e9)));
        }
        return total;
    }

    @Benchmark
    public int builders() {
        int total = 0;
        for (String word : words) {
            total += new StringBuilder().append('<').append(word).append(' ').append(total).append("/>").toString().length();
        }
        return total;
    }

    @Benchmark
    public int synchronizedBuffer() {
        StringBuffer buffer = new StringBuffer();
        for (String word : words) buffer.append('[').append(word).append(']').append(',');
        return buffer.length();
    }

    @Benchmark
    public int caseAndComparison() {
        int total = 0;
        for (String word : words) {
            String upper = word.toUpperCase(Locale.ROOT);
            total += (upper.equalsIgnoreCase(word) ? 1 : 0) + upper.compareTo(word) + upper.substring(1).strip().hashCode();
        }
        return total;
    }

    @Benchmark
    public int scanCharacters() {
        int total = 0;
        for (String text : List.of(page, greek)) {
            for (int i = 0; i < text.length(); i++) if (Character.isLetter(text.charAt(i))) total++;
        }
        return total;
    }

    @Benchmark
    public int utf8() {
        return new String(greek.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).toCharArray().length;
    }

    @Benchmark
    public int readLines() throws IOException {
        byte[] lines = page.replace(' ', '\n').getBytes(StandardCharsets.UTF_8);
        return new BufferedReader(new InputStreamReader(new ByteArrayInputStream(lines))).readAllLines().size();
    }

    @Benchmark
    public int decodeBase64() {
        return Base64.getDecoder().decode(encoded)[77];
    }
}
