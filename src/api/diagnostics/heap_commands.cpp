#include "api/diagnostics/inspection.h"
#include "api/diagnostics/tables.h"
#include "api/metrics/gc_log.h"
#include "base/text.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"

namespace bromo::diagnostics {
namespace {

using linker::BootClass;

constinit BootClass system_class{"java/lang/System"};
linker::BootMethod finalize_all{system_class, "runFinalization", "()V"};

constinit BootClass histogram_class{"java/lang/ref/FinalizerHistogram"};
linker::BootMethod count_finalizable{histogram_class, "getFinalizerHistogram",
                                     "()[Ljava/lang/ref/FinalizerHistogram$Entry;"};
constinit BootClass entry_class{"java/lang/ref/FinalizerHistogram$Entry"};
linker::BootField entry_count{entry_class, "instanceCount"};
linker::BootField entry_name{entry_class, "className"};

Objects objects_for(const Arguments& arguments) {
  return arguments.is_set("-all") ? Objects::kAll : Objects::kReachable;
}

Throws<std::string> collect(Thread& thread, const Arguments& /*arguments*/) {
  heap::collect(thread, heap::Cause::kExplicit);
  return std::string{};
}

Throws<std::string> run_finalization(Thread& thread, const Arguments& /*arguments*/) {
  if (!finalize_all.call(thread)) return thread.thrown();
  return std::string{};
}

Throws<std::string> finalizer_info(Thread& thread, const Arguments& /*arguments*/) {
  const auto entries = count_finalizable.call(thread);
  if (!entries) return entries.thrown();
  const Ref array = entries->as_handle().peek();
  if (array.array_length() == 0)
    return std::string{"No instances waiting for finalization found\n"};
  std::string text = "Unreachable instances waiting for finalization\n#instances  class name\n";
  for (int32_t i = 0; i < array.array_length(); ++i) {
    const Ref entry = heap::load_element(thread, array, i).peek();
    text += format("{:10}  {}\n", entry_count.at<int32_t>(entry),
                   linker::string_to_utf8(entry_name.get(entry)));
  }
  return text;
}

Throws<std::string> heap_info(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return metrics::describe_heap();
}

Throws<std::string> class_histogram(Thread& thread, const Arguments& arguments) {
  return print_histogram(thread, objects_for(arguments));
}

Throws<std::string> heap_dump(Thread& thread, const Arguments& arguments) {
  const int64_t level = arguments.number("-gz");
  if (arguments.has("-gz") && (level < 1 || level > 9)) {
    return thread.raise(Error::kIllegalArgument, "Compression level out of range (1-9): {}", level);
  }
  const DumpRequest request{
      with_process_id(arguments.text("filename")), objects_for(arguments), static_cast<int>(level),
      arguments.is_set("-overwrite") ? IfExists::kReplace : IfExists::kRefuse};
  const DumpResult result = dump_heap(thread, request);
  if (!result.succeeded) return thread.raise(Error::kIo, "{}", result.message);
  return format("Dumping heap to {} ...\n{}\n", request.path, result.message);
}

constexpr Parameter kAll = switch_parameter("-all", "Include unreachable objects");
constexpr Parameter kParallel{"-parallel", "Accepted; one thread does the work",
                              Parameter::Type::kNumber};
constexpr Parameter kHistogramParameters[] = {kAll, kParallel};
constexpr Parameter kDumpParameters[] = {
    kAll,
    kParallel,
    {"-gz", "Compress with gzip, from 1 (fastest) to 9", Parameter::Type::kNumber},
    switch_parameter("-overwrite", "Replace the file if it exists"),
    argument("filename", "The file to write")};

constexpr const char* kWalksHeap = "High: stops the program for a walk of the heap.";

constexpr Command kCommands[] = {
    {"GC.class_histogram", "Count the objects of each class.", kWalksHeap, class_histogram,
     kHistogramParameters},
    {"GC.finalizer_info", "Count the objects that wait for finalization.", "Medium",
     finalizer_info},
    {"GC.heap_dump", "Write the heap to a file in HPROF format.", kWalksHeap, heap_dump,
     kDumpParameters, Command::Reach::kLocal},
    {"GC.heap_info", "Print the size of the heap and of its parts.", "Low", heap_info},
    {"GC.run", "Collect the whole heap.", "High: depends on the size of the heap.", collect},
    {"GC.run_finalization", "Call System.runFinalization.", "Medium", run_finalization},
};

}  // namespace

std::span<const Command> heap_commands() { return kCommands; }

}  // namespace bromo::diagnostics
