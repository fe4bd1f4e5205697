// Flight Recorder, as the VM's start and end see it. docs/flight-recorder.md describes it for
// users.
#pragma once

#include <span>

#include "api/commands/commands.h"
#include "base/status.h"
#include "threads/recorder_hooks.h"

namespace bromo::jfr {

RecorderHooks hooks();
std::span<const commands::Command> recorder_commands();

// Does what -XX:FlightRecorderOptions and each -XX:StartFlightRecording ask for, if anything.
Status start_from_options(Thread& thread);

// Before the shutdown hooks, one of which dumps the recordings.
void announce_shutdown(Thread& thread, const char* reason);
// A recording that those have not ended leaves a whole chunk in its repository.
void finish_at_halt(Thread& thread);

// Each writes all that is recorded to a file of its own.
void dump_on_out_of_memory(Thread& thread);
void dump_on_crash();

}  // namespace bromo::jfr
