#include "api/jfr/module/event_writer.h"

#include <map>
#include <memory>

#include "api/jfr/module/event_classes.h"
#include "api/jfr/store/chunks.h"
#include "api/jfr/store/event.h"
#include "api/jfr/store/library.h"
#include "base/digest.h"
#include "heap/allocation.h"
#include "heap/cycles/pause.h"
#include "heap/roots/root_table.h"
#include "layout/frames/frame_walker.h"
#include "linker/loaders/member_ids.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

struct WriterOffsets {
  uint32_t thread_id, start, current, limit, is_valid, pins, is_excluded;
};
constinit WriterOffsets offsets{};

struct OwnWriter {
  Ref* object;  // A root.
  FlightBuffer* buffer;
  // What the object was last prepared for.
  int64_t java_id;
  uint64_t epoch;
  uint64_t exclusions;
  linker::MemberId last_commit;  // Known to be a generated commit method.
};
constinit thread_local OwnWriter own{};

uint32_t usual_capacity() { return load_relaxed(settings.thread_buffer_bytes); }

void change_buffer(Ref writer, uint32_t used_bytes, uint32_t capacity) {
  own.buffer = replace_thread_buffer(StoreLock{}, own.buffer, used_bytes, capacity);
  const Address start = address_of(own.buffer->bytes());
  writer.field<Address>(offsets.start) = start;
  writer.field<Address>(offsets.current) = start + used_bytes;
  writer.field<Address>(offsets.limit) = start + capacity;
}

struct StackFilter {
  bool matches(const Method& method) const {
    for (size_t i = 0; i < classes.size(); ++i) {
      if (classes[i] == method.holder->name->text() &&
          (methods[i].empty() || methods[i] == method.name->text()))
        return true;
    }
    return false;
  }

  std::vector<std::string> classes;
  std::vector<std::string> methods;
};

struct StackFilters {
  std::map<int64_t, std::shared_ptr<const StackFilter>> by_id;
  int64_t next_id = 0;
};
constinit Mutex filters_mutex;

StackFilters& filters() {
  static auto* const instance = new StackFilters;
  return *instance;
}

std::shared_ptr<const StackFilter> find_filter(int64_t id) {
  if (id < 0) return nullptr;
  const MutexLock lock{filters_mutex};
  const auto found = filters().by_id.find(id);
  return found == filters().by_id.end() ? nullptr : found->second;
}

Key intern_own_stack(const Thread& thread, int32_t skipped_frames, int64_t filter_id) {
  const auto filter = find_filter(filter_id);
  const auto is_filtered = [&](const Method& method) { return filter->matches(method); };
  sampler::Stack stack;
  stack.take(thread, nullptr, stack_style(),
             {skipped_frames, filter == nullptr ? std::nullopt : sampler::MethodTest{is_filtered}});
  return key_of(StoreLock{}, trace_of(stack));
}

struct RecentTrace {
  uint64_t fingerprint;
  Key key;
};
constinit RecentTrace recent_traces[256]{};  // The store's lock guards them.

// The library exports EventWriter to every module that has events. A writer stores to raw addresses
// in its thread's buffer, so one that a program kept, or gave to another thread, could end the VM.
bool is_asked_by_commit(const Thread& thread) {
  ActivationWalker activations{thread};
  // JVM.getEventWriter, and EventWriter.getEventWriter.
  for (int skipped = 0; skipped < 2 && !activations.done(); ++skipped) activations.next();
  if (activations.done()) return false;
  const linker::MemberId caller = linker::id_of(activations.method());
  if (caller != own.last_commit && !is_generated_commit(activations.method())) return false;
  own.last_commit = caller;
  return true;
}

Ref prepared_writer(Thread& thread) {
  const Ref writer = Handle{own.object}.peek();
  const int64_t java_id = runtime::thread_id_of(thread.current_thread);
  const uint64_t exclusions = exclusions_version();
  if (own.java_id != java_id || own.epoch != current_epoch() || own.exclusions != exclusions) {
    const bool is_left_out = is_excluded(java_id);
    writer.field<int64_t>(offsets.thread_id) = java_id;
    writer.field<bool>(offsets.pins) = thread.current_thread != thread.carrier_thread;
    writer.field<bool>(offsets.is_excluded) = is_left_out;
    const StoreLock lock;
    if (!is_left_out) key_of(lock, JavaThread{thread.current_thread});
    own = {own.object, own.buffer, java_id, current_epoch(), exclusions};
  }
  // A large event's buffer is not kept for the thread's life.
  if (own.buffer->capacity > usual_capacity() && end_of_events(*own.buffer) != 0 &&
      writer.field<Address>(offsets.current) == writer.field<Address>(offsets.start))
    change_buffer(writer, 0, usual_capacity());
  return writer;
}

}  // namespace

