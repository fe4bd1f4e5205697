#include "threads/spilled_handles.h"

#include <algorithm>

namespace bromo {
namespace {

constexpr size_t kFirstBlockSlots = 32;

void drop_dead_blocks(Thread& thread) {
  std::vector<HandleBlock>& blocks = thread.spilled_handles;
  while (!blocks.empty() && blocks.back().marker >= thread.handle_top) blocks.pop_back();
}

void add_block(Thread& thread, size_t capacity) {
  if (thread.handle_top >= thread.handle_limit) fatal("too many local frames");
  *thread.handle_top = Ref{};
  thread.spilled_handles.push_back({.marker = thread.handle_top++});
  thread.spilled_handles.back().slots.reserve(std::max(kFirstBlockSlots, capacity));
}

}  // namespace

void start_new_handle_block(Thread& thread) {
  drop_dead_blocks(thread);
  add_block(thread, 0);
}

Ref* spill_handle(Thread& thread, Ref object) {
  drop_dead_blocks(thread);
  std::vector<HandleBlock>& blocks = thread.spilled_handles;
  // With handles above its marker, the newest block belongs to an outer frame.
  const bool is_own = !blocks.empty() && blocks.back().marker + 1 == thread.handle_top;
  const size_t capacity = is_own ? blocks.back().slots.capacity() : 0;
  if (!is_own || blocks.back().slots.size() == capacity) add_block(thread, 2 * capacity);
  return &blocks.back().slots.emplace_back(object);
}

bool is_spilled_handle(const Thread& thread, const Ref* slot) {
  const std::vector<HandleBlock>& blocks = thread.spilled_handles;
  return std::any_of(blocks.rbegin(), blocks.rend(), [&](const HandleBlock& block) {
    return address_of(slot) - address_of(block.slots.data()) < block.slots.size() * sizeof(Ref) &&
           block.marker < thread.handle_top;
  });
}

void visit_spilled_handles(Thread& thread, FunctionRef<void(Ref&)> visit) {
  drop_dead_blocks(thread);
  for (HandleBlock& block : thread.spilled_handles) {
    for (Ref& slot : block.slots) visit(slot);
  }
}

}  // namespace bromo
