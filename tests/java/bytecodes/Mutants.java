// Class files with a few bytes changed get HotSpot's verdict, and those that pass give its results.
// The arguments are the first seed, the number of mutants, and how often each is run.
// args: 0 1500 3
import module java.base;
import java.lang.classfile.Attributes;
import java.lang.classfile.instruction.*;

public class Mutants {
    // The originals have no loops, so that a mutant without a backward branch ends.
    public static class Numbers {
        static final long LIMIT = 1L << 40;
        static int total = 3;

        public static Object run(int n) {
            long wide = n * LIMIT + total;
            double real = n > 1 ? wide / 3.0 : -0.0;
            float[] floats = {n, (float) real};
            byte[][] grid = new byte[2][n & 3];
            int kind = switch (n) { case 0 -> 7; case 1 -> (short) (wide >> 30); case 2 -> grid[1].length; default -> n % 5; };
            switch (kind) { case 7: wide <<= kind; case 1000: wide ^= (char) n; break; default: real %= 2; }
            return wide < real || floats[1] != floats[0] ? (Object) (wide + kind) : (Object) mix(real, wide, n == 0);
        }

        static double mix(double real, long wide, boolean flag) { return flag ? real + wide : real / (int) wide; }
    }

    public static class Objects extends AbstractList<String> implements Comparable<Objects> {
        private final String[] words;
        protected long stamp;

        Objects(int n) { this(n > 0 ? "some" : null, new StringBuilder(n > 1 ? "x" : "y").append(n).toString()); }
        Objects(String... words) { this.words = words; modCount++; }

        public static Object run(int n) {
            Object value = n == 2 ? new ArrayList<>(Arrays.asList("z")) : new Objects(n);
            List<?> list = (List<?>) value;
            if (value instanceof Objects own) own.stamp += own.compareTo(new Objects(1));
            return new Object[] {list.get(0), list.size(), Objects.class.getName()}[n % 3];
        }

        @Override public String get(int index) { return words[index]; }
        @Override public int size() { return words.length; }
        @Override public synchronized int compareTo(Objects other) { return (int) stamp++ - other.size(); }
    }

    public static class Handlers {
        public static Object run(int n) {
            String outcome = "start";
            try {
                try {
                    outcome = check(6 / n);
                } finally {
                    outcome = outcome.concat("!");
                }
            } catch (ArithmeticException | IOException e) {
                return outcome.concat(e.getClass().getName());
            }
            return outcome;
        }

        static String check(int n) throws IOException {
            if (n == 3) throw new EOFException();
            return String.valueOf(n);
        }
    }

    @Deprecated
    public record Modern<T>(T item, int weight) implements Serializable {
        public static Object run(int n) {
            Modern<String> first = new Modern<>("a" + n, n);
            IntFunction<Object> pick = i -> i > n ? first.item() : first;
            return switch (pick.apply(1)) { case String text -> text; case Modern<?> other -> other.toString(); default -> null; };
        }
    }

    public interface Defaults {
        int BASE = 40;

        static Object run(int n) { return n > 0 ? hidden(n) : BASE; }
        private static long hidden(long n) { return n * BASE; }
        default int twice() { return 2 * once(); }
        int once();
    }

    static final class Loader extends ClassLoader {
        Loader() { super(null); }
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    record Original(String name, byte[] bytes, List<int[]> code) {}

    public static void main(String[] args) throws Exception {
        List<Original> originals = new ArrayList<>();
        for (String name : List.of("Numbers", "Objects", "Handlers", "Modern", "Defaults")) {
            byte[] bytes = Mutants.class.getResourceAsStream("Mutants$" + name + ".class").readAllBytes();
            originals.add(new Original(name, bytes, codeRanges(bytes)));
            if (name.equals("Modern") || name.equals("Defaults")) continue;
            for (int version : new int[] {49, 50}) {  // By inference, and by inference if the maps fail.
                byte[] old = bytes.clone();
                old[7] = (byte) version;
                originals.add(new Original(name + version, old, codeRanges(bytes)));
            }
        }
        int first = Integer.parseInt(args[0]), count = Integer.parseInt(args[1]), runs = Integer.parseInt(args[2]);
        PrintStream out = new PrintStream(new BufferedOutputStream(System.out));
        for (int seed = first; seed < first + count; seed++) {
            Original original = originals.get(seed % originals.size());
            out.println(seed + " " + original.name() + " " + verdict(mutate(original, new SplittableRandom(seed)), runs));
        }
        out.flush();
    }

