import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Callable;
import jdk.jfr.*;
import jdk.jfr.consumer.*;
import jdk.jfr.internal.event.EventWriter;

// Each scenario is a method, which prints what it finds in its recording.
public class FlightDetails {
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;
    static List<RecordedEvent> events;

    public static void main(String[] args) throws Exception {
        FlightDetails.class.getDeclaredMethod(args[0]).invoke(null);
    }

    static void record(Runnable work, String... names) throws Exception {
        try (Recording recording = new Recording()) {
            for (String name : names) recording.enable(name).withThreshold(Duration.ZERO);
            recording.start();
            work.run();
            recording.stop();
            recording.dump(Path.of("own.jfr"));
        }
        events = RecordingFile.readAllEvents(Path.of("own.jfr"));
        events.sort(Comparator.comparing(RecordedEvent::getStartTime));
    }

    static List<RecordedEvent> named(String name) {
        return events.stream().filter(event -> event.getEventType().getName().equals(name)).toList();
    }

    static List<RecordedEvent> named(String name, String key, RecordedEvent owner) {
        return named(name).stream().filter(event -> event.getInt(key) == owner.getInt(key)).toList();
    }

    static RecordedEvent last(String name, String field, String value) {
        return named(name).stream().filter(event -> event.getString(field).equals(value)).toList().getLast();
    }

    static boolean lieWithin(List<RecordedEvent> parts, RecordedEvent whole) {
        return !parts.isEmpty() && parts.stream().allMatch(part ->
                !part.getStartTime().isBefore(whole.getStartTime()) && !part.getEndTime().isAfter(whole.getEndTime()));
    }

    @Name("Step")
    static class Step extends Event {
        int way;
    }

    static void step(int way) {
        Step event = new Step();
        event.way = way;
        event.commit();
    }

    static void left(int depth) {
        if (depth == 0) step(0);
        else left(depth - 1);
    }

    // Its two calls are on different lines, and lead to the same frames.
    static void either(int way) {
        if (way == 1) step(1);
        if (way == 2) step(2);
    }

    static void alternatingStacks() throws Exception {
        record(() -> {
            for (int i = 0; i < 30_000; i++) {
                left(2);
                either(i % 2 + 1);
            }
        }, "Step");
        var traces = new TreeMap<Integer, Set<String>>();
        for (RecordedEvent event : named("Step")) {
            var frames = event.getStackTrace().getFrames();
            traces.computeIfAbsent(event.getInt("way"), _ -> new TreeSet<>())
                    .add(frames.get(1).getMethod().getName() + "@" + frames.get(1).getBytecodeIndex());
        }
        System.out.println(traces);
    }

