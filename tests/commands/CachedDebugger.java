// Debugs Cached, whose JDK and options are its arguments. Where the program pauses, it breaks in a
// method that cached code has inlined and in one of the snapshot, and changes what the first returns.
import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

public class CachedDebugger {
    static void breakIn(VirtualMachine vm, String type, String name, String descriptor) {
        Method method = vm.classesByName(type).getFirst().methodsByName(name, descriptor).getFirst();
        vm.eventRequestManager().createBreakpointRequest(method.location()).enable();
    }

    static void stopAt(VirtualMachine vm, BreakpointEvent event) throws Exception {
        event.request().disable();
        ThreadReference thread = event.thread();
        String name = event.location().method().name();
        System.out.println(name + thread.frame(0).getArgumentValues() + " from " + thread.frame(1).location().method().name());
        if (name.equals("step")) thread.forceEarlyReturn(vm.mirrorOf(100));
        if (!name.equals("pause")) return;
        breakIn(vm, "Library", "step", "(I)I");
        breakIn(vm, "java.lang.Long", "toString", "(J)Ljava/lang/String;");
    }

    public static void main(String[] args) throws Exception {
        var launcher = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = launcher.defaultArguments();
        arguments.get("home").setValue(args[0]);
        arguments.get("options").setValue(args[1]);
        arguments.get("main").setValue("Cached \"step pause step\"");
        VirtualMachine vm = launcher.launch(arguments);
        ClassPrepareRequest prepared = vm.eventRequestManager().createClassPrepareRequest();
        prepared.addClassFilter("Cached");
        prepared.enable();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent) breakIn(vm, "Cached", "pause", "()Ljava/lang/String;");
                if (event instanceof BreakpointEvent hit) stopAt(vm, hit);
                if (event instanceof VMDisconnectEvent) {
                    vm.process().getInputStream().transferTo(System.out);
                    return;
                }
            }
            events.resume();
        }
    }
}
