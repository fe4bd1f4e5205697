#include "optimizer/builder/abstract_frame.h"

#include <algorithm>

#include "classfile/analysis/stack_shuffle.h"

namespace bromo::optimizer {

AbstractFrame::AbstractFrame(Arena& arena, Method& method, FrameState* caller_state)
    : locks{arena},
      arena_{arena},
      method_{method},
      caller_state_{caller_state},
      slots_{arena.make_array<Use>(method.max_locals + method.max_stack)},
      held_locals_{arena, method.max_locals},
      top_{method.max_locals} {}

void AbstractFrame::take_arguments(Arguments arguments) {
  uint32_t number = 0;
  for (Node* argument : arguments) {
    set_local(number, argument);
    number += is_wide(argument->type) ? 2 : 1;
  }
}

void AbstractFrame::adopt(std::span<const Use> slots, uint32_t lock_count) {
  std::ranges::copy(slots, slots_.begin());
  for (uint32_t number = 0; number < method_.max_locals; ++number) held_locals_.add(number);
  top_ = static_cast<uint32_t>(slots.size());
  locks.resize(lock_count);
}

void AbstractFrame::set_local(uint32_t number, Node* value) {
  if (is_wide(value->type)) clear_local(number + 1);
  slots_[number] = value;
  held_locals_.add(number);
}

void AbstractFrame::clear_local(uint32_t number) {
  slots_[number] = nullptr;
  held_locals_.remove(number);
}

void AbstractFrame::push(Node* value) {
  slots_[top_++] = value;
  if (is_wide(value->type)) slots_[top_++] = nullptr;
}

Node* AbstractFrame::pop() { return slots_[--top_] != nullptr ? slots_[top_] : slots_[--top_]; }

Arguments AbstractFrame::pop_arguments(uint32_t slots, Node* appendix) {
  const std::span<Node*> arguments = arena_.make_array<Node*>(slots + 1);
  size_t count = 0;
  top_ -= slots;
  for (Node* value : slots_.subspan(top_, slots)) {
    if (value != nullptr) arguments[count++] = value;
  }
  if (appendix != nullptr) arguments[count++] = appendix;
  return arguments.first(count);
}

void AbstractFrame::shuffle(classfile::Opcode opcode) {
  top_ =
      static_cast<uint32_t>(classfile::shuffle_stack(opcode, slots_.data() + top_) - slots_.data());
}

FrameState* AbstractFrame::new_state(Bci bci, uint32_t stack_depth, Resume resume) const {
  const uint32_t local_count = held_locals_.count();
  const std::span<uint16_t> numbers = arena_.make_array<uint16_t>(local_count);
  auto next = numbers.begin();
  held_locals_.for_each([&](uint32_t number) { *next++ = static_cast<uint16_t>(number); });
  const std::span<Use> values = save(held_locals_, slots_.subspan(method_.max_locals, stack_depth));
  return arena_.make<FrameState>(FrameState{.method = &method_,
                                            .caller = caller_state_,
                                            .bci = bci,
                                            .stack_depth = static_cast<uint16_t>(stack_depth),
                                            .resume = resume,
                                            .local_numbers = numbers.data(),
                                            .slots = values.first(local_count + stack_depth),
                                            .locks = values.last(locks.size())});
}

std::span<Use> AbstractFrame::save(const classfile::SlotSet& live,
                                   std::span<const Use> stack) const {
  const std::span<Use> values = arena_.make_array<Use>(live.count() + stack.size() + locks.size());
  auto next = values.begin();
  live.for_each([&](uint32_t number) { *next++ = slots_[number]; });
  std::ranges::copy(locks, std::ranges::copy(stack, next).out);
  return values;
}

void AbstractFrame::restore(const classfile::SlotSet& live, uint32_t stack_depth,
                            std::span<const Use> saved) {
  set_stack_depth(stack_depth);
  held_locals_.for_each([&](uint32_t number) { slots_[number] = nullptr; });
  std::ranges::copy(live.words(), held_locals_.words().begin());
  auto next = saved.begin();
  for_each_slot([&](Use& slot, uint32_t /*number*/) { slot = *next++; });
  locks.assign(next, saved.end());
}

void AbstractFrame::for_each_slot(FunctionRef<void(Use&, uint32_t)> visit) {
  held_locals_.for_each([&](uint32_t number) { visit(slots_[number], number); });
  for (uint32_t number = method_.max_locals; number < top_; ++number) visit(slots_[number], number);
}

}  // namespace bromo::optimizer
