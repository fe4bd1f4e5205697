import io.opentelemetry.instrumentation.runtimemetrics.java17.RuntimeMetrics;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.*;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import java.lang.management.ManagementFactory;
import java.util.Collection;

/** OpenTelemetry's runtime metrics, all of them from a stream of Flight Recorder's events, and kept in memory. */
public class Recorded extends Garbage {
    static Collection<MetricData> metrics;

    /** Of the points whose attributes mention that. */
    static double sum(String name, String attribute) {
        return metrics.stream().filter(metric -> metric.getName().equals(name)).flatMap(metric -> metric.getData().getPoints().stream())
                .filter(point -> point.getAttributes().toString().contains(attribute)).mapToDouble(point -> switch (point) {
                    case LongPointData whole -> whole.getValue();
                    case DoublePointData real -> real.getValue();
                    case HistogramPointData histogram -> histogram.getCount();
                    default -> Double.NaN;
                }).sum();
    }

    public static void main(String[] args) throws Exception {
        var reader = InMemoryMetricReader.create();
        var sdk = OpenTelemetrySdk.builder().setMeterProvider(SdkMeterProvider.builder().registerMetricReader(reader).build()).build();
        try (var stream = RuntimeMetrics.builder(sdk).enableAllFeatures().disableAllJmx().build()) {
            do {
                Thread.sleep(200);
                metrics = reader.collectAllMetrics();
            } while (sum("jvm.class.count", "") == 0);
            var young = ManagementFactory.getGarbageCollectorMXBeans().getFirst();
            long youngBefore = young.getCollectionCount();
            make();
            long youngCollections = young.getCollectionCount() - youngBefore;
            Thread.sleep(4000);  // Events are flushed once a second.
            metrics = reader.collectAllMetrics();
            metrics.forEach(metric -> System.err.println(metric.getName() + " " + sum(metric.getName(), "")));

            checkNear("young collections", sum("jvm.gc.duration", "G1 Young Generation"), youngCollections, 0.2);
            check("old collections", sum("jvm.gc.duration", "G1 Old Generation") > 0);
            checkNear("classes", sum("jvm.class.count", ""), ManagementFactory.getClassLoadingMXBean().getLoadedClassCount(), 0.1);
            checkNear("threads", sum("jvm.thread.count", ""), ManagementFactory.getThreadMXBean().getThreadCount(), 0.3);
            check("eden is measured", sum("jvm.memory.committed", "G1 Eden Space") > 0);
            check("metadata is measured", sum("jvm.memory.used", "Metaspace") > MB);
            check("allocation is sampled", sum("jvm.memory.allocation", "") > 0);
            double load = sum("jvm.cpu.recent_utilization", "");
            check("the load is a share", load >= 0 && load <= 1);
        }
    }
}
