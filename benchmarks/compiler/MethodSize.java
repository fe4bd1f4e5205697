// How the optimizer's time and memory grow with the size of a method, for several shapes of method.
//
//   ./dev java benchmarks/compiler/MethodSize.java [SHAPE...]
//
// The last two columns are the cost of a byte in the largest method over that in the smallest, so 1 is linear.
import module java.base;
import java.lang.classfile.Attributes;

public class MethodSize {
    static final int[] TARGET_BYTES = {7_000, 21_000, 56_000};
    static final int RUNS = 3;
    static final Path FOLDER = Path.of("build/bench/method-size");
    static final Pattern OPTIMIZED = Pattern.compile("\\.work\\(.*\\[optimized\\].*, in (\\d+) us and (\\d+) KB");

    // The body is `head`, copies of `part`, then `tail`. In a copy, # is its number and ^ the one before.
    record Shape(String name, String head, String part, String tail) {
        Shape(String name, String part) {
            this(name, "", part, "");
        }

        String body(int count) {
            return IntStream.rangeClosed(1, count)
                    .mapToObj(i -> part.replace("#", "" + i).replace("^", "" + (i - 1)))
                    .collect(Collectors.joining("\n", head, tail));
        }
    }

    static final List<Shape> SHAPES = List.of(
            new Shape("arithmetic", "sum = sum * # + data[x + # & 63];"),
            new Shape("branches", "if ((x + # & 3) == 0) data[3] += sum; else sum += #;"),
            new Shape("selects", "if ((sum & 4) == 0) sum += x; sum += #;"),
            new Shape("calls", "sum += Integer.rotateLeft(sum, 3) + \"text #\".indexOf(x);"),
            new Shape("handlers", "try { sum += fail(x + #); } catch (IllegalStateException e) { sum += #; }"),
            new Shape("monitors", "synchronized (data) { data[1] += #; } sum += data[x & 63];"),
            new Shape("switch", "switch (x % COUNT + 1) {", "case #: return data[x & 63] * # + sum;", "}"),
            new Shape("switches", "switch (x + # & 3) { case 0 -> sum += #; case 1 -> data[2]++; case 2 -> sum *= 3; }"),
            new Shape("locals", "int v0 = x;", "int v# = data[v^ + # & 63]; if (v# > 9) data[5] = v#;", ""),
            new Shape("loops", "for (int i = x & 1; i < data.length; i++) sum += data[i] * #;"),
            new Shape("short-loops", "for (int i = 0; i < 2; i++) sum += sum * data[i] + #;"),
            new Shape("objects", "{ int[] pair = {sum, #}; if ((x & 1) == 0) pair[1] = data[x & 63]; sum += pair[0] * pair[1]; }"));

    static final String PROGRAM = """
            public class Work {
                static final int COUNT = %d;
                static final IllegalStateException FAILURE = new IllegalStateException();
                static int fail(int x) { if (x %% 64 == 0) throw FAILURE; return x; }
                static int work(int x, int[] data) { int sum = x; %s return sum; }
                public static void main(String[] args) {
                    int[] data = new int[64];
                    for (int i = 0; i < 64; i++) data[i] = i * 37 & 63;
                    for (int x = 0; x < 2200; x++) work(x, data);
                }
            }""";

    record Cost(int bytes, long micros, long kilobytes) {}

    // Returns the size of its bytecode.
    static int generate(Shape shape, int count, Path folder) throws IOException {
        Path source = Files.createDirectories(folder).resolve("Work.java");
        Files.writeString(source, PROGRAM.formatted(count, shape.body(count)));
        if (ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, source.toString()) != 0) {
            throw new IOException("could not compile " + source);
        }
        return ClassFile.of().parse(folder.resolve("Work.class")).methods().stream()
                .filter(method -> method.methodName().equalsString("work"))
                .mapToInt(method -> method.findAttribute(Attributes.code()).orElseThrow().codeLength())
                .sum();
    }

    // Of the largest compilation. An early one may stop at code that has not run yet.
    static Cost measure(Path folder, int bytes) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
        Process child = new ProcessBuilder(java, "-Xbatch", "-XX:-AppCache", "-Xlog:jit", "-cp", folder.toString(), "Work")
                .redirectErrorStream(true).start();
        String log = child.inputReader().readAllAsString();
        return OPTIMIZED.matcher(log).results()
                .map(line -> new Cost(bytes, Long.parseLong(line.group(1)), Long.parseLong(line.group(2))))
                .max(Comparator.comparingLong(Cost::kilobytes))
                .orElseThrow(() -> new IOException("the method in " + folder + " was not optimized:\n" + log));
    }

    public static void main(String[] args) throws IOException {
        System.out.println("| shape | KB | ms | MB | time | memory |\n|---|--:|--:|--:|--:|--:|");
        for (Shape shape : SHAPES) {
            if (args.length != 0 && !List.of(args).contains(shape.name)) continue;
            List<Cost> costs = new ArrayList<>();
            int count = 300, bytes = generate(shape, count, FOLDER.resolve(shape.name));
            for (int target : TARGET_BYTES) {
                Path folder = FOLDER.resolve(shape.name + "-" + target);
                count = count * target / bytes;
                bytes = generate(shape, count, folder);
                List<Cost> runs = new ArrayList<>();
                while (runs.size() < RUNS) runs.add(measure(folder, bytes));
                costs.add(Collections.min(runs, Comparator.comparingLong(Cost::micros)));
            }
            Cost small = costs.getFirst(), large = costs.getLast();
            double growth = (double) large.bytes / small.bytes;
            System.out.printf("| %s | %d | %.0f | %.0f | %.1f | %.1f |%n", shape.name, large.bytes / 1024, large.micros / 1e3,
                    large.kilobytes / 1024.0, large.micros / growth / small.micros, large.kilobytes / growth / small.kilobytes);
        }
    }
}
