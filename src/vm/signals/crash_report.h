// The report that the VM leaves when it crashes, on standard error and in a file.
#pragma once

#include <string_view>

#include "target/signal_context.h"

namespace bromo::vm {

// Only the first thread to crash reports; any other thread never returns. `context` is null for
// `fatal`.
void write_crash_report(std::string_view cause, const SignalContext* context);

// For a fault on the reporting thread: gives up the part of the report that it was writing.
// Returns if the thread is not writing one.
void abandon_report_section();

bool crash_report_is_done();

}  // namespace bromo::vm
