// How a thread's stack of handles grows: see layout/frames/handle_segment.h.
#include <algorithm>

#include "threads/thread.h"

namespace bromo {
namespace {

// A native method's wrapper pushes a handle for each parameter, its receiver and its lock, and
// makes no check. So the stack leaves a segment while this many slots are still free.
constexpr uint32_t kSlackSlots = 255 + 2;
constexpr uint32_t kFirstCapacity = 508;
constexpr uint32_t kLargestCapacity = 1 << 28;

HandleSegment* new_segment(uint32_t capacity) {
  void* memory = operator new(sizeof(HandleSegment) + capacity * sizeof(Ref));
  return new (memory) HandleSegment{.capacity = capacity};
}

}  // namespace

void Thread::create_handle_stack() {
  first_handles = new_segment(kFirstCapacity);
  handle_top = first_handles->slots();
}

void Thread::destroy_handle_stack() {
  while (first_handles != nullptr)
    operator delete(std::exchange(first_handles, first_handles->next));
}

void Thread::find_room_for_handles() {
  HandleSegment* segment = first_handles;
  while (!segment->holds_top(handle_top)) segment = segment->next;
  const auto used = static_cast<uint32_t>(handle_top - segment->slots());
  if (used >= segment->capacity - kSlackSlots) {
    if (segment->next == nullptr) {
      segment->next = new_segment(std::min(2 * segment->capacity, kLargestCapacity));
    }
    segment->used = used;
    segment = segment->next;
    store_release(handle_top, segment->slots());  // The inspector may look at any moment.
  }
  handle_room_start_ = address_of(segment->slots());
  handle_room_bytes_ = (segment->capacity - kSlackSlots) * sizeof(Ref);
}

size_t Thread::handle_depth() const {
  size_t depth = 0;
  const HandleSegment* segment = first_handles;
  for (; !segment->holds_top(handle_top); segment = segment->next) depth += segment->capacity;
  return depth + (handle_top - segment->slots());
}

bool Thread::has_handle(const Ref* slot) const {
  bool is_found = false;
  for_each_handle_run(first_handles, handle_top, [&](std::span<Ref> run) {
    is_found |= address_of(slot) - address_of(run.data()) < run.size_bytes();
  });
  return is_found;
}

}  // namespace bromo