    static class Finalized {
        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            sink = KEPT;
        }
    }

    static void references() throws Exception {
        record(() -> {
            System.gc();
            for (int i = 0; i < 3000; i++) KEPT.add(new WeakReference<>(new Object()));
            for (int i = 0; i < 2000; i++) KEPT.add(new PhantomReference<>(new Object(), null));
            for (int i = 0; i < 1000; i++) sink = new Finalized();
            System.gc();
        }, "jdk.GarbageCollection", "jdk.GCReferenceStatistics");
        for (RecordedEvent event : named("jdk.GCReferenceStatistics", "gcId", last("jdk.GarbageCollection", "name", "G1Full")))
            System.out.println(event.getString("type") + "=" + event.getLong("count"));
    }

    static void showPhases(String name, RecordedEvent whole) {
        List<RecordedEvent> phases = named(name, "gcId", whole);
        Duration sum = phases.stream().map(RecordedEvent::getDuration).reduce(Duration.ZERO, Duration::plus);
        System.out.println(phases.stream().map(phase -> phase.getString("name")).toList() + " "
                + lieWithin(phases, whole) + " " + sum.equals(whole.getDuration()));
    }

    static void phases() throws Exception {
        record(() -> {
            for (int i = 0; i < 200_000; i++) sink = new byte[1000];
            System.gc();
        }, "jdk.GarbageCollection", "jdk.GCPhaseConcurrent", "jdk.GCPhaseConcurrentLevel1", "jdk.GCPhasePauseLevel1",
                "jdk.GCPhaseParallel");
        showPhases("jdk.GCPhaseConcurrentLevel1", last("jdk.GCPhaseConcurrent", "name", "Concurrent Evacuation"));
        RecordedEvent full = last("jdk.GarbageCollection", "name", "G1Full");
        showPhases("jdk.GCPhasePauseLevel1", full);
        System.out.println(lieWithin(named("jdk.GCPhaseParallel", "gcId", full), full));
    }

    static void oldPhases() throws Exception {
        record(() -> {
            System.gc();
            System.gc();
        }, "jdk.GCPhaseConcurrent", "jdk.GCPhaseConcurrentLevel1");
        showPhases("jdk.GCPhaseConcurrentLevel1", last("jdk.GCPhaseConcurrent", "name", "Concurrent Mark"));
    }

    static int hot(int value) {
        return value * 31 + 7;
    }

    static void compilerPhases() throws Exception {
        record(() -> {
            for (int i = 0; i < 200_000; i++) sink = hot(i);
        }, "jdk.Compilation", "jdk.CompilerPhase");
        RecordedEvent compilation = named("jdk.Compilation").stream()
                .filter(event -> event.<RecordedMethod>getValue("method").getName().equals("hot")).findFirst().get();
        List<RecordedEvent> phases = named("jdk.CompilerPhase", "compileId", compilation);
        List<String> names = phases.stream().map(phase -> phase.getString("phase")).toList();
        System.out.println(names.getFirst() + " " + names.contains("lower") + " " + names.getLast() + " "
                + lieWithin(phases, compilation));
    }

    @Name("Prying")
    static class Prying extends Event {
        Object commit(int unused) {
            return EventWriter.getEventWriter();
        }
    }

    static void tryToGet(Callable<Object> way) {
        try {
            System.out.println(way.call());
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            System.out.println(thrown);
        }
    }

    // It looks like a class to which the VM has added the members of an event.
    static Object commitForged(boolean isHidden) throws Exception {
        ClassDesc event = ClassDesc.of("jdk.jfr.Event");
        ClassDesc writer = ClassDesc.of(EventWriter.class.getName());
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Forged"), type -> type.withSuperclass(event)
                .withField("eventConfiguration", CD_Object, ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC)
                .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(event, INIT_NAME, MTD_void).return_())
                .withMethodBody("commit", MTD_void, ClassFile.ACC_PUBLIC | ClassFile.ACC_SYNTHETIC,
                        code -> code.invokestatic(writer, "getEventWriter", MethodTypeDesc.of(writer)).return_()));
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> forged = isHidden ? lookup.defineHiddenClass(bytes, false).lookupClass() : lookup.defineClass(bytes);
        return forged.getMethod("commit").invoke(forged.getConstructor().newInstance());
    }

    @SuppressWarnings("unchecked")
    static void writer() throws Exception {
        record(() -> {
            new Prying().commit();
            tryToGet(() -> EventWriter.getEventWriter());
            tryToGet(EventWriter::getEventWriter);
            tryToGet(() -> new Prying().commit(0));
            tryToGet(() -> EventWriter.class.getMethod("getEventWriter").invoke(null));
            tryToGet(() -> MethodHandleProxies.asInterfaceInstance(Callable.class, MethodHandles.lookup()
                    .findStatic(EventWriter.class, "getEventWriter", MethodType.methodType(EventWriter.class))).call());
            tryToGet(() -> commitForged(false));
            tryToGet(() -> commitForged(true));
            new Prying().commit();
        }, "Prying");
        System.out.println(named("Prying").size());
    }

    public static class Guest implements Runnable {
        public static volatile Object kept;

        public void run() {
            for (int i = 0; i < 5; i++) kept = new Guest[1 << 20];
        }
    }

    static Reference<?> visit() {
        URL[] path = {FlightDetails.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("FlightDetails$Guest").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static void unloadedSamples() throws Exception {
        record(() -> {
            for (Reference<?> loader = visit(); loader.get() != null; ) System.gc();
        }, "jdk.ObjectAllocationSample");
        System.out.println(named("jdk.ObjectAllocationSample").stream()
                .filter(event -> event.getClass("objectClass").getName().equals("[LFlightDetails$Guest;"))
                .map(event -> event.getStackTrace().getFrames().getFirst().getMethod().getName()).toList());
    }

    static void container() throws Exception {
        try (Recording recording = new Recording()) {
            for (String name : List.of("Configuration", "CPUUsage", "CPUThrottling", "MemoryUsage", "IOUsage"))
                recording.enable("jdk.Container" + name).with("period", "endChunk");
            recording.start();
            recording.stop();
            recording.dump(Path.of("own.jfr"));
        }
        for (RecordedEvent event : RecordingFile.readAllEvents(Path.of("own.jfr"))) {
            for (ValueDescriptor field : event.getFields())
                System.out.println(field.getName() + "=" + String.valueOf((Object) event.getValue(field.getName())).replace('\n', ' '));
        }
    }
}
