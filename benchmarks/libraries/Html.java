// jsoup parses a page, runs selectors over it, cleans it and writes it out.
// packages: libjsoup-java
// jars: jsoup.jar
// flags: -Xmx512m
// sources: ../Rounds.java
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

    public static void main(String[] args) throws Throwable {
        Rounds.repeat(30, _ -> work());
    }
}
