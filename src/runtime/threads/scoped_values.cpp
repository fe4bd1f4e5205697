#include "runtime/threads/scoped_values.h"

#include "layout/frames/activation_values.h"
#include "linker/tables/library_members.h"

namespace bromo::runtime {
namespace {

linker::BootField bindings_field{library::thread_class, "scopedValueBindings"};

// In each `runWith` method, the bindings are the first argument after the receiver, and are live
// until the operation is over.
constexpr uint32_t kBindingsSlot = 1;

bool runs_with_bindings(const Method& method) {
  if (method.name->text() != "runWith") return false;
  const std::string_view holder = method.holder->name->text();
  return holder == "java/lang/ScopedValue$Carrier" || holder == "java/lang/Thread" ||
         holder == "java/lang/VirtualThread";
}

}  // namespace

void forget_scoped_values(Thread& thread) {
  thread.scoped_value_cache = {};
  if (!thread.current_thread.is_null()) bindings_field.set(thread.current_thread, Ref{});
}

Ref find_scoped_value_bindings(Thread& thread) {
  for (ActivationWalker each{thread}; !each.done(); each.next()) {
    if (!runs_with_bindings(each.method())) continue;
    thread.process_frames_through(each.frame().fp);
    const SlotValue bindings =
        values_of_activation(each.frame(), each.scope(), kBindingsSlot + 1)[kBindingsSlot];
    // A direct call of Thread.run passes on bindings that have been forgotten.
    const Ref found = Ref::from_bits(static_cast<uint32_t>(bindings.bits));
    if (bindings.is_reference && !found.is_null()) return found;
  }
  return {};
}

}  // namespace bromo::runtime
