#include "api/jvmti/debugging/frame_edits.h"

#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/inspection/stacks.h"
#include "code/installer.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using runtime::FrameValues;

// Returns the height of the frame's outermost activation.
int32_t frame_height(const ThreadRecord& stack, const Frame& frame) {
  int32_t height = 0;
  for (ActivationWalker each{stack}; !each.done(); each.next())
    height = each.frame().fp == frame.fp ? 1 : height + 1;
  return height;
}

FrameEdit* find_edit(const LockedState& state, const Code* code, int32_t height) {
  if (!state) return nullptr;
  const auto found = std::ranges::find_if(state->edits, [&](const FrameEdit& each) {
    return each.code == code && each.height == height;
  });
  return found == state->edits.end() ? nullptr : &*found;
}

void apply(Thread& self, const FrameEdit& edit, FrameValues& values) {
  std::vector<Handle> objects;
  for (const HeldValue& object : edit.objects) objects.push_back(self.handle(object.object()));
  values.adopt_objects(std::move(objects));
  for (const auto& [index, value] : edit.values) values.replace(index, value.get(self));
}

}  // namespace

jvmtiError begin_edit(Thread& self, Handle java_thread, jint depth) {
  std::optional<FrameValues> values;
  FrameEdit edit{};
  {
    const WorldStop stop{self, "edit a frame"};
    const jvmtiError error =
        with_activation(self, java_thread, depth,
                        [&](const ThreadRecord& stack, const ActivationWalker& activation) {
                          const Frame& frame = activation.frame();
                          if (frame.kind != FrameKind::kOptimized)
                            return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
                          edit = {frame.code, frame_height(stack, frame)};
                          code::invalidate(*frame.code);
                          values.emplace(frame).copy_fields(self);
                          return JVMTI_ERROR_NONE;
                        });
    if (error != JVMTI_ERROR_NONE) return error;
  }
  if (!values->materialize(self)) return JVMTI_ERROR_OUT_OF_MEMORY;
  for (const Handle object : values->objects()) edit.objects.emplace_back(object.peek());
  const LockedState state{java_thread.peek(), LockedState::kCreate};
  if (!state) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (find_edit(state, edit.code, edit.height) == nullptr) state->edits.push_back(std::move(edit));
  return JVMTI_ERROR_NONE;
}

bool apply_edit(Thread& self, Handle java_thread, const ThreadRecord& stack, FrameValues& values) {
  const LockedState state{java_thread.peek()};
  const FrameEdit* edit =
      find_edit(state, values.frame().code, frame_height(stack, values.frame()));
  if (edit != nullptr) apply(self, *edit, values);
  return edit != nullptr;
}

bool add_to_edit(Ref java_thread, const ThreadRecord& stack, const Frame& frame, size_t index,
                 JavaValue value) {
  const LockedState state{java_thread};
  FrameEdit* edit = find_edit(state, frame.code, frame_height(stack, frame));
  if (edit != nullptr) edit->values.emplace_back(index, HeldValue{value});
  return edit != nullptr;
}

void on_rebuilding_frame(Thread& thread, FrameValues& values) {
  if (!has_per_thread_requests()) return;
  const LockedState state{thread.current_thread};
  if (!state || state->edits.empty()) return;
  const int32_t height = frame_height(thread, values.frame());
  if (const FrameEdit* edit = find_edit(state, values.frame().code, height))
    apply(thread, *edit, values);
  // Exceptions may have removed newer frames without rebuilding them.
  std::erase_if(state->edits, [&](const FrameEdit& each) { return each.height >= height; });
}

}  // namespace bromo::jvmti
