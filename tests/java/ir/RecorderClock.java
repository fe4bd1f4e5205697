// Flight Recorder's clock is read without a native call, and agrees with the recording's own.
import java.time.Duration;
import jdk.jfr.*;
import jdk.jfr.consumer.RecordingFile;

public class RecorderClock {
    @StackTrace(false)
    static class Nap extends Event {}

    // ir: intrinsic JVM.counterTime
    static void time(Nap nap, int millis) throws InterruptedException {
        nap.begin();
        Thread.sleep(millis);
        nap.end();
    }

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            Nap nap = new Nap();
            for (int i = 0; i < 5000; i++) time(nap, i % 1000 == 0 ? 1 : 0);
            time(nap, 20);
            nap.commit();
            recording.stop();
            var file = java.nio.file.Path.of("naps.jfr");
            recording.dump(file);
            for (var event : RecordingFile.readAllEvents(file)) {
                System.out.println(event.getDuration().compareTo(Duration.ofMillis(20)) >= 0);
                System.out.println(Duration.between(recording.getStartTime(), event.getStartTime()).abs().toMinutes() < 5);
            }
        }
    }
}
