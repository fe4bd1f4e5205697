// ASM reads classes of the library into trees, analyses their data flow and writes them again; Guava indexes their calls.
// packages: libasm-java libguava-java
// jars: asm.jar asm-tree.jar asm-analysis.jar guava.jar
// flags: -Xmx512m
// sources: ../Rounds.java
import com.google.common.cache.*;
import com.google.common.collect.*;
import java.util.List;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;
import org.objectweb.asm.tree.analysis.*;

public class Bytecode {
    static final List<Class<?>> CLASSES = List.of(String.class, java.math.BigDecimal.class, java.util.regex.Pattern.class, java.util.TreeMap.class,
            java.util.concurrent.ConcurrentHashMap.class, java.time.LocalDate.class);

    static Object work() throws Exception {
        Multimap<String, String> callers = TreeMultimap.create();
        LoadingCache<String, Integer> slots = CacheBuilder.newBuilder().maximumSize(200).build(CacheLoader.from(Type::getArgumentsAndReturnSizes));
        long total = 0;
        for (Class<?> type : CLASSES) {
            byte[] bytes = type.getResourceAsStream(type.getSimpleName() + ".class").readAllBytes();
            bytes[7] = 61;  // A version that any ASM reads.
            ClassNode tree = new ClassNode();
            new ClassReader(bytes).accept(tree, 0);
            for (MethodNode method : tree.methods) {
                total += new Analyzer<>(new SourceInterpreter()).analyze(tree.name, method).length;
                for (AbstractInsnNode instruction : method.instructions) {
                    if (!(instruction instanceof MethodInsnNode call)) continue;
                    callers.put(call.owner + "." + call.name, method.name);
                    total += slots.getUnchecked(call.desc);
                }
            }
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            tree.accept(writer);
            total += writer.toByteArray().length;
        }
        return total + " " + Multisets.copyHighestCountFirst(callers.keys()).iterator().next();
    }

    public static void main(String[] args) throws Throwable {
        Rounds.repeat(30, _ -> work());
    }
}
