// The dimension of Scale in which whole JVMs run. Its size is both how many do and how many files the
// application cache's folder has, so their product would show.
// sources: Scale.java Stops.java
import module java.base;

class Runs {
    static final int FILES_PER_RUN = 500;
    static int runCount;

    static Scale.Work amongCacheFiles(int count) {
        try {
            Path folder = Files.createTempDirectory(Path.of("").toAbsolutePath(), "cache");
            for (int i = 0; i < count; i++) Files.write(folder.resolve("%016d.appcache".formatted(i)), new byte[1]);
            return () -> { for (int i = 0; i < count / FILES_PER_RUN; i++) run(folder); };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each run has options of its own, so it finds no file and writes one. */
    static void run(Path folder) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(System.getProperty("java.home") + "/bin/java",
                "-XX:AppCacheDir=" + folder, "-Xmx" + (64 + runCount++) + "m", "-cp", System.getProperty("java.class.path"), "Runs")
                .inheritIO().start();
        Scale.expect(process.waitFor(), 0);
    }

    public static void main(String[] args) {
        System.exit(Stream.of(args).mapToInt(String::length).sum());
    }
}
