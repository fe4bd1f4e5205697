import static net.bytebuddy.matcher.ElementMatchers.named;
import static org.mockito.Mockito.*;

import java.lang.instrument.Instrumentation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/** Mockito's inline mocks and a Byte Buddy agent, on classes that are already hot. */
public class Mocks {
    public static class Doubling {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) long result) {
            result *= 2;
        }
    }

    public static void main(String[] args) {
        Ledger.warmUp();
        Ledger ledger = mock(Ledger.class);
        when(ledger.balance()).thenReturn(5L);
        check("final class", ledger.balance() + " " + ledger.state() + " " + new Ledger().add(2).balance());
        verify(ledger).state();

        try (var statics = mockStatic(Ledger.class)) {
            statics.when(Ledger::currency).thenReturn("CHF");
            check("static method", Ledger.currency());
        }
        try (var made = mockConstruction(Ledger.class, (each, context) -> when(each.state()).thenReturn("made"))) {
            check("constructor", new Ledger().state() + " " + made.constructed().size());
        }
        Instant epoch = Instant.EPOCH;
        try (var instants = mockStatic(Instant.class, CALLS_REAL_METHODS)) {
            instants.when(Instant::now).thenReturn(epoch);
            check("static method of the JDK", Instant.now());
        }
        UUID id = mock(UUID.class);
        when(id.version()).thenReturn(9);
        check("final class of the JDK", id.version());
        List<String> list = spy(new ArrayList<>(List.of("a")));
        doReturn(7).when(list).size();
        check("spy", list.get(0) + list.size());
        Ledger.warmUp();
        check("afterwards", Ledger.currency() + " " + new Ledger().state());

        Instrumentation instrumentation = ByteBuddyAgent.getInstrumentation();
        var transformer = new AgentBuilder.Default().disableClassFormatChanges()
                .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION).type(named("Ledger"))
                .transform((type, description, loader, module, domain) -> type.visit(Advice.to(Doubling.class).on(named("balance"))))
                .installOn(instrumentation);
        check("advice", new Ledger().add(21).balance());
        transformer.reset(instrumentation, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
        check("advice removed", new Ledger().add(21).balance());
    }

    static void check(String name, Object outcome) {
        System.out.println(name + "\t" + outcome);
    }
}