Throws<Handle> current_event_writer(Thread& thread) {
  if (!is_asked_by_commit(thread)) {
    return thread.raise(Error::kIllegalAccess,
                        "Only an event's own commit method may use an EventWriter");
  }
  return own.object == nullptr ? Handle{} : thread.handle(prepared_writer(thread));
}

Throws<Handle> new_event_writer(Thread& thread) {
  const auto type = library_class(thread, "jdk/jfr/internal/event/EventWriter");
  if (!type) return type.thrown();
  [[maybe_unused]] static const bool is_prepared = [&] {
    const auto at = [&](const char* name) { return field_named(**type, name).offset; };
    offsets = {at("threadID"), at("startPosition"),    at("currentPosition"), at("maxPosition"),
               at("valid"),    at("pinVirtualThread"), at("excluded")};
    return true;
  }();
  const auto writer = heap::allocate_instance(thread, **type);
  if (!writer) return writer;
  release_event_writer();
  own.object = heap::vm_roots.add(writer->peek());
  writer->peek().field<bool>(offsets.is_valid) = true;
  change_buffer(writer->peek(), 0, usual_capacity());
  return thread.handle(prepared_writer(thread));
}

void release_event_writer() {
  if (own.object == nullptr) return;
  replace_thread_buffer(StoreLock{}, own.buffer, 0, 0);
  heap::vm_roots.remove(own.object);
  own = {};
}

// A thread that makes events faster than the recorder's thread can write them does that work too.
void grow_event(Thread& thread, Handle writer, int32_t used_bytes, int32_t wanted_bytes) {
  constexpr int64_t kLargestEventBytes = 1 << 28;
  const int64_t needed = int64_t{used_bytes} + wanted_bytes;
  if (wanted_bytes < 0 || needed > kLargestEventBytes) {
    writer.peek().field<bool>(offsets.is_valid) = false;
    return count_lost_bytes(used_bytes + static_cast<uint32_t>(wanted_bytes));
  }
  change_buffer(writer.peek(), used_bytes,
                std::max<uint32_t>(usual_capacity(), needed + needed / 2));
  const size_t limit = load_relaxed(settings.memory_bytes);
  if (waiting_bytes() > limit + limit / 2) make_room(thread);
}

Address commit_event(Address end) {
  const Address start = address_of(own.buffer->bytes());
  return commit_event(*own.buffer, end - start) ? end : start + end_of_events(*own.buffer);
}

int64_t add_stack_filter(std::vector<std::string> classes, std::vector<std::string> methods) {
  methods.resize(classes.size());
  const MutexLock lock{filters_mutex};
  filters().by_id[filters().next_id] =
      std::make_shared<StackFilter>(StackFilter{std::move(classes), std::move(methods)});
  return filters().next_id++;
}

void remove_stack_filter(int64_t id) {
  const MutexLock lock{filters_mutex};
  filters().by_id.erase(id);
}

// A thread that commits many events does so from a few stacks.
uint64_t stack_trace_key(Thread& thread, int32_t skipped_frames, int64_t filter_id) {
  const uint32_t frame_count = stack_style().max_frames + std::max(skipped_frames, 0) + 1;
  const auto stack =
      filter_id < 0 ? sampler::fingerprint_own_stack(thread, frame_count) : std::nullopt;
  if (!stack) return raw(intern_own_stack(thread, skipped_frames, filter_id));
  const uint64_t fingerprint =
      digest_numbers(*stack, skipped_frames, heap::pause_count(), current_epoch());
  RecentTrace& recent = recent_traces[fingerprint % std::size(recent_traces)];
  if (const StoreLock lock; recent.fingerprint == fingerprint) return raw(recent.key);
  const Key key = intern_own_stack(thread, skipped_frames, filter_id);
  const StoreLock lock;
  recent = {fingerprint, key};
  return raw(key);
}

}  // namespace bromo::jfr
