// Loads and links classes without initialising any, and prints how that ended for each.
//
//   Verdicts modules NAME...   of the JDK's modules with those names, or of all
//   Verdicts jars FOLDER       of every jar below the folder
import module java.base;

public class Verdicts {
    // All of a large program's classes at once would not fit in Bromo's metadata.
    static final int CLASSES_PER_LOADER = 20_000;
    static final PrintStream OUT = new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);

    public static void main(String[] args) throws IOException {
        if (args[0].equals("jars")) judgeJars(Path.of(args[1]));
        else judgeModules(List.of(args).subList(1, args.length));
        OUT.flush();
    }

    static void judgeModules(List<String> names) throws IOException {
        for (Module module : ModuleLayer.boot().modules().stream().sorted(Comparator.comparing(Module::getName)).toList()) {
            if (!names.isEmpty() && !names.contains(module.getName())) continue;
            try (ModuleReader reader = ModuleFinder.ofSystem().find(module.getName()).get().open()) {
                classNames(reader.list()).forEach(name -> judge(name, module.getClassLoader()));
            }
        }
    }

    static void judgeJars(Path folder) throws IOException {
        List<URL> urls = new ArrayList<>();
        List<String> entries = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path jar : files.filter(file -> file.toString().endsWith(".jar") && Files.isRegularFile(file)).sorted().toList()) {
                urls.add(jar.toUri().toURL());
                try (ZipFile zip = new ZipFile(jar.toFile())) {
                    zip.stream().forEach(entry -> entries.add(entry.getName()));
                }
            }
        }
        for (List<String> batch : classNames(entries.stream()).gather(Gatherers.windowFixed(CLASSES_PER_LOADER)).toList()) {
            try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                batch.forEach(name -> judge(name, loader));
            }
        }
    }

    // A hyphen marks module-info, package-info and META-INF.
    static Stream<String> classNames(Stream<String> files) {
        return files.filter(file -> file.endsWith(".class") && !file.contains("-")).distinct().sorted()
                .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.'));
    }

    static void judge(String name, ClassLoader loader) { OUT.println(name + " " + verdict(name, loader)); }

    static String verdict(String name, ClassLoader loader) {
        try {
            Class.forName(name, false, loader).getConstructors();
            return "linked";
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            return e.getClass().getSimpleName();
        }
    }
}
