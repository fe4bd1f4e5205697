#include "heapwalk/threads/thread_reader.h"

#include <algorithm>

#include "base/format.h"
#include "heapwalk/objects/vm_object_reader.h"
#include "heapwalk/threads/intact_code.h"
#include "layout/frames/frozen_stack.h"

namespace bromo::heapwalk {
namespace {

// Leaf code may keep values this far below the stack pointer.

// The bytes of another thread's record. Its pointers, its vector's too, are only addresses here.
struct RecordBytes {
  const ThreadRecord* operator->() const { return at_address<ThreadRecord>(address_of(bytes)); }

  alignas(ThreadRecord) char bytes[sizeof(ThreadRecord)];
};

void read_identity(HeapReader& heap, Ref object, ThreadView& view) {
  view.object = object;
  if (object.is_null()) {
    view.name = format("VM thread {}", view.os_id);
    return;
  }
  VmObjectReader reader{heap};
  read_thread_object(reader, object.address(), view);
}

void read_blocker(HeapReader& heap, Ref awaited_object, bool is_waiting, ThreadView& view) {
  using enum JavaThreadStatus;
  if (view.status == kParked || view.status == kTimedParked) {
    view.blocker = VmObjectReader{heap}.ref_field(view.object, "parkBlocker");
    view.awaiting = Awaiting::kPermit;
  } else if (view.status != kRunnable) {
    view.blocker = heap.resolve(awaited_object);
    view.awaiting =
        is_waiting && view.status != kBlocked ? Awaiting::kNotification : Awaiting::kEntry;
  }
  if (view.blocker.is_null()) view.awaiting = Awaiting::kNothing;
}

void walk(Memory& memory, HeapReader& heap, CautiousWalker& walker, ThreadView& view) {
  const auto resolve = [&](Ref reference) { return heap.resolve(reference); };
  const bool has_ended = memory.attempt([&] {
    walker.for_each_activation(resolve, [&](const Activation& each) {
      static_cast<void>(format_entry(each.place));  // If that faults, it does so here.
      view.stack.push_back({each.place, each.tier, each.scope,
                            each.frame != nullptr ? std::optional{*each.frame} : std::nullopt});
      return view.stack.size() < kGiB / sizeof(StackEntry);
    });
  });
  view.is_stack_cut = !has_ended || walker.is_broken();
  view.is_between_safepoints = walker.is_between_safepoints();
}

// `thread` and what it points to are in this process.
void read_monitors(Memory& memory, HeapReader& heap, const ThreadRecord& thread, ThreadView& view) {
  const auto add = [&](HeldMonitor held) {
    held.object = heap.resolve(held.object);
    if (!held.object.is_null()) view.monitors.push_back(held);
  };
  if (!view.is_between_safepoints && !view.is_stack_cut) {
    memory.attempt([&] { for_each_held_monitor(thread, add); });
  }
  for (const LockEntry& entry : std::span{thread.lock_base, thread.lock_top}) {
    const Ref object = heap.resolve(entry.object);
    const bool is_listed = std::ranges::count(view.monitors, object, &HeldMonitor::object) != 0;
    if (!is_listed && object != heap.resolve(thread.awaited_object)) add({object, -1});
  }
}

class PlatformThreadReader {
 public:
  PlatformThreadReader(Memory& memory, HeapReader& heap, const RecordBytes& record, Address address)
      : memory_{memory}, heap_{heap}, record_{record} {
    view_.address = address;
    view_.os_id = record->os_id;
  }

  // Newest first, like the list of threads.
  void append_to(std::vector<ThreadView>& views) {
    read_identity(heap_, heap_.resolve(record_->carrier_thread), view_);
    read_stack();
    read_locks();
    read_other_roots();

    const Ref current = heap_.resolve(record_->current_thread);
    ThreadView* active = &view_;
    if (current != view_.object && !current.is_null()) {
      active = &views.emplace_back(take_mounted(current));
    }
    read_blocker(heap_, record_->awaited_object, record_->is_waiting, *active);
    views.push_back(std::move(view_));
  }

 private:
  // By the stack, because a thread in a container knows itself by another id.
  const ThreadRegisters* find_registers() const {
    for (const ThreadRegisters& each : memory_.registers()) {
      if (each.stack.sp >= record_->stack_bottom && each.stack.sp < record_->stack_top)
        return &each;
    }
    return nullptr;
  }

