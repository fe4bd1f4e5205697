// The JFR.* diagnostic commands, and the options that run two of them as the VM starts. The library
// parses the arguments of all but JFR.configure, and does the work.
#include <cstdlib>

#include "api/jfr/jfr.h"
#include "api/jfr/module/recorder.h"
#include "api/jfr/store/library.h"
#include "api/jfr/store/log.h"
#include "api/jfr/store/settings.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/printable.h"
#include "base/text.h"
#include "heap/access.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/tables/library_members.h"
#include "runtime/frames/exceptions.h"

namespace bromo::jfr {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Parameter;

// A program in a named module need not require it.
Throws<void> load_module(Thread& thread) {
  const auto loaded = linker::load_class_or_null(thread, linker::boot_loader(), "jdk/jfr/Event");
  if (!loaded) return loaded.thrown();
  if (*loaded != nullptr) return {};
  const auto name = new_text(thread, "jdk.jfr");
  if (!name || !call_static(thread, "jdk/internal/module/Modules", "loadModule", {*name}))
    return thread.thrown();
  return {};
}

Throws<Handle> new_command(Thread& thread, std::string_view name) {
  if (!load_module(thread)) return thread.thrown();
  update_subscribers();
  return construct(thread, format("jdk/jfr/internal/dcmd/DCmd{}", name));
}

Throws<std::string> lines_of(Throws<JavaValue> array) {
  if (!array) return array.thrown();
  std::string text;
  for (const std::string& line : texts_of(array->as_handle().peek())) text += line + '\n';
  return to_standard_utf8(text);
}

Throws<std::string> execute(Thread& thread, std::string_view name, std::string_view source,
                            std::string_view arguments, char separator) {
  if (is_disabled()) return format("{}\n", kDisabledMessage);
  const auto command = new_command(thread, name);
  const auto from = command ? new_text(thread, source) : command;
  const auto line = from ? new_text(thread, arguments) : from;
  if (!line) return line.thrown();
  return lines_of(call_method(thread, "execute", {*command, *from, *line, int32_t{separator}}));
}

// The library's way to answer that it cannot do what was asked. It takes the exception.
std::optional<std::string> take_refusal(Thread& thread) {
  if (class_of(thread.pending_exception).name->text() != "jdk/jfr/internal/dcmd/DCmdException")
    return std::nullopt;
  return to_standard_utf8(text_of(library::throwable_message.get(thread.take_exception().peek())));
}

Throws<std::string> with_refusal(Thread& thread, Throws<std::string> result) {
  if (result) return result;
  const auto refusal = take_refusal(thread);
  return refusal ? Throws<std::string>{*refusal + '\n'} : result;
}

constexpr Parameter kLibraryParameters[] = {
    commands::argument("options", "As `help` lists them", Parameter::Form::kOptionalArgument)};

template <const char* kName>
constexpr Command library_command(const char* name, const char* description, const char* impact) {
  return {.name = name,
          .description = description,
          .impact = impact,
          .parameters = kLibraryParameters,
          .run_unparsed =
              [](Thread& thread, std::string_view arguments) {
                return with_refusal(thread, execute(thread, kName, "attach", arguments, ' '));
              },
          .explain = [](Thread& thread) -> Throws<std::string> {
            const auto command = new_command(thread, kName);
            return command ? lines_of(call_method(thread, "getHelp", {*command}))
                           : command.thrown();
          }};
}

// --- Configuring. Each list starts with the arguments of DCmdConfigure.execute, in their order.

constexpr Parameter kCommandParameters[] = {
    {"repositorypath", "The folder for the chunks of recordings"},
    {"dumppath", "The folder for a dump after a crash or an OutOfMemoryError"},
    {"stackdepth", "How many frames a stack trace keeps", Parameter::Type::kNumber},
    {"globalbuffercount", "With globalbuffersize, another way to give memorysize",
     Parameter::Type::kNumber},
    {"globalbuffersize", "A size, such as 512k"},
    {"thread_buffer_size", "The size of each thread's buffer"},
    {"memorysize", "How much may wait in memory"},
    {"maxchunksize", "The size at which a chunk ends"},
    {"preserve-repository", "Keep the chunks when the VM ends", Parameter::Type::kBoolean},
};

constexpr Parameter kOptionParameters[] = {
    {"repository", ""},
    {"dumppath", ""},
    {"stackdepth", "", Parameter::Type::kNumber},
    {"numglobalbuffers", "", Parameter::Type::kNumber},
    {"globalbuffersize", ""},
    {"threadbuffersize", ""},
    {"memorysize", ""},
    {"maxchunksize", ""},
    {"preserve-repository", "", Parameter::Type::kBoolean},
    {"retransform", "", Parameter::Type::kBoolean},
    {"old-object-queue-size", "", Parameter::Type::kNumber},
    {"samplethreads", "", Parameter::Type::kBoolean},  // Obsolete.
};

Throws<JavaValue> boxed_argument(Thread& thread, const Arguments& arguments, const char* name,
                                 size_t position) {
  constexpr size_t kStackDepth = 2;
  constexpr size_t kMemorySize = 6;
  constexpr size_t kPreserveRepository = 8;
  // As the JDK documents, these keep their values once there has been a recording.
  const bool is_fixed = is_created() && position >= kStackDepth && position <= kMemorySize;
  if (!arguments.has(name) || is_fixed) return JavaValue{Handle{}};
  const std::string text = arguments.text(name);
  if (position < kStackDepth) {
    const auto string = new_text(thread, with_process_id(text));
    return string ? Throws<JavaValue>{*string} : string.thrown();
  }
  if (position == kPreserveRepository)
    return call_static(thread, "java/lang/Boolean", "valueOf(Z)", {arguments.is_set(name)});
  const auto size = parse_size(text);
  if (!size || *size > (position == kStackDepth ? INT32_MAX : INT64_MAX))
    return thread.raise(Error::kIllegalArgument, "'{}' is no valid value for {}.", text, name);
  return position == kStackDepth
             ? call_static(thread, "java/lang/Integer", "valueOf(I)", {static_cast<int32_t>(*size)})
             : call_static(thread, "java/lang/Long", "valueOf(J)", {static_cast<int64_t>(*size)});
}

Throws<std::string> configure(Thread& thread, const Arguments& arguments,
                              std::span<const Parameter> parameters, bool is_verbose) {
  std::vector<JavaValue> values;
  for (size_t i = 0; i < std::size(kCommandParameters); ++i) {
    const auto value = boxed_argument(thread, arguments, parameters[i].name, i);
    if (!value) return value.thrown();
    values.push_back(*value);
  }
  const auto command = new_command(thread, "Configure");
  if (!command) return command.thrown();
  return lines_of(call_method(thread, "execute",
                              {*command, is_verbose, values[0], values[1], values[2], values[3],
                               values[4], values[5], values[6], values[7], values[8]}));
}

constexpr char kCheck[] = "Check";
constexpr char kDump[] = "Dump";
constexpr char kStart[] = "Start";
constexpr char kStop[] = "Stop";
constexpr char kView[] = "View";

constexpr Command kCommands[] = {
    library_command<kCheck>("JFR.check", "List the flight recordings.", "Low"),
    {"JFR.configure", "Show or change the settings of Flight Recorder.", "Low",
     [](Thread& thread, const Arguments& arguments) {
       return with_refusal(thread, configure(thread, arguments, kCommandParameters, true));
     },
     kCommandParameters},
    library_command<kDump>("JFR.dump", "Copy a flight recording to a file.", "Low"),
    library_command<kStart>("JFR.start", "Start a flight recording.",
                            "Medium: it depends on the recording's settings"),
    library_command<kStop>("JFR.stop", "Stop a flight recording.", "Low"),
    library_command<kView>("JFR.view", "Show recorded events as a table.", "Medium"),
};

// --- The options

// What follows the name, and its colon or equals sign, in each use of the option.
std::vector<std::string_view> uses_of(std::string_view name) {
  std::vector<std::string_view> uses;
  for (std::string_view argument : options().vm_arguments) {
    if (consume(argument, name) &&
        (argument.empty() || consume(argument, ":") || consume(argument, "=")))
      uses.push_back(argument);
  }
  return uses;
}

Throws<void> apply_recorder_options(Thread& thread, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  const std::vector<std::string> words{parts.begin(), parts.end()};
  const auto arguments = Arguments::parse(thread, kOptionParameters, words);
  if (!arguments) return arguments.thrown();
  const auto size = [&](const char* name) { return parse_size(arguments->text(name)).value_or(0); };
  if (arguments->has("memorysize") && size("memorysize") < kMiB)
    return thread.raise(Error::kIllegalArgument, "memorysize must be at least 1m.");
  if (arguments->has("memorysize") && arguments->has("globalbuffersize") &&
      arguments->has("numglobalbuffers") &&
      size("memorysize") != size("globalbuffersize") * size("numglobalbuffers"))
    return thread.raise(
        Error::kIllegalArgument,
        "memorysize is not globalbuffersize times numglobalbuffers. Leave one out.");
  if (arguments->has("old-object-queue-size"))
    settings.old_object_count =
        std::clamp<int64_t>(arguments->number("old-object-queue-size"), 0, 1 << 16);
  if (!configure(thread, *arguments, kOptionParameters, false) ||
      !library_class(thread, "jdk/jfr/internal/JVM"))
    return thread.thrown();
  if (arguments->has("retransform")) settings.retransforms = arguments->is_set("retransform");
  if (!settings.retransforms) wake();
  return {};
}

Throws<void> start_recording(Thread& thread, std::string_view arguments) {
  if (arguments == "help") {
    const auto command = new_command(thread, kStart);
    const auto help =
        command ? lines_of(call_method(thread, "getStartupHelp", {*command})) : command.thrown();
    if (!help) return help.thrown();
    write_text(vm_output(), *help);
    std::_Exit(0);
  }
  const auto output = execute(thread, kStart, "internal", arguments, ',');
  if (!output) return output.thrown();
  log_startup(*output);
  return {};
}

Status failure_of(Thread& thread, std::string_view option) {
  const auto refusal = take_refusal(thread);
  return Status::error(
      "{}: {}", option,
      refusal ? *refusal : runtime::describe_exception(thread.take_exception().peek()));
}

}  // namespace

std::span<const Command> recorder_commands() { return kCommands; }

Status start_from_options(Thread& thread) {
  constexpr std::string_view kConfigure = "-XX:FlightRecorderOptions";
  constexpr std::string_view kRecord = "-XX:StartFlightRecording";
  const HandleScope scope{thread};
  for (const std::string_view use : uses_of(kConfigure)) {
    if (!apply_recorder_options(thread, use)) return failure_of(thread, kConfigure);
  }
  for (const std::string_view use : uses_of(kRecord)) {
    if (!start_recording(thread, use)) return failure_of(thread, kRecord);
  }
  return {};
}

}  // namespace bromo::jfr
