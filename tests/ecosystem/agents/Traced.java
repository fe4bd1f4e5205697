import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Calls its own server, with two of the JDK's clients, for OpenTelemetry's agent to trace. */
public class Traced {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/balance", exchange -> {
            boolean isTraced = exchange.getRequestHeaders().containsKey("traceparent");
            byte[] body = (new Ledger().add(3).balance() + ", traced " + isTraced).getBytes();
            exchange.sendResponseHeaders(200, body.length);
            try (var out = exchange.getResponseBody()) {
                out.write(body);
            }
        });
        server.start();
        URI uri = URI.create("http://localhost:" + server.getAddress().getPort() + "/balance");
        try (HttpClient client = HttpClient.newHttpClient(); var in = uri.toURL().openStream()) {
            System.out.println("connection\t" + new String(in.readAllBytes()));
            System.out.println("client\t" + client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString()).body());
        }
        server.stop(1);
    }
}