  void read_stack() {
    const ThreadRegisters* registers = view_.registers = find_registers();
    const Address anchor = record_->anchor;
    if (anchor == 0 && registers == nullptr) {
      view_.is_stack_cut = !memory_.is_at_safepoint() && record_->state == ThreadState::kRunning &&
                           !view_.object.is_null();
      return;
    }
    const Address newest = anchor != 0 ? anchor - sizeof(SavedRegisters) : registers->stack.sp;
    const Address low =
        std::max(align_down(newest, kSlotBytes) - kCRedZoneBytes, record_->stack_bottom);
    const size_t word_count = (record_->stack_top - low) / kSlotBytes;
    const auto words = std::make_shared<std::vector<uint64_t>>();
    view_.is_stack_cut = !memory_.read_array(at_address<uint64_t>(low), word_count, *words);
    if (view_.is_stack_cut) return;
    view_.storage = words;
    view_.stack_bytes = word_count * kSlotBytes;

    const StackWindow window{low, low + view_.stack_bytes, address_of(words->data()) - low};
    CautiousWalker walker{window, anchor, registers != nullptr ? &registers->stack : nullptr};
    walk(memory_, heap_, walker, view_);
    local_.anchor = anchor == 0 ? 0 : anchor + window.shift;
    if (anchor != 0 || (!view_.is_between_safepoints && !view_.is_stack_cut)) return;

    const Address end = view_.is_stack_cut ? window.high : walker.unmapped_end();
    guess_roots(std::span{*words}.first((std::clamp(end, low, window.high) - low) / kSlotBytes));
    guess_roots(registers->general);
  }

  // A slot's upper half is undefined.
  void guess_roots(std::span<const uint64_t> words) {
    for (const uint64_t word : words) {
      add_root(Ref::from_bits(static_cast<uint32_t>(word)), RootKind::kGuess);
    }
  }

  // With the locks of a mounted virtual thread's frozen frames. A thaw may be half done.
  void fill_gap(std::span<LockEntry> locks) {
    const FrozenLocks gap = record_->frozen_locks;
    if (gap.first >= gap.end || gap.end > locks.size()) return;
    const auto resolve = [&](Ref reference) { return heap_.resolve(reference); };
    std::vector<LockEntry> frozen;
    if (const Ref chunk = resolve(gap.chunk); !chunk.is_null())
      memory_.attempt([&] { frozen = ChunkContents::of(chunk, resolve).locks(resolve); });
    frozen.resize(gap.end - gap.first);
    std::ranges::copy(frozen, locks.begin() + gap.first);
  }

  void read_locks() {
    std::vector<LockEntry> locks;
    memory_.read_range(record_->lock_base, record_->lock_top, locks);
    fill_gap(locks);
    memory_.read_range(record_->jni_locks.data(), std::to_address(record_->jni_locks.end()),
                       local_.jni_locks);
    local_.lock_base = locks.data();
    local_.lock_top = locks.data() + locks.size();
    local_.awaited_object = record_->awaited_object;
    read_monitors(memory_, heap_, local_, view_);
    for (const LockEntry& entry : locks) add_root(entry.object, RootKind::kMonitor);
    for (const Ref object : local_.jni_locks) add_root(object, RootKind::kMonitor);
  }

  // A pointer into the other process serves only for its address.
  std::vector<Ref> read_handles() {
    constexpr int kMostSegments = 64;  // Damage may have made the list a ring.
    std::vector<Ref> handles;
    const HandleSegment* place = record_->first_handles;
    for (int count = 0; place != nullptr && count < kMostSegments; ++count) {
      const auto segment = memory_.read_value(place);
      if (!segment) break;
      const size_t to_top =
          (address_of(record_->handle_top) - address_of(place->slots())) / sizeof(Ref);
      const bool holds_top = to_top <= segment->capacity;
      std::vector<Ref> run;
      memory_.read_array(place->slots(), holds_top ? to_top : segment->used, run);
      handles.insert(handles.end(), run.begin(), run.end());
      place = holds_top ? nullptr : segment->next;
    }
    return handles;
  }

  void read_other_roots() {
    add_root(record_->carrier_thread, RootKind::kThread);
    std::vector<Ref> handles = read_handles();
    handles.insert(handles.end(), {record_->pending_exception, record_->scoped_value_cache,
                                   record_->awaited_object});
    for (const Ref object : handles) add_root(object, RootKind::kHandle);
  }

  void add_root(Ref reference, RootKind kind) {
    if (!reference.is_null()) view_.roots_outside_frames.push_back({reference, kind});
  }

  // The frames above its entry, and the monitors, are the virtual thread's.
  ThreadView take_mounted(Ref object) {
    const auto boundary = std::ranges::find_if(view_.stack, [](const StackEntry& entry) {
      return entry.frame && entry.frame->enters_virtual_thread();
    });
    const auto end = boundary == view_.stack.end() ? view_.stack.begin() : boundary;
    ThreadView mounted{.status = view_.status,
                       .stack = {view_.stack.begin(), end},
                       .is_between_safepoints = std::exchange(view_.is_between_safepoints, false),
                       .monitors = std::exchange(view_.monitors, {}),
                       .roots_outside_frames = {{object, RootKind::kThread}},
                       .storage = view_.storage};
    view_.stack.erase(view_.stack.begin(), end);
    read_identity(heap_, object, mounted);
    view_.mounted_id = mounted.id;
    return mounted;
  }

