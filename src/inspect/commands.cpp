// A process is let go as soon as what is needed has been copied, and always before anything is
// printed: a pager must not keep it waiting.
#include "inspect/commands.h"

#include <charconv>
#include <cstring>

#include "base/text.h"
#include "heapwalk/hprof.h"
#include "heapwalk/marking.h"
#include "heapwalk/values.h"
#include "inspect/foreign_vm.h"
#include "inspect/locals.h"
#include "inspect/native_stacks.h"
#include "inspect/output.h"
#include "inspect/result_file.h"

namespace bromo::inspect {
namespace {

using heapwalk::ObjectSet;

constexpr RetainedLimits kReportLimits{.min_share = 0.0005, .depth = 24};

std::unique_ptr<Target> open_target(const std::string& name) {
  const auto id = parse_process_id(name);
  return id ? open_process(*id) : open_core(name);
}

class Inspection {
 public:
  explicit Inspection(const Request& request)
      : target{open_target(request.target)}, request_{request} {}

  ObjectSet find_objects() {
    if (request_.all) snapshot.heap.old_starts();
    ObjectSet objects = find_reachable();
    if (request_.all) snapshot.heap.add_garbage(objects);
    return objects;
  }

  ObjectSet find_reachable() {
    snapshot.read_heap();
    if (!request_.native) target->release();
    return heapwalk::find_reachable(snapshot);
  }

  // Fails unless an object starts there.
  Ref object_at(std::string_view text) {
    consume(text, "@");
    Address address = 0;
    if (!consume(text, "0x") ||
        std::from_chars(text.begin(), text.end(), address, 16).ptr != text.end()) {
      fail("{} is not an address, such as 0x80001230", request_.subject);
    }
    const bool is_in_heap =
        address - window_base < heap_limit(object_alignment()) && address % object_alignment() == 0;
    const Ref object = is_in_heap ? snapshot.heap.resolve_guess(Ref::at(address)) : Ref{};
    if (object.is_null()) {
      fail("no object starts at {:#x}{}", address,
           target->is_running() ? "; in a running process, objects move" : "");
    }
    return object;
  }

  void add_unmounted_threads(const ObjectSet& objects) {
    for (heapwalk::ThreadView& thread : read_unmounted_threads(vm, snapshot.heap, objects)) {
      snapshot.threads.push_back(std::move(thread));
    }
  }

  heapwalk::Caveats caveats() const {
    heapwalk::Caveats all = target->caveats;
    all.insert(all.end(), snapshot.caveats.begin(), snapshot.caveats.end());
    return all;
  }

  void print_caveats() const {
    for (const std::string& caveat : caveats()) warn(caveat);
  }

  template <typename Result>
  void print_result(const Result& result) {
    target->release();
    clear_progress();
    write_text(stdout, request_.json ? encode_json(result, caveats()) : to_text(result));
    if (std::ferror(stdout) != 0) fail("cannot write the result: {}", std::strerror(errno));
    if (!request_.json) print_caveats();
  }

  std::unique_ptr<Target> target;
  ForeignVm vm{*target};
  heapwalk::Snapshot snapshot{vm};

