import module java.base;
import module java.net.http;

/** Pays into accounts from several threads. The balances that result do not depend on the order. */
public class Load {
    static final int ACCOUNTS = 100, CLIENTS = 8, REQUESTS = 1500;
    static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static HttpResponse<String> post(String path, Object json) throws Exception {
        return CLIENT.send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:8080" + path)).header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json.toString())).build(), HttpResponse.BodyHandlers.ofString());
    }

    static void awaitServer() throws Exception {
        for (int tries = 0; ; tries++) {
            try {
                new Socket("127.0.0.1", 8080).close();
                return;
            } catch (ConnectException e) {
                if (tries == 600) throw e;
                Thread.sleep(500);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        awaitServer();
        for (int i = 0; i < ACCOUNTS; i++) post("/open", "{\"owner\": \"a" + i + "\", \"balance\": " + i + "}");
        Map<Integer, Integer> statuses = new ConcurrentSkipListMap<>();
        try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
            for (int seed = 0; seed < CLIENTS; seed++) {
                Random random = new Random(seed);
                clients.submit(() -> {
                    for (int i = 0; i < REQUESTS; i++) {
                        String path = i % 10 == 0 ? "/richest" : "/pay/a" + random.nextInt(ACCOUNTS + 2);
                        statuses.merge(post(path, random.nextInt(1000)).statusCode(), 1, Integer::sum);
                    }
                    return null;
                });
            }
        }
        statuses.forEach((status, count) -> System.out.println("responses with " + status + "\t" + count));
        for (int i = 0; i < ACCOUNTS; i++) System.out.println("account " + i + "\t" + post("/pay/a" + i, 0).body());
        System.out.println("richest\t" + post("/richest", "").body());
    }
}
