// Spring Boot with Hibernate starts from its executable jar, twice, and answers a request. The metrics are
// the times from each launch to its answer.
// workload: spring
// timeout: 300
// sources: ../../tests/ecosystem/spring/Bank.java
import module java.base;

public class SpringBootJar {
    public static class FirstRequest {
        public static void main(String[] args) throws IOException {
            Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
                failure.printStackTrace();
                System.exit(1);
            });
            bank.Bank.main(args);
            URLConnection connection = URI.create("http://127.0.0.1:8080/richest").toURL().openConnection();
            connection.setDoOutput(true);
            connection.getOutputStream().close();
            System.out.println(new String(connection.getInputStream().readAllBytes()));
            System.exit(0);
        }
    }

    static void copyEntries(Path jar, String prefix, ZipOutputStream out) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().equals(JarFile.MANIFEST_NAME)) continue;
                out.putNextEntry(new ZipEntry(prefix + entry.getName()));
                zip.getInputStream(entry).transferTo(out);
            }
        }
    }

    static void store(Path jar, ZipOutputStream out) throws IOException {
        byte[] bytes = Files.readAllBytes(jar);
        CRC32 crc = new CRC32();
        crc.update(bytes);
        ZipEntry entry = new ZipEntry("BOOT-INF/lib/" + jar.getFileName());
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(crc.getValue());
        out.putNextEntry(entry);
        out.write(bytes);
    }

    /** Lays the class path out as Spring Boot's build plugins do. */
    static void pack() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Main-Class", "org.springframework.boot.loader.launch.JarLauncher");
        manifest.getMainAttributes().putValue("Start-Class", FirstRequest.class.getName());
        try (var out = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of("bank.jar"))), manifest)) {
            out.putNextEntry(new ZipEntry("BOOT-INF/classes/"));
            for (String jar : System.getProperty("java.class.path").split(":")) {
                if (jar.endsWith("/case.jar")) copyEntries(Path.of(jar), "BOOT-INF/classes/", out);
                else if (jar.contains("spring-boot-loader")) copyEntries(Path.of(jar), "", out);
                else store(Path.of(jar), out);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        pack();
        for (String metric : List.of("first_run_ms", "second_run_ms")) {
            long start = System.nanoTime();
            Process server = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-Xmx1g", "-Dlogging.level.root=OFF",
                "-Dspring.main.banner-mode=off", "-jar", "bank.jar").redirectError(ProcessBuilder.Redirect.INHERIT).start();
            String answer = server.inputReader().readLine();
            System.err.println("metric " + metric + " " + (System.nanoTime() - start) / 1e6);
            System.out.println(answer + ", status " + server.waitFor());
            if (answer == null) System.exit(1);
        }
    }
}
