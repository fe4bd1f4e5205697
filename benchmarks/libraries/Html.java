// jsoup parses a page, runs selectors over it, cleans it and writes it out.
// packages: libjsoup-java
// jars: jsoup.jar
// flags: -Xmx512m
import module java.base;
import org.jsoup.Jsoup;
import org.jsoup.safety.Safelist;

public class Html {
    static final String PAGE = IntStream.range(0, 400).mapToObj(i -> """
            <div class="item c%1$d" id=n%1$d><h2>Item &amp; number %1$d</h2><p>Some <b>bold <i>and</b> misnested</i> text
            <a href="https://example.org/%1$d" onclick="go()">link</a><table><tr><td>%1$d<td>&euro; 5</table><ul><li>a<li>b</ul></div>
            """.formatted(i)).collect(Collectors.joining());

    static Object work() {
        long total = 0;
        for (int i = 0; i < 4; i++) {
            var document = Jsoup.parse(PAGE);
            for (String query : List.of("div.item > h2", "a[href$=7]", "td:nth-child(2)", "p:contains(bold) i", "div:has(li) b")) {
                total += document.select(query).text().length();
            }
            total += document.outerHtml().hashCode() + Jsoup.clean(PAGE, Safelist.relaxed()).length();
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        repeat(30, Html::work);
    }

    /** Prints each round's result, and reports the first round's time and the median of the last third. */
    static void repeat(int rounds, Callable<?> work) throws Exception {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Object result = work.call();
            nanos[round] = System.nanoTime() - start;
            System.out.println(result);
        }
        Arrays.sort(nanos, rounds * 2 / 3, rounds);
        System.err.println("metric first_ms " + nanos[0] / 1e6);
        System.err.println("metric peak_ms " + nanos[rounds * 5 / 6] / 1e6);
    }
}