  Memory& memory_;
  HeapReader& heap_;
  const RecordBytes& record_;
  ThreadRecord local_{};  // Points into copies.
  ThreadView view_;
};

// The library's constants say what its states mean.
JavaThreadStatus virtual_status(ObjectReader& reader, Address thread) {
  using enum JavaThreadStatus;
  constexpr std::pair<std::string_view, JavaThreadStatus> kMeanings[] = {
      {"PARKED", kParked},
      {"TIMED_PARKED", kTimedParked},
      {"BLOCKED", kBlocked},
      {"WAIT", kWaiting},
      {"TIMED_WAIT", kTimedWaiting}};
  const uint64_t state = reader.primitive_field(thread, "state");
  const Address mirror = reader.mirror_of_class(thread);
  for (const auto& [name, status] : kMeanings) {
    if (reader.static_field(mirror, name) == state) return status;
  }
  return kRunnable;
}

}  // namespace

void read_thread_object(ObjectReader& reader, Address thread, ThreadView& view) {
  view.name = reader.string_text(reader.object_field(thread, "name"));
  view.id = static_cast<int64_t>(reader.primitive_field(thread, "tid"));
  view.is_virtual = reader.is_instance(thread, "java/lang/BaseVirtualThread");
  if (reader.is_instance(thread, "java/lang/VirtualThread")) {
    if (reader.object_field(thread, "carrierThread") == 0)
      view.status = virtual_status(reader, thread);
    return;
  }
  // In the dump of a JDK before 19, the thread has these fields itself.
  const Address holder =
      reader.field(thread, "holder") ? reader.object_field(thread, "holder") : thread;
  if (holder == 0) return;
  view.status = static_cast<JavaThreadStatus>(reader.primitive_field(holder, "threadStatus"));
  view.priority = static_cast<int32_t>(reader.primitive_field(holder, "priority"));
  view.is_daemon = reader.primitive_field(holder, "daemon") != 0;
}

std::vector<Root> ThreadView::find_roots(Memory& memory, Caveats& caveats) const {
  std::vector<Root> roots = roots_outside_frames;
  bool is_whole = !is_stack_cut;
  for (uint32_t depth = 0; depth < stack.size(); ++depth) {
    const StackEntry& entry = stack[depth];
    const auto add = [&](Ref reference) {
      if (!reference.is_null()) roots.push_back({reference, RootKind::kFrame, 0, depth});
    };
    const bool is_read = memory.attempt([&] {
      const Class& keeper = entry.place.method->keeper();
      if (!is_root_class(keeper)) add(keeper.mirror);
      if (!entry.frame || entry.is_inlined()) return;
      if (!has_intact_code(*entry.frame)) {
        is_whole = false;
        return;
      }
      visit_references(*entry.frame, add);
      if (entry.frame->code == nullptr) return;
      for (const Ref constant : entry.frame->code->constants) add(constant);
    });
    is_whole &= is_read;
  }
  if (!is_whole) {
    caveats.push_back(format(
        "Part of the stack of \"{}\" cannot be read, so what only that holds may be missing.",
        name));
  }
  return roots;
}

std::vector<ThreadView> read_threads(Memory& memory, HeapReader& heap, Caveats& caveats) {
  constexpr size_t kMaxThreads = 1'000'000;  // More would be a cycle.
  std::vector<ThreadView> views;
  std::optional<Address> next =
      memory.read_value(at_address<Address>(address_of(vm_descriptor().first_thread)));
  while (next.value_or(0) != 0 && views.size() < kMaxThreads) {
    const auto record = memory.read_value(at_address<RecordBytes>(*next));
    if (record) PlatformThreadReader{memory, heap, *record, *next}.append_to(views);
    next = record ? std::optional{address_of((*record)->next)} : std::nullopt;
  }
  if (next != 0) caveats.emplace_back("Threads are missing, and so is what only they keep alive.");
  std::ranges::reverse(views);
  return views;
}

std::vector<ThreadView> read_unmounted_threads(Memory& memory, HeapReader& heap,
                                               const ObjectSet& objects) {
  std::vector<ThreadView> views;
  VmObjectReader reader{heap};
  objects.for_each([&](Ref object) {
    if (class_of(object).name->text() != "java/lang/VirtualThread") return;
    const Ref continuation = reader.ref_field(object, "cont", Namesake::kOfSubclass);
    const Ref chunk = reader.ref_field(continuation, "tail");
    if (chunk.is_null() || stamp_of(chunk) == 0 ||
        reader.primitive_field(object.address(), "carrierThread") != 0) {
      return;
    }
    ThreadView& view = views.emplace_back();
    read_identity(heap, object, view);
    view.is_stack_cut |= !memory.attempt([&] {
      const auto resolve = [&](Ref reference) { return heap.resolve(reference); };
      const auto copy = std::make_shared<StackCopy>(ChunkContents::of(chunk, resolve), resolve);
      view.storage = copy;
      const ThreadRecord& thread = copy->thread();
      CautiousWalker walker{{0, ~Address{0}}, thread.anchor, nullptr};
      walk(memory, heap, walker, view);
      read_monitors(memory, heap, thread, view);
      read_blocker(heap, thread.awaited_object, thread.is_waiting, view);
    });
  });
  std::ranges::sort(views, {}, &ThreadView::id);
  return views;
}

}  // namespace bromo::heapwalk
