package sums;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

@State(Scope.Benchmark)
public class Sums {
    final int[] values = IntStream.range(0, 1000).toArray();
    final LongAdder shared = new LongAdder();

    @Benchmark
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public int returned() {
        return IntStream.of(values).sum();
    }

    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    public void consumed(Blackhole blackhole) {
        for (int value : values) blackhole.consume(new int[] {value});
    }

    @Benchmark
    @Threads(2)
    public void contended() {
        shared.increment();
    }
}
