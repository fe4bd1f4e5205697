import static org.junit.platform.engine.discovery.ClassNameFilter.*;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.*;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Prints the outcome of each test under the folder args[0], leaving out the classes that match args[1]. */
public class RunTests implements TestExecutionListener {
    final PrintStream checks = System.out;
    final Map<TestIdentifier, Long> starts = new HashMap<>();

    public static void main(String[] args) throws Exception {
        RunTests listener = new RunTests();
        System.setOut(System.err);
        LauncherFactory.create().execute(LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(args[0]).toRealPath())))
            .filters(includeClassNamePatterns(".*Test"), excludeClassNamePatterns(".*Perf.*", args[1].isEmpty() ? "none" : args[1]))
            .configurationParameter("junit.jupiter.testclass.order.default", "org.junit.jupiter.api.ClassOrderer$ClassName")
            .build(), listener);
        System.exit(0);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        starts.put(test, System.nanoTime());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String name = test.getUniqueId().replaceAll("\\s", " ");
        long millis = (System.nanoTime() - starts.remove(test)) / 1_000_000;
        if (millis > 1000) System.err.println("took " + millis + " ms: " + name);
        if (test.isTest() || result.getThrowable().isPresent()) {
            checks.println(name + "\t" + result.getStatus() + result.getThrowable().map(t -> " " + t.getClass().getName()).orElse(""));
        }
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            Throwable failure = result.getThrowable().orElseThrow();
            System.err.println("failed: " + name + "\n  " + failure);
            Arrays.stream(failure.getStackTrace()).limit(12).forEach(frame -> System.err.println("    at " + frame));
        }
    }
}
