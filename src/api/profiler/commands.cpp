#include "api/profiler/commands.h"

#include "api/profiler/session.h"

namespace bromo::profiler {
namespace {

using commands::Arguments;
using commands::Parameter;
using enum Parameter::Type;

Throws<std::string> start_command(Thread& thread, const Arguments& arguments) {
  constexpr int64_t kMaxSeconds = INT32_MAX;
  Plan plan{arguments.text("event"), arguments.number("hertz")};
  if (arguments.has("seconds")) {
    plan.deadline = os::deadline_after(
        std::clamp<int64_t>(arguments.number("seconds"), 0, kMaxSeconds) * os::kNanosPerSecond);
  }
  if (!start(thread, plan)) return thread.thrown();
  return std::string{"Started.\n"};
}

Throws<std::string> stop_command(Thread& thread, const Arguments& arguments) {
  return stop(thread, arguments.is_set("html") ? Format::kFlameGraph : Format::kCollapsedStacks);
}

constexpr Parameter kStartParameters[] = {
    {"event", "cpu, wall or alloc", kText, Parameter::Form::kOption, "cpu"},
    {"hertz", "Samples a second for each thread", kNumber, Parameter::Form::kOption, "100"},
    {"seconds", "Sample for no longer than this", kNumber}};
constexpr Parameter kStopParameters[] = {
    commands::switch_parameter("html", "Print a flame graph instead of collapsed stacks")};

constexpr commands::Command kCommands[] = {
    {"Profiler.start", "Start sampling stacks.", "Low", start_command, kStartParameters},
    {"Profiler.stop", "Stop sampling, and print the profile.", "Low", stop_command,
     kStopParameters},
};

}  // namespace

std::span<const commands::Command> profiler_commands() { return kCommands; }

}  // namespace bromo::profiler
