// A child process in which the inspector runs, under libFuzzer and AddressSanitizer or without.
#pragma once

namespace bromo::fuzzers {

// How a child exits after a failure with a cause. The inspector's own 1 is the sanitizers' too.
inline constexpr int kRefused = 3;

// In the child. A signal ends it when it has used that much of a processor.
void begin_child(unsigned cpu_seconds);
[[noreturn]] void end_child(int status);

// In the parent, afterwards: makes libFuzzer see what the child has run.
void adopt_child_coverage();

}  // namespace bromo::fuzzers
