// An HTTP server on the loopback device, with a virtual thread for each request.
//
//   Server FOLDER           prints its port, and serves the application in FOLDER until its input ends
//   Server FOLDER answers   prints each path with its answer
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import module java.base;
import module java.management;

public class Server {
    static final List<String> KINDS = List.of("streams", "text", "reflection", "exceptions", "threads", "buffers");
    static final int SEEDS = 200;

    public interface Application {
        long answer(String kind, int seed) throws Throwable;
    }

    interface Chore {
        void run() throws Exception;
    }

    static volatile Application application;
    static volatile int deployments;
    static volatile boolean isEnding;
    static Sessions sessions;

    public static void main(String[] args) throws Throwable {
        URL folder = Path.of(args[0]).toUri().toURL();
        deploy(folder);
        if (args.length > 1) {
            for (String kind : KINDS) {
                for (int seed = 0; seed < SEEDS; seed++) System.out.println("/" + kind + "/" + seed + " " + application.answer(kind, seed));
            }
            return;
        }
        Thread.setDefaultUncaughtExceptionHandler((_, problem) -> fail(problem));
        sessions = new Sessions();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", Server::handle);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
        repeat("Deployer", 3_000, () -> deploy(folder));
        repeat("Retransformer", 500, Agent::retransform);
        repeat("Auditor", 100, sessions::audit);
        System.out.println(server.getAddress().getPort());
        System.in.readAllBytes();
        isEnding = true;
        server.stop(0);
    }

    static void deploy(URL folder) throws ReflectiveOperationException {
        application = (Application) new URLClassLoader(new URL[] {folder}).loadClass("Shop").getConstructor().newInstance();
        deployments++;
    }

    static void repeat(String name, long milliseconds, Chore chore) {
        Thread.ofPlatform().name(name).daemon().start(() -> {
            try {
                while (true) {
                    Thread.sleep(milliseconds);
                    chore.run();
                }
            } catch (Exception problem) {
                fail(problem);
            }
        });
    }

    static void handle(HttpExchange exchange) {
        try (exchange) {
            byte[] body = answer(exchange.getRequestURI().getPath().split("/")).getBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        } catch (Throwable problem) {
            fail(problem);
        }
    }

    static String answer(String[] path) throws Throwable {
        if (path[1].equals("usage")) return usage();
        sessions.visit();
        return Long.toString(application.answer(path[1], Integer.parseInt(path[2])));
    }

    static final Object[] ABANDONED = new Object[64];
    static int abandonedCount;

    /** Makes owners of native memory and of a file, which live for seconds and are left to their cleaners. */
    public static synchronized void abandonLater(byte[] input) throws IOException {
        var deflater = new Deflater(1);
        deflater.setInput(input, 0, 4_000);
        deflater.deflate(new byte[64]);
        ABANDONED[abandonedCount++ % ABANDONED.length] =
                List.of(deflater, ByteBuffer.allocateDirect(64 << 10), new FileInputStream("/dev/null"));
    }

    /**
     * What the cleaners free stays with malloc, and creeps up by tens of megabytes over minutes before the VM trims it. A sample
     * would show only where in that cycle it fell, so each brings about the trough. What has leaked cannot be trimmed.
     */
    static void reachNativeTrough() throws Throwable {
        Thread.sleep(100);  // The cleaners run.
        Linker linker = Linker.nativeLinker();
        linker.downcallHandle(linker.defaultLookup().findOrThrow("malloc_trim"), FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG)).invoke(0L);
    }

    static String usage() throws Throwable {
        // The first collection retires the code that alone keeps a class alive.
        System.gc();
        System.gc();
        Map<String, Long> pools = ManagementFactory.getMemoryPoolMXBeans().stream().collect(Collectors.groupingBy(
                pool -> pool.getType() == MemoryType.HEAP ? "heap" : pool.getName().contains("Code") ? "code" : "metadata",
                Collectors.summingLong(pool -> pool.getUsage().getUsed())));
        int classes = ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
        reachNativeTrough();
        return "{\"heap\": %d, \"metadata\": %d, \"code\": %d, \"classes\": %d, \"deployments\": %d, \"redefinitions\": %d}".formatted(
                pools.get("heap"), pools.get("metadata"), pools.get("code"),
                classes, deployments, Agent.edition);
    }

    static void fail(Throwable problem) {
        if (isEnding) return;  // A VM that is ending ignores a retransformation, and says nothing.
        problem.printStackTrace();
        Runtime.getRuntime().halt(1);
    }
}
