import java.net.URI;
import java.util.List;

/** Reads its own figures from the Prometheus JMX exporter, whose address is the argument. */
public class Scraped extends Garbage {
    static List<String> lines;

    static double sum(String prefix) {
        return lines.stream().filter(line -> line.startsWith(prefix))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ')))).sum();
    }

    public static void main(String[] args) throws Exception {
        make();
        Thread.sleep(300);  // For the notifications.
        try (var in = URI.create(args[0]).toURL().openStream()) {
            lines = new String(in.readAllBytes()).lines().toList();
        }
        checkNear("pause time", sum("jvm_gc_collection_seconds_sum"), pauseSeconds(), 0.1);
        checkNear("pauses", sum("jvm_gc_collection_seconds_count"), pauses(), 0.1);
        checkNear("allocated", sum("jvm_memory_pool_allocated_bytes_total{pool=\"G1 Eden Space\"}"), ALLOCATED, 0.05);
        checkNear("live data", sum("jvm_memory_pool_collection_used_bytes{pool=\"G1 Old Gen\"}"), LIVE, 0.2);
        checkNear("limit of the old pool", sum("jvm_memory_pool_max_bytes{pool=\"G1 Old Gen\"}"), HEAP, 0);
        checkNear("limit of the heap", sum("jvm_memory_max_bytes{area=\"heap\"}"), HEAP, 0);
        check("errors", sum("jmx_scrape_error"));
        check("deadlocks", sum("jvm_threads_deadlocked "));
        for (String collector : List.of("G1 Young Generation", "G1 Old Generation")) {
            check(collector + " has run", sum("jvm_gc_collection_seconds_count{gc=\"" + collector) > 0);
        }
    }
}
