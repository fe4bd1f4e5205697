// The recorder's life: it wakes when the module first needs a type, and gets a thread with the
// first FlightRecorder.
#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::jfr {

// The caller is running. It reaches no safepoint.
void wake();
Throws<void> create(Thread& thread);
bool is_created();
// Under -XX:-FlightRecorder.
bool is_disabled();
inline constexpr std::string_view kDisabledMessage = "Flight Recorder is disabled.";

// The folder for a dump that the VM makes by itself. Empty for the current one.
void set_dump_folder(std::string_view folder);
// It takes no lock.
const char* dump_folder();

}  // namespace bromo::jfr
