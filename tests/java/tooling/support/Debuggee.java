import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import java.util.Map;

/** A program on this JDK, suspended under a debugger. */
record Debuggee(Process process, VirtualMachine vm) {
    static Debuggee launch(Class<?> main) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(c -> c.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("30000");
        String port = connector.startListening(arguments).replaceAll(".*:", "");
        Process process = new ProcessBuilder(System.getProperty("java.home") + "/bin/java",
            "-agentlib:jdwp=transport=dt_socket,suspend=y,address=127.0.0.1:" + port,
            "-cp", System.getProperty("java.class.path"), main.getName()).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        VirtualMachine vm = connector.accept(arguments);
        connector.stopListening(arguments);
        return new Debuggee(process, vm);
    }
}
