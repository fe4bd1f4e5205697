// jdb and jshell, driven as a person would.
// timeout: 120
import module java.base;

public class Sessions {
    static class Target {
        static int total;

        static int add(int amount) {
            int before = total;
            total = before + amount;
            return total;
        }

        public static void main(String[] args) {
            List<String> names = new ArrayList<>(List.of("a", "b"));
            for (int i = 0; i < 30_000; i++) add(1);
            finish(names);
        }

        static void finish(List<String> names) {
            add(names.size());
            throw new IllegalStateException("total " + total);
        }
    }

    static final String BIN = System.getProperty("java.home") + "/bin/";

    public static void main(String[] args) throws Exception {
        jdb();
        jshell();
    }

    static void jdb() throws Exception {
        Process jdb = new ProcessBuilder(BIN + "jdb", "-classpath", System.getProperty("java.class.path"), Target.class.getName())
                .redirectErrorStream(true).start();
        try {
            expect(jdb, "stop in Sessions$Target.finish", "Deferring breakpoint.*");
            expect(jdb, "run", "Breakpoint hit: .*");
            expect(jdb, "print names.size() + 1", "names.size.. . 1 = .*");
            expect(jdb, "step", "Step completed: .*");
            expect(jdb, "next", "Step completed: .*");
            expect(jdb, "locals", "before = .*");
            expect(jdb, "set before = 100", "before = 100 = .*");
            expect(jdb, "where", "\\[3\\] .*");
            expect(jdb, "watch Sessions$Target.total", "Set watch .*");
            expect(jdb, "cont", "Field .* will be .*");
            expect(jdb, "step up", "Step completed: .*");
            expect(jdb, "cont", "Exception occurred: .*");
            expect(jdb, "dump names", "size: .*");
            expect(jdb, "cont", "The application exited");
        } finally {
            jdb.descendants().forEach(ProcessHandle::destroyForcibly);
            jdb.destroyForcibly();
        }
    }

    static void expect(Process tool, String command, String answer) throws Exception {
        tool.outputWriter().append(command).append('\n').flush();
        for (String line = ""; line != null; line = tool.inputReader().readLine()) {
            Matcher matcher = Pattern.compile(answer).matcher(line);
            if (!matcher.find()) continue;
            System.out.println(command + " -> " + matcher.group().replaceAll("\\S+\\[1\\] |> ", ""));
            // jdb announces a stop before it has chosen the thread that later commands are for.
            if (line.contains("thread=")) awaitPrompt(tool);
            return;
        }
        throw new EOFException("no answer to " + command);
    }

    static void awaitPrompt(Process tool) throws IOException {
        StringBuilder seen = new StringBuilder();
        for (int c = 0; c >= 0 && seen.indexOf("main[1] ") < 0; seen.append((char) c)) c = tool.inputReader().read();
    }

    // Changing `f` makes jshell redefine the class that holds it.
    static void jshell() throws Exception {
        Path script = Files.writeString(Path.of("script.jsh"), """
                int f(int x) { return x + 1; }
                int g(int x) { return f(x) * 2; }
                System.out.println(g(1));
                int f(int x) { return x + 10; }
                System.out.println(g(1) + " on " + System.getProperty("java.vm.name").equals("%s"));
                /exit
                """.formatted(System.getProperty("java.vm.name")));
        Process jshell = new ProcessBuilder(BIN + "jshell", "-J-Djava.util.prefs.userRoot=.", script.toString()).start();
        jshell.inputReader().lines().forEach(System.out::println);
        System.out.println("status " + jshell.waitFor());
    }
}
