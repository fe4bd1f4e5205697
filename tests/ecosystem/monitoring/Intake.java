import com.sun.net.httpserver.HttpServer;
import java.io.PrintStream;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;

/** Stands in for Datadog's collector on two loopback ports. It writes traces and metrics to files as they come. */
public class Intake {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var traces = new PrintStream("traces");
        var metrics = new PrintStream("metrics");
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, Integer.parseInt(args[0])), 0);
        server.createContext("/", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            boolean isTrace = exchange.getRequestURI().getPath().equals("/v0.4/traces");
            if (isTrace) traces.println(new String(body, StandardCharsets.ISO_8859_1).replaceAll("[^ -~]+", "\n"));
            exchange.sendResponseHeaders(isTrace ? 200 : 404, -1);
            exchange.close();
        });
        server.start();
        try (var socket = new DatagramSocket(Integer.parseInt(args[1]), loopback)) {
            Files.createFile(Path.of("listening"));
            for (var packet = new DatagramPacket(new byte[65536], 65536); ; ) {
                socket.receive(packet);
                metrics.println(new String(packet.getData(), 0, packet.getLength()));
            }
        }
    }
}
