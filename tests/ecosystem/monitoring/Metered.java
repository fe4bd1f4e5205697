import io.micrometer.core.instrument.*;
import io.micrometer.core.instrument.binder.jvm.*;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Micrometer's own binders, as Spring Boot installs them. */
public class Metered extends Garbage {
    public static void main(String[] args) throws Exception {
        var registry = new SimpleMeterRegistry();
        Stream.of(new JvmGcMetrics(), new JvmMemoryMetrics(), new ClassLoaderMetrics(), new JvmCompilationMetrics())
                .forEach(binder -> binder.bindTo(registry));
        double secondsBefore = pauseSeconds();
        long pausesBefore = pauses();
        make();
        double seconds = pauseSeconds() - secondsBefore;
        long pauses = pauses() - pausesBefore;
        while (registry.find("jvm.gc.pause").tag("cause", "System.gc()").timer() == null) Thread.sleep(10);
        Thread.sleep(200);

        var timers = Stream.of("jvm.gc.pause", "jvm.gc.concurrent.phase.time").flatMap(name -> registry.find(name).timers().stream()).toList();
        checkNear("pause time", timers.stream().mapToDouble(timer -> timer.totalTime(TimeUnit.SECONDS)).sum(), seconds, 0.15);
        checkNear("pauses", timers.stream().mapToLong(Timer::count).sum(), pauses, 0.1);
        check("pauses of System.gc()", registry.get("jvm.gc.pause").tag("cause", "System.gc()").timers().stream().mapToLong(Timer::count).sum());
        checkNear("allocated", registry.get("jvm.gc.memory.allocated").counter().count(), ALLOCATED, 0.05);
        double promoted = registry.get("jvm.gc.memory.promoted").counter().count();
        check("promoted at least what lives, and at most what was kept", promoted >= LIVE && promoted <= ALLOCATED / 4 * 1.1);
        checkNear("live data", registry.get("jvm.gc.live.data.size").gauge().value(), LIVE, 0.15);
        checkNear("largest data", registry.get("jvm.gc.max.data.size").gauge().value(), HEAP, 0);
        for (Gauge max : registry.get("jvm.memory.max").tag("area", "heap").gauges()) check(max.getId().getTag("id") + " max", max.value());
        check("classes", registry.get("jvm.classes.loaded").gauge().value() > 500);
        check("compilation time", registry.get("jvm.compilation.time").functionCounter().count() > 0);
    }
}
