// The agent of the run that becomes the snapshot for Java agents. The run ends with `premain`, so the
// snapshot holds no class that an agent could have seen load.
import java.lang.instrument.Instrumentation;

public class EmptyAgent {
    public static void premain(String options, Instrumentation instrumentation) {}
}
