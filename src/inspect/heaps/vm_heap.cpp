#include "inspect/heaps/vm_heap.h"

#include "heapwalk/marking.h"
#include "heapwalk/objects/values.h"
#include "inspect/heaps/dumped_heap.h"
#include "inspect/io/terminal.h"
#include "inspect/targets/native_stacks.h"
#include "inspect/vm/locals.h"
#include "inspect/vm/object_header.h"

namespace bromo::inspect {
namespace {

void add_locals(heapwalk::Snapshot& snapshot, const heapwalk::StackEntry& entry,
                heapwalk::DumpedFrame& frame) {
  for (const Local& local : read_locals(snapshot, entry))
    frame.locals.push_back({local.name, local.value});
}

}  // namespace

VmHeap open_vm(const std::string& target) {
  if (is_heap_dump(target))
    fail("{} is a heap dump; this command needs a process or a core file", target);
  return VmHeap{target};
}

VmHeap::VmHeap(const std::string& target) : target_{open_target(target)} {}

heapwalk::Caveats VmHeap::caveats() const {
  heapwalk::Caveats all = target_->caveats;
  all.insert(all.end(), snapshot_.caveats.begin(), snapshot_.caveats.end());
  return all;
}

const heapwalk::ObjectSet& VmHeap::objects(Garbage garbage) {
  if (objects_) return *objects_;
  if (garbage == Garbage::kIncluded) snapshot_.heap.old_starts();
  snapshot_.read_heap();
  if (!stays_held_) release();
  objects_.emplace(heapwalk::find_reachable(snapshot_));
  if (garbage == Garbage::kIncluded) snapshot_.heap.add_garbage(*objects_);
  return *objects_;
}

Address VmHeap::find_object(Address address) {
  const bool is_in_heap =
      address - window_base < heap_limit(reference_scale()) && address % object_alignment() == 0;
  const Ref object = is_in_heap ? snapshot_.heap.resolve_guess(Ref::at(address)) : Ref{};
  if (object.is_null()) {
    fail("no object starts at {:#x}{}", address,
         target_->is_running() ? "; in a running process, objects move" : "");
  }
  return object.address();
}

ObjectDetails VmHeap::read_object(Address object, size_t max_elements) {
  ObjectDetails details = inspect::read_object(reader_, object, max_elements);
  add_layout(snapshot_, details);
  return details;
}

std::vector<std::string> VmHeap::class_names() {
  std::vector<std::string> names;
  snapshot_.heap.classes.for_each_loaded(
      [&](const Class& type) { names.push_back(heapwalk::type_name(type)); });
  return names;
}

heapwalk::Histogram VmHeap::histogram(Garbage garbage) {
  return count_by_class(snapshot_.heap, objects(garbage));
}

const ObjectGraph& VmHeap::graph() {
  if (!graph_) graph_.emplace(snapshot_, reader_, objects(Garbage::kLeftOut));
  return *graph_;
}

std::optional<RegionMap> VmHeap::regions() {
  return map_regions(snapshot_, objects(Garbage::kLeftOut), target_->resident_bytes.value_or(0));
}

// Such as the collector's workers.
void VmHeap::add_threads_outside_vm() {
  std::vector<heapwalk::ThreadView>& threads = snapshot_.threads;
  for (const heapwalk::ThreadRegisters& each : vm_.registers()) {
    const bool is_known = std::ranges::any_of(threads, [&](const heapwalk::ThreadView& thread) {
      return thread.registers == &each || thread.os_id == each.os_id;
    });
    if (!is_known && each.os_id != 0)
      threads.push_back({.name = "native thread", .os_id = each.os_id, .registers = &each});
  }
}

heapwalk::ThreadDump VmHeap::threads(ThreadOptions options) {
  stays_held_ = options.native;
  if (options.unmounted) {
    for (heapwalk::ThreadView& thread :
         read_unmounted_threads(vm_, snapshot_.heap, objects(Garbage::kLeftOut)))
      snapshot_.threads.push_back(std::move(thread));
  }
  std::optional<NativeStacks> native;
  if (options.native) {
    native.emplace(*target_);
    add_threads_outside_vm();
  }
  const auto extend = [&](const heapwalk::ThreadView& view, heapwalk::DumpedThread& thread) {
    if (view.registers == nullptr) return;
    const bool has_crashed = view.registers == vm_.crash();
    if (has_crashed)
      thread.notes.push_back(format("it crashed at {:#x}", view.registers->stack.pc));
    if (native)
      thread.native_frames = native->frames_of(has_crashed ? view.os_id : view.registers->os_id);
  };
  return dump_threads(snapshot_, {.vm_threads = options.native,
                                  .extend_frame = options.locals ? add_locals : nullptr,
                                  .extend_thread = extend});
}

}  // namespace bromo::inspect
