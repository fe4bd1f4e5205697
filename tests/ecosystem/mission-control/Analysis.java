import java.io.File;
import java.util.*;
import java.util.concurrent.Future;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.*;
import org.openjdk.jmc.common.unit.*;
import org.openjdk.jmc.flightrecorder.*;
import org.openjdk.jmc.flightrecorder.jdk.*;
import org.openjdk.jmc.flightrecorder.rules.*;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit;

// Prints what Mission Control makes of a recording of Workload, in figures that every JVM must give.
public class Analysis {
    static IItemCollection events;

    static void check(String name, Object outcome) {
        System.out.println(name + "\t" + outcome);
    }

    static void near(String name, double found, double expected, double share) {
        check(name, Math.abs(found / expected - 1) <= share ? "about " + expected : found);
    }

    static <T> List<T> values(String type, IAccessorFactory<T> attribute) {
        List<T> values = new ArrayList<>();
        for (IItemIterable items : events.apply(ItemFilters.type(type))) {
            IMemberAccessor<? extends T, IItem> accessor = attribute.getAccessor(items.getType());
            for (IItem item : items) values.add(accessor.getMember(item));
        }
        return values;
    }

    static double sum(IItemCollection items, IAttribute<IQuantity> attribute, IUnit unit) {
        IQuantity sum = items.getAggregate(Aggregators.sum(attribute));
        return sum.doubleValueIn(unit);
    }

    static IItemCollection where(String type, IAttribute<String> attribute, String value) {
        return events.apply(ItemFilters.and(ItemFilters.type(type), ItemFilters.equals(attribute, value)));
    }

    static long count(IItemCollection items) {
        return items.stream().mapToLong(IItemIterable::getItemCount).sum();
    }

    static String top(IMCStackTrace trace) {
        return trace.getFrames().getFirst().getMethod().getMethodName();
    }

    public static void main(String[] args) throws Exception {
        events = JfrLoaderToolkit.loadEvents(new File(args[0]));
        // HotSpot takes samples by the clock, so a busy machine gives it more.
        long burning = values(JdkTypeIDs.EXECUTION_SAMPLE, JfrAttributes.EVENT_STACKTRACE).stream()
                .filter(trace -> top(trace).equals("burn")).count();
        check("samples of 3 s at 10 ms", burning >= 200 ? "at least 200" : burning);
        near("megabytes allocated", sum(events.apply(ItemFilters.type(JdkTypeIDs.OBJ_ALLOC_SAMPLE)),
                JdkAttributes.SAMPLE_WEIGHT, UnitLookup.BYTE) / 1e6, 4180, 0.1);
        IItemCollection contended = events.apply(ItemFilters.and(ItemFilters.type(JdkTypeIDs.MONITOR_ENTER),
                ItemFilters.equals(JdkAttributes.MONITOR_CLASS, values(JdkTypeIDs.MONITOR_ENTER, JdkAttributes.MONITOR_CLASS)
                        .stream().filter(type -> type.getFullName().endsWith("Till")).findFirst().orElseThrow())));
        check("contended entries", count(contended));
        near("seconds blocked", sum(contended, JfrAttributes.DURATION, UnitLookup.SECOND), 1.1, 0.2);
        check("explicit collections", count(where(JdkTypeIDs.GARBAGE_COLLECTION, JdkAttributes.GC_CAUSE, "System.gc()")));
        check("collectors", new TreeSet<>(values(JdkTypeIDs.GARBAGE_COLLECTION, JdkAttributes.GC_NAME)).containsAll(Set.of("G1New", "G1Full")));
        near("pauses by phase, over those by collection",
                sum(events.apply(ItemFilters.type(JdkTypeIDs.GC_PAUSE)), JfrAttributes.DURATION, UnitLookup.SECOND)
                        / sum(events.apply(JdkFilters.GARBAGE_COLLECTION), JdkAttributes.GC_SUM_OF_PAUSES, UnitLookup.SECOND), 1, 0.1);
        near("megabytes alive at the end", Collections.min(values(JdkTypeIDs.HEAP_SUMMARY, JdkAttributes.HEAP_USED).reversed().subList(0, 4))
                .doubleValueIn(UnitLookup.BYTE) / 1e6, 85, 0.1);
        check("heap limit", values(JdkTypeIDs.HEAP_CONF, JdkAttributes.HEAP_MAX_SIZE).getFirst().doubleValueIn(UnitLookup.BYTE));
        check("errors", count(where(JdkTypeIDs.ERRORS_THROWN, JdkAttributes.EXCEPTION_MESSAGE, "planted")));
        check("a leaked array is an old object", values(JdkTypeIDs.OLD_OBJECT_SAMPLE, JdkAttributes.OLD_OBJECT_CLASS).stream()
                .anyMatch(type -> type.getFullName().equals("byte[]")));

        Map<String, IResult> results = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (Map.Entry<IRule, Future<IResult>> rule : RulesToolkit.evaluateParallel(RuleRegistry.getRules(), events, null, 1).entrySet()) {
            try {
                results.put(rule.getKey().getId(), rule.getValue().get());
            } catch (Exception e) {
                failures.add(rule.getKey().getId() + ": " + e);
            }
        }
        check("rules that fail", failures);
        results.forEach((id, result) -> System.err.println(id + " " + result.getSeverity()));
        for (String id : List.of("Allocations.class", "Allocations.thread", "BufferLost",  "CompressedOops", "DuplicateFlags",
                "Errors", "Exceptions", "FullGc",  "GcPauseRatio", "HeapDump", "JavaBlocking", "LongGcPause",
                "MetaspaceOom", "MethodProfiling", "StackdepthSetting", "SystemGc", "VMOperations")) {
            check("rule " + id, results.get(id).getSeverity() == Severity.NA ? "has no data" : "has its data");
        }
        for (String id : List.of("BufferLost", "CompressedOops", "MetaspaceOom", "StackdepthSetting")) {
            check("verdict of " + id, results.get(id).getSeverity());
        }
        IResult allocations = results.get("Allocations.class");
        check("the most allocated class is named",
                ResultToolkit.populateMessage(allocations, allocations.getSummary(), false).contains("long[]"));
    }
}
