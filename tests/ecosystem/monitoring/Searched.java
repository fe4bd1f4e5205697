import java.io.IOException;
import java.net.URI;
import java.net.http.*;
import java.nio.file.*;
import java.util.regex.*;

/** Fills and searches the OpenSearch at the first argument, and compares its figures with its log, the second. */
public class Searched extends Garbage {
    static final HttpClient client = HttpClient.newHttpClient();
    static String server;

    static String send(String method, String path, String body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(server + path)).header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body)).build();
        return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }

    static double sum(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().mapToDouble(each -> Double.parseDouble(each.group(1))).sum();
    }

    static void awaitServer() throws Exception {
        while (true) {
            try {
                if (send("GET", "/_cluster/health?wait_for_status=green", "").contains("green")) return;
            } catch (IOException notYet) {
                Thread.sleep(200);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        server = args[0];
        awaitServer();
        for (int batch = 0; batch < 20; batch++) {
            var lines = new StringBuilder();
            for (int id = batch * 1000; id < (batch + 1) * 1000; id++) {
                lines.append("{\"index\":{}}\n{\"price\":%d,\"text\":\"item of shelf%d\"}\n".formatted(id % 100, id % 7));
            }
            if (!send("POST", "/items/_bulk?refresh=true", lines.toString()).contains("\"errors\":false")) check("batch " + batch, "refused");
        }
        String found = send("POST", "/items/_search?size=0", """
                {"query":{"match":{"text":"shelf3"}},"aggs":{"total":{"sum":{"field":"price"}}}}""");
        check("hits", sum("\"hits\":\\{\"total\":\\{\"value\":(\\d+)", found));
        check("total price", sum("\"aggregations\".*\"value\":([\\d.]+)", found));

        String statistics = send("GET", "/_nodes/stats/jvm", "");
        String log = Files.readString(Path.of(args[1]));
        System.err.println(statistics);
        for (String pool : new String[] {"young", "survivor", "old"}) {
            check("limit of the pool " + pool, sum("\"" + pool + "\":\\{\"used_in_bytes\":\\d+,\"max_in_bytes\":(\\d+)", statistics));
        }
        check("young collections", sum("\"young\":\\{\"collection_count\":(\\d+)", statistics) > 0);
        check("full collections", sum("\"old\":\\{\"collection_count\":(\\d+)", statistics));
        checkNear("pause time", sum("\"collection_time_in_millis\":(\\d+)", statistics) + 10, sum("GC\\(\\d+\\) Pause .* ([\\d.]+)ms", log) + 10, 0.25);
    }
}