    // Each method's bytecode, with its limits before it and its handlers after it; and its stack map.
    static List<int[]> codeRanges(byte[] bytes) {
        List<int[]> ranges = new ArrayList<>();
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        for (MethodModel method : ClassFile.of().parse(bytes).methods()) {
            method.findAttribute(Attributes.code()).ifPresent(code -> {
                int start = text.lastIndexOf(new String(code.codeArray(), StandardCharsets.ISO_8859_1));
                ranges.add(new int[] {start - 8, start + code.codeLength() + 2 + 8 * code.exceptionHandlers().size()});
                int end = start - 8 + ByteBuffer.wrap(bytes).getInt(start - 12);
                if (code.findAttribute(Attributes.stackMapTable()).isPresent()) ranges.add(new int[] {end - 24, end});
            });
        }
        return ranges;
    }

    static byte[] mutate(Original original, SplittableRandom random) {
        byte[] bytes = original.bytes().clone();
        for (int changes = random.nextInt(8) == 0 ? 2 : 1; changes > 0; changes--) {
            int[] range = random.nextInt(5) < 2 ? new int[] {4, bytes.length} : original.code().get(random.nextInt(original.code().size()));
            int at = random.nextInt(Math.max(range[0], 4), Math.min(range[1], bytes.length));
            bytes[at] = (byte) switch (random.nextInt(5)) {
                case 0 -> bytes[at] ^ 1 << random.nextInt(8);
                case 1 -> bytes[at] + random.nextInt(-4, 5);
                case 2 -> random.nextInt(20);
                case 3 -> bytes[random.nextInt(Math.max(range[0], 4), Math.min(range[1], bytes.length))];
                default -> random.nextInt(202);
            };
        }
        return bytes;
    }

    static String verdict(byte[] bytes, int runs) {
        Class<?> type;
        try {
            type = new Loader().define(bytes);
        } catch (LinkageError | SecurityException e) {
            return "undefined" + detail(e);
        }
        Method run;
        try {
            run = type.getDeclaredMethod("run", int.class);
        } catch (LinkageError | NoSuchMethodException e) {
            return "unlinked" + detail(e);
        }
        if (!Modifier.isStatic(run.getModifiers()) || mayLoop(bytes)) return "linked";
        run.setAccessible(true);
        List<String> results = new ArrayList<>();
        for (int i = 0; i < 4 * runs; i++) {
            String result = outcome(run, i % 4);
            if (i < 4 || i >= 4 * runs - 4) results.add(result);
            if (result.contains("StackOverflow") || result.contains("OutOfMemory")) break;
        }
        return results.toString();
    }

    static String outcome(Method run, int argument) {
        try {
            Object result = run.invoke(null, argument);
            return result instanceof Number || result instanceof String ? result.toString().replaceAll("@\\p{XDigit}+|\\P{Print}", "") : "object";
        } catch (InvocationTargetException e) {
            return describe(e.getCause());
        } catch (ReflectiveOperationException | LinkageError e) {
            return describe(e);
        }
    }

    static String describe(Throwable e) { return e.getClass().getSimpleName(); }

    // A class with two faults may get the error of either, so this is only for reading.
    static String detail(Throwable e) { return Boolean.getBoolean("details") ? ": " + e.toString().lines().findFirst().get() : ""; }

    static boolean mayLoop(byte[] bytes) {
        try {
            for (MethodModel method : ClassFile.of().parse(bytes).methods()) {
                if (method.findAttribute(Attributes.code()).filter(Mutants::goesBack).isPresent()) return true;
            }
            return false;
        } catch (RuntimeException e) {
            return true;
        }
    }

    static boolean goesBack(CodeAttribute code) {
        int bci = 0;
        for (CodeElement element : code) {
            if (!(element instanceof Instruction instruction)) continue;
            Stream<Label> targets = switch (instruction) {
                case BranchInstruction branch -> Stream.of(branch.target());
                case TableSwitchInstruction table -> Stream.concat(Stream.of(table.defaultTarget()), table.cases().stream().map(SwitchCase::target));
                case LookupSwitchInstruction lookup -> Stream.concat(Stream.of(lookup.defaultTarget()), lookup.cases().stream().map(SwitchCase::target));
                default -> Stream.empty();
            };
            int here = bci;
            if (instruction instanceof DiscontinuedInstruction || targets.anyMatch(target -> code.labelToBci(target) <= here)) return true;
            bci += instruction.sizeInBytes();
        }
        return code.exceptionHandlers().stream().anyMatch(entry -> code.labelToBci(entry.handler()) < code.labelToBci(entry.tryEnd()));
    }
}