 private:
  const Request& request_;
};

void add_locals(heapwalk::Snapshot& snapshot, const heapwalk::StackEntry& entry,
                heapwalk::DumpedFrame& frame) {
  for (const Local& local : read_locals(snapshot, entry))
    frame.locals.push_back({local.name, local.value});
}

// Such as the collector's workers.
void add_threads_outside_vm(Inspection& inspection) {
  std::vector<heapwalk::ThreadView>& threads = inspection.snapshot.threads;
  for (const heapwalk::ThreadRegisters& each : inspection.vm.registers()) {
    const bool is_known = std::ranges::any_of(threads, [&](const heapwalk::ThreadView& thread) {
      return thread.registers == &each || thread.os_id == each.os_id;
    });
    if (!is_known && each.os_id != 0)
      threads.push_back({.name = "native thread", .os_id = each.os_id, .registers = &each});
  }
}

// With or without the package, and an array in either notation.
bool has_name(const Class& type, std::string_view name) {
  return type.external_name() == name ||
         ("." + heapwalk::type_name(type)).ends_with(format(".{}", name));
}

Paths paths_to_class(Inspection& inspection, const Request& request) {
  heapwalk::ClassTable& classes = inspection.snapshot.heap.classes;
  std::vector<bool> is_chosen(classes.id_limit());
  classes.for_each_loaded(
      [&](const Class& type) { is_chosen[raw(type.id())] = has_name(type, request.subject); });
  if (std::ranges::count(is_chosen, true) == 0)
    fail("no class called {} is loaded", request.subject);

  const ObjectSet reachable = inspection.find_reachable();
  const ObjectGraph graph{inspection.snapshot, reachable};
  Paths result{};
  const auto count_if_chosen = [&](Ref object) {
    const bool is_instance = is_chosen[raw(object.header().class_id())];
    result.objects += is_instance ? 1 : 0;
    return is_instance;
  };
  result.paths = ShortestPaths{graph}.to_objects(count_if_chosen, request.paths);
  return result;
}

Paths path_to_object(Inspection& inspection, const Request& request) {
  const Ref object = inspection.object_at(request.subject);
  const ObjectSet reachable = inspection.find_reachable();
  if (!reachable.contains(object)) return {};
  const ObjectGraph graph{inspection.snapshot, reachable};
  return {1, {{1, ShortestPaths{graph}.to(graph.vertex_of(object))}}};
}

}  // namespace

void show_threads(const Request& request) {
  Inspection inspection{request};
  if (request.virtual_threads) inspection.add_unmounted_threads(inspection.find_reachable());
  std::optional<NativeStacks> native;
  if (request.native) {
    native.emplace(*inspection.target);
    add_threads_outside_vm(inspection);
  }
  const auto extend = [&](const heapwalk::ThreadView& view, heapwalk::DumpedThread& thread) {
    if (view.registers == nullptr) return;
    const bool has_crashed = view.registers == inspection.vm.crash();
    if (has_crashed)
      thread.notes.push_back(format("it crashed at {:#x}", view.registers->stack.pc));
    if (native)
      thread.native_frames = native->frames_of(has_crashed ? view.os_id : view.registers->os_id);
  };
  inspection.print_result(
      dump_threads(inspection.snapshot, {.vm_threads = request.native,
                                         .extend_frame = request.locals ? add_locals : nullptr,
                                         .extend_thread = extend}));
}

void show_histogram(const Request& request) {
  Inspection inspection{request};
  inspection.print_result(count_by_class(inspection.snapshot.heap, inspection.find_objects()));
}

void show_retained(const Request& request) {
  Inspection inspection{request};
  const ObjectSet reachable = inspection.find_reachable();
  const ObjectGraph graph{inspection.snapshot, reachable};
  inspection.print_result(find_retained(graph, {request.min_percent / 100, request.depth}));
}

void show_paths(const Request& request) {
  Inspection inspection{request};
  const bool is_address = request.subject.starts_with("0x") || request.subject.starts_with('@');
  inspection.print_result((is_address ? path_to_object : paths_to_class)(inspection, request));
}

void show_object(const Request& request) {
  Inspection inspection{request};
  inspection.print_result(
      read_object(inspection.snapshot, inspection.object_at(request.subject), request.elements));
}

void show_regions(const Request& request) {
  Inspection inspection{request};
  inspection.print_result(map_regions(inspection.snapshot, inspection.find_objects(),
                                      inspection.target->resident_bytes.value_or(0)));
}

void show_code(const Request& request) {
  Inspection inspection{request};
  inspection.target->release();
  const Methods result{read_methods(inspection.snapshot, request.subject)};
  if (result.methods.empty()) fail("no loaded class has a method {}", request.subject);
  inspection.print_result(result);
}

void write_dump(const Request& request) {
  constexpr int kFastestGzip = 1;
  ResultFile file{request};
  Inspection inspection{request};
  write_hprof(inspection.snapshot, inspection.find_objects(), file,
              request.file.ends_with(".gz") ? kFastestGzip : 0);
  file.finish();
  inspection.print_caveats();
}

void write_report(const Request& request) {
  ResultFile file{request};
  Inspection inspection{request};
  heapwalk::Snapshot& snapshot = inspection.snapshot;
  const ObjectSet reachable = inspection.find_reachable();
  const ObjectGraph graph{snapshot, reachable};
  inspection.add_unmounted_threads(reachable);

  Report report{
      .target = inspection.target->name,
      .retained = find_retained(graph, kReportLimits),
      .histogram = count_by_class(snapshot.heap, reachable),
      .regions = map_regions(snapshot, reachable, inspection.target->resident_bytes.value_or(0)),
      .threads = dump_threads(snapshot, {})};
  report.suspects = find_suspects(graph, report.retained);
  file.write(to_page(report, inspection.caveats()));
  file.finish();
  inspection.print_caveats();
}

}  // namespace bromo::inspect
