// A parser and an evaluator, written to use much of the language.
sealed interface Term
data class Number(val value: Double) : Term
data class Name(val text: String) : Term
data class Operation(val operator: Operator, val left: Term, val right: Term) : Term

enum class Operator(val sign: String, val level: Int, val apply: (Double, Double) -> Double) {
    ADD("+", 0, Double::plus), SUBTRACT("-", 0, Double::minus), MULTIPLY("*", 1, Double::times), DIVIDE("/", 1, { a, b -> a / b })
}

@JvmInline
value class Source(private val text: String) {
    fun tokens() = sequence { for (match in Regex("""[\d.]+|\w+|\S""").findAll(text)) yield(match.value) }
}

class Parser(source: Source) {
    private val tokens by lazy { ArrayDeque(source.tokens().toList()) }

    fun term(level: Int = 0): Term {
        if (level == 2) return primary()
        var left = term(level + 1)
        while (true) {
            val operator = Operator.entries.find { it.level == level && it.sign == tokens.firstOrNull() } ?: return left
            tokens.removeFirst()
            left = Operation(operator, left, term(level + 1))
        }
    }

    private fun primary(): Term = when (val token = tokens.removeFirst()) {
        "(" -> term().also { check(tokens.removeFirst() == ")") }
        else -> token.toDoubleOrNull()?.let(::Number) ?: Name(token)
    }
}

fun Term.evaluate(names: Map<String, Double>): Double = when (this) {
    is Number -> value
    is Name -> names.getValue(text)
    is Operation -> operator.apply(left.evaluate(names), right.evaluate(names))
}

inline fun <reified T : Term> Term.count(): Int = generateSequence(listOf(this)) { level ->
    level.filterIsInstance<Operation>().flatMap { listOf(it.left, it.right) }.ifEmpty { null }
}.flatten().count { it is T }

fun main() {
    for (text in listOf("1 + 2 * x", "(x - 0.5) / (x * x)", "2 * y", "(1")) {
        val outcome = runCatching { Parser(Source(text)).term().let { it.evaluate(mapOf("x" to 3.0)) to it.count<Name>() } }
        println("$text\t$outcome")
    }
}
