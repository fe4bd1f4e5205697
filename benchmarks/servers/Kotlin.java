// The Kotlin compiler builds a module of ten packages again and again, as its daemon does.
// workload: kotlin
// flags: -Xmx1g -Dkotlin.environment.keepalive=true
// timeout: 300
// sources: ../Rounds.java
import module java.base;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;

public class Kotlin {
    static final String SOURCE = """
        sealed interface Event { val account: String }
        data class Deposit(override val account: String, val amount: Long) : Event
        data class Transfer(override val account: String, val to: String, val amount: Long) : Event
        data class Closing(override val account: String) : Event

        class Ledger<E : Event>(private val events: Sequence<E>) {
            val balances: Map<String, Long> by lazy {
                buildMap {
                    fun add(account: String, amount: Long) = merge(account, amount, Long::plus)
                    for (event in events) when (event) {
                        is Deposit -> add(event.account, event.amount)
                        is Transfer -> with(event) { add(account, -amount); add(to, amount) }
                        is Closing -> remove(event.account)?.takeIf { it < 0 }?.let { error("${event.account} owes $it") }
                    }
                }
            }

            inline fun <reified T : E, K> tally(crossinline key: (T) -> K) = all().filterIsInstance<T>().groupingBy { key(it) }.eachCount()
            fun all() = events.toList()
        }

        fun events(count: Int) = sequence {
            repeat(count) { yield(if (it % 3 == 0) Transfer("a${it % 7}", "a${it % 5}", it.toLong()) else Deposit("a${it % 7}", 10)) }
        }

        fun report(ledger: Ledger<Event> = Ledger(events(100))) = ledger.balances.entries
            .sortedWith(compareByDescending<Map.Entry<String, Long>> { it.value }.thenBy { it.key })
            .joinToString { (account, balance) -> "$account: $balance in ${ledger.tally<Deposit, _> { it.account }[account] ?: 0}" }
        """;

    public static void main(String[] args) throws Throwable {
        Path sources = Files.createDirectory(Path.of("sources"));
        for (int i = 0; i < 10; i++) Files.writeString(sources.resolve("Ledger" + i + ".kt"), "package ledger" + i + "\n" + SOURCE);
        Path library = Path.of(kotlin.Unit.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Rounds.repeat(6, round -> {
            var outcome = new K2JVMCompiler().exec(System.err, "-no-stdlib", "-no-reflect", "-nowarn", "-cp", library.toString(), "-d", "classes", "sources");
            return outcome + " " + Arrays.hashCode(Files.readAllBytes(Path.of("classes/ledger0/Ledger.class")));
        });
        System.exit(0);
    }
}
