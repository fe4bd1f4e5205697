// Prints the ten most frequent words of the given files, or of standard input:
//
//   ./dev java examples/WordCount.java LICENSE
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

public class WordCount {
    private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\p{M}]*(?:['’]\\p{L}+)*");

    public static void main(String[] files) {
        StringBuilder text = new StringBuilder();
        try {
            if (files.length == 0) text.append(read(System.in));
            for (String file : files) text.append(read(new FileInputStream(file))).append('\n');
        } catch (IOException e) {
            System.err.println("WordCount: " + e.getMessage());
            System.exit(1);
        }

        Map<String, Long> counts = WORD.matcher(text).results()
                .collect(groupingBy(word -> word.group().toLowerCase(Locale.ROOT), counting()));
        counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(10)
                .forEach(entry -> System.out.printf("%6d  %s%n", entry.getValue(), entry.getKey()));
    }

    private static String read(InputStream in) throws IOException {
        try (in) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
