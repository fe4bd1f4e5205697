// The entry points that all tiers share.
#include "runtime/entry_points.h"

#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/cycles/pause.h"
#include "heap/heap.h"
#include "layout/frames/frame_walker.h"
#include "linker/loaders/access.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/resolution.h"
#include "linker/resolution/selection_errors.h"
#include "linker/tables/boot_members.h"
#include "runtime/frames/exceptions.h"
#include "runtime/hooks.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/multi_array.h"
#include "runtime/objects/native_lookup.h"
#include "runtime/threads/time_samples.h"
#include "target/target_description.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {

namespace {

constinit linker::BootClass finalizer_class{"java/lang/ref/Finalizer"};
linker::BootMethod finalizer_register{finalizer_class, "register", "(Ljava/lang/Object;)V"};

Handle handle_of(Thread& thread, RefBits object) { return thread.handle(Ref::from_bits(object)); }

// The stub that called the entry point looks for a pending exception by itself.
template <typename Outcome>
void leave_to_stub(const Outcome& /*outcome*/) {}

// Returns the new object's bits, after serving tools. A tool may want to see the object, or may
// have suspended the thread while it waited.
RefBits after_tool_requests(Thread& thread, RefBits object) {
  if (!load_acquire(thread.has_tool_request)) [[likely]]
    return object;
  const Handle kept = thread.handle(Ref::from_bits(object));
  thread.handle_tool_requests();
  return kept.peek().bits();
}

RefBits allocate_for_code(Thread& thread, const auto& allocate) {
  const HandleScope scope{thread};
  const uint64_t pauses = heap::pause_count();
  const RefBits object = after_tool_requests(thread, allocate().bits());
  thread.allocation_has_paused = heap::pause_count() != pauses;
  return object;
}

// The wrappers of dead classes may be what fills the code space.
Throws<void> give_wrapper(Thread& thread, Method& native) {
  const auto attempt = [&] {
    return load_acquire(native.baseline_code) != nullptr ||
           runtime_hooks.compile_native_wrapper(thread, native);
  };
  if (attempt()) return {};
  heap::collect(thread, heap::Cause::kMetadataFull);
  if (attempt()) return {};
  return thread.raise(Error::kOutOfMemory, "No room in the code space for the native method {}",
                      native.full_name());
}

void record_at_caller(const Thread& thread, DeoptReason deopt_reason) {
  const ActivationWalker caller{thread};
  if (!caller.done()) record_deopt_reason(caller.method(), caller.bci(), deopt_reason);
}

// Returns false if the exception is pending already, since nothing will read its message.
bool needs_message(Thread& thread, DeoptReason failed_check, Error error) {
  record_at_caller(thread, failed_check);
  return !raise_unread(thread, error);
}

// Where the exit frame of a method's entry stub finds an argument.
uint64_t& argument_at_entry(const Thread& thread, const Method& method, uint32_t slot) {
  if (slot < target_description().argument_register_count) {
    return SavedRegisters::at(thread.anchor)[kArgumentRegisters[slot]];
  }
  return at_address<uint64_t>(thread.anchor + sizeof(FrameLink))[method.argument_slots - 1 - slot];
}

std::vector<uint32_t> reference_argument_slots(const Method& method) {
  std::vector<uint32_t> slots;
  uint32_t slot = 0;
  if (!method.is_static()) slots.push_back(slot++);
  for (const std::string_view type : classfile::Parameters{method.descriptor->text()}) {
    if (classfile::kind_of(type) == ValueKind::kReference) slots.push_back(slot);
    slot += slot_count(classfile::kind_of(type));
  }
  return slots;
}

}  // namespace

RefBits allocate_instance(Thread* thread, Link<Class> type) {
  return allocate_for_code(*thread, [&] { return heap::allocate_bare_instance(*thread, *type); });
}

RefBits allocate_array(Thread* thread, Link<Class> array_class, int32_t length) {
  if (length < 0) record_at_caller(*thread, DeoptReason::kRange);
  return allocate_for_code(
      *thread, [&] { return heap::allocate_bare_array(*thread, *array_class, length); });
}

RefBits allocate_multi_array(Thread* thread, Link<Class> array_class, RefBits lengths) {
  const HandleScope scope{*thread};
  const std::span<int32_t> movable = heap::elements<int32_t>(Ref::from_bits(lengths));
  const std::vector<int32_t> copy(movable.begin(), movable.end());
  return new_multi_array(*thread, *array_class, copy).value_or_default().peek().bits();
}

void initialize_class(Thread* thread, Link<Class> type) {
  const HandleScope scope{*thread};
  leave_to_stub(linker::initialize_class(*thread, *type));
  thread->handle_tool_requests();
}

