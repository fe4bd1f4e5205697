// Spring Boot serves payments over HTTP, through Jackson, Hibernate and H2, to two clients in the same process.
// workload: spring
// flags: -Xmx1g -Dlogging.level.root=OFF -Dspring.main.banner-mode=off
// timeout: 300
// sources: ../Rounds.java ../../tests/ecosystem/spring/Bank.java
import module java.base;

public class SpringBoot {
    static final int ACCOUNTS = 100, CLIENTS = 2, PAYMENTS = 500;

    static String post(String path, Object json) throws IOException {
        URLConnection connection = URI.create("http://127.0.0.1:8080" + path).toURL().openConnection();
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        connection.getOutputStream().write(json.toString().getBytes());
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes());
        }
    }

    static Callable<Void> client(Random random) {
        return () -> {
            for (int i = 0; i < PAYMENTS; i++) post(i % 10 == 0 ? "/richest" : "/pay/a" + random.nextInt(ACCOUNTS), random.nextInt(1000));
            return null;
        };
    }

    public static void main(String[] args) throws Throwable {
        bank.Bank.main(args);
        for (int i = 0; i < ACCOUNTS; i++) post("/open", "{\"owner\": \"a" + i + "\", \"balance\": 0}");
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        Rounds.repeat(10, round -> {
            var work = IntStream.range(0, CLIENTS).mapToObj(i -> client(new Random(round * CLIENTS + i))).toList();
            for (Future<Void> done : clients.invokeAll(work)) done.get();
            return post("/richest", "");
        });
        System.exit(0);
    }
}
