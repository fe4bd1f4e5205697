import com.sun.net.httpserver.HttpServer;
import java.net.*;
import java.nio.file.*;
import java.util.List;
import java.util.stream.DoubleStream;

/** Runs under Datadog's agent, and waits until Intake has received its trace and its figures. */
public class Watched extends Garbage {
    static DoubleStream values(String metric) throws Exception {
        return Files.readAllLines(Path.of("metrics")).stream().filter(line -> line.startsWith(metric + ":") && line.contains("|"))
                .mapToDouble(line -> Double.parseDouble(line.substring(metric.length() + 1, line.indexOf('|'))));
    }

    static double latest(String metric) throws Exception { return values(metric).reduce(Double.NaN, (older, newer) -> newer); }

    static void awaitReports(int more) throws Exception {
        long wanted = values("jvm.heap_memory_max").count() + more;
        while (values("jvm.heap_memory_max").count() < wanted) Thread.sleep(50);
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            check("request is traced", exchange.getRequestHeaders().containsKey("x-datadog-trace-id"));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/balance").toURL().openStream().close();
        server.stop(0);
        while (!Files.readString(Path.of("traces")).contains("GET /balance")) Thread.sleep(50);
        check("span has arrived", true);

        awaitReports(1);
        make();
        awaitReports(2);
        checkNear("limit of the heap", latest("jvm.heap_memory_max"), HEAP, 0);
        checkNear("old generation", latest("jvm.gc.old_gen_size"), LIVE + 25 * MB, 0.3);  // With the agent's own data.
        for (String metric : List.of("eden_size", "metaspace_size", "minor_collection_count", "minor_collection_time", "major_collection_count")) {
            check(metric + " is reported", values("jvm.gc." + metric).anyMatch(value -> value > 0));
        }
    }
}