void register_finalizer(Thread* thread, RefBits object) {
  const HandleScope scope{*thread};
  leave_to_stub(finalizer_register.call(*thread, {handle_of(*thread, object)}));
}

void monitor_exit(Thread* thread, RefBits object) {
  const HandleScope scope{*thread};
  leave_to_stub(exit_monitor(*thread, handle_of(*thread, object)));
}

void poll(Thread* thread) {
  take_time_sample(*thread);
  thread->wait_while_stopped();
  thread->handle_tool_requests_or_throw();
}

void throw_object(Thread* thread, RefBits throwable) {
  if (throwable == 0) return throw_null_pointer(thread);
  thread->pending_exception = Ref::from_bits(throwable);
}

void throw_null_pointer(Thread* thread) {
  const HandleScope scope{*thread};
  if (!needs_message(*thread, DeoptReason::kNull, Error::kNullPointer)) return;
  leave_to_stub(thread->raise(Error::kNullPointer));
}

void throw_divide_by_zero(Thread* thread) {
  const HandleScope scope{*thread};
  if (!needs_message(*thread, DeoptReason::kDivideByZero, Error::kArithmetic)) return;
  leave_to_stub(thread->raise(Error::kArithmetic, "/ by zero"));
}

void throw_index_out_of_bounds(Thread* thread, int32_t index, int32_t length) {
  const HandleScope scope{*thread};
  if (!needs_message(*thread, DeoptReason::kRange, Error::kArrayIndexOutOfBounds)) return;
  leave_to_stub(thread->raise(Error::kArrayIndexOutOfBounds, "Index {} out of bounds for length {}",
                              index, length));
}

void throw_class_cast(Thread* thread, RefBits object, Link<Class> type) {
  const HandleScope scope{*thread};
  if (!needs_message(*thread, DeoptReason::kClassCast, Error::kClassCast)) return;
  const Class& actual = class_of(Ref::from_bits(object));
  leave_to_stub(thread->raise(Error::kClassCast, "class {} cannot be cast to class {} ({})",
                              actual.external_name(), type->external_name(),
                              linker::describe_locations(actual, *type)));
}

void throw_array_store(Thread* thread, RefBits value) {
  const HandleScope scope{*thread};
  if (!needs_message(*thread, DeoptReason::kArrayStore, Error::kArrayStore)) return;
  leave_to_stub(
      thread->raise(Error::kArrayStore, "{}", class_of(Ref::from_bits(value)).external_name()));
}

void throw_wrong_receiver(Thread* thread, RefBits receiver, Link<Class> type) {
  const HandleScope scope{*thread};
  record_at_caller(*thread, DeoptReason::kClassCast);
  const std::string actual = class_of(Ref::from_bits(receiver)).external_name();
  const ActivationWalker caller{*thread};
  const bool is_special =
      !caller.done() && !caller.method().is_native() &&
      caller.method().bytecode.get()[caller.bci()] == raw(classfile::Opcode::kInvokespecial);
  leave_to_stub(
      is_special ? thread->raise(
                       Error::kIllegalAccess,
                       "Receiver class {} must be the current class or a subtype of interface {}",
                       actual, type->external_name())
                 : thread->raise(Error::kIncompatibleClassChange,
                                 "Class {} does not implement the requested interface {}", actual,
                                 type->external_name()));
}

void throw_pending(Thread* thread) { BROMO_ASSERT(thread->has_exception()); }

void link_native(Thread* thread, Link<Method> method) {
  const HandleScope scope{*thread};
  // The caller's reference map no longer covers the arguments, and the callee has no frame yet.
  std::vector<std::pair<uint64_t*, Handle>> references;
  for (const uint32_t slot : reference_argument_slots(*method)) {
    uint64_t& argument = argument_at_entry(*thread, *method, slot);
    references.emplace_back(&argument, handle_of(*thread, static_cast<RefBits>(argument)));
  }
  if (load_acquire(method->native_function) == 0) {
    const auto function = find_native_function(*thread, *method);
    if (!function) return;
    Address chosen = *function;
    notify_tools(tool_hooks.native_binding, *thread, *method, chosen);
    compare_and_set(method->native_function, 0, chosen);
  }
  if (!give_wrapper(*thread, *method)) return;
  for (const auto& [argument, handle] : references) *argument = handle.peek().bits();
}

void throw_selection_error(Thread* thread, Link<Method> method, RefBits receiver) {
  const HandleScope scope{*thread};
  const Class* type =
      receiver == 0 || method->is_static() ? nullptr : &class_of(Ref::from_bits(receiver));
  leave_to_stub(linker::raise_selection_error(*thread, *method, type));
}

}  // namespace bromo::runtime
