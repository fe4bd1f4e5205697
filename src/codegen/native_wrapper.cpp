// The code between a Java call of a native method and its C function.
//
// The frame's slots hold the arguments that came in registers. References live in handles from
// before the first safepoint, so the frame needs no map.
#include "base/options/options.h"
#include "classfile/descriptor.h"
#include "code/installer.h"
#include "codegen/fast_entries.h"
#include "codegen/native_calls.h"
#include "codegen/stub_generator.h"
#include "codegen/suspending_wrappers.h"
#include "heap/weak_tag.h"
#include "runtime/entry_points.h"
#include "runtime/objects/native_lookup.h"
#include "target/float_mode.h"

namespace bromo::codegen {
namespace {

using enum Predicate;
using enum Size;

constexpr Register kHandles = kSavedTemporaries[0];  // The thread's `handle_top` on entry.
constexpr Register kKeptResult = kSavedTemporaries[1];

class NativeWrapper {
 public:
  NativeWrapper(JavaMasm& masm, const Method& method) : masm_{masm}, method_{method} {}

  void emit();

 private:
  // Visits the parameters, without the receiver, and the slot of each.
  template <typename Visit>
  void for_each_parameter(Visit visit) const {
    uint32_t slot = method_.is_static() ? 0 : 1;
    for (const std::string_view type : classfile::Parameters{method_.descriptor->text()}) {
      const ValueKind kind = classfile::kind_of(type);
      visit(kind, slot);
      slot += slot_count(kind);
    }
  }

  Memory argument(uint32_t slot) const {
    return native_frame_argument(slot, method_.argument_slots);
  }
  static Memory handle(uint32_t index) {
    return Memory{kHandles, static_cast<int32_t>(index * sizeof(Ref))};
  }
  // The receiver or mirror comes first. C may delete its handle, so the lock has one of its own.
  uint32_t self_handle() const { return method_.is_synchronized() ? 1 : 0; }

  void build_frame();
  void make_handles();
  void lock_or_unlock(void (JavaMasm::*fast)(Register, Label&),
                      void (*slow)(Thread*, runtime::RefBits));
  void notify_if_traced(FunctionRef<void()> call);
  void pass_arguments();
  void call_function();
  void return_result();

  JavaMasm& masm_;
  const Method& method_;
};

void NativeWrapper::build_frame() {
  // At most every argument, the environment and the mirror go on the stack.
  const uint32_t outgoing_bytes = (method_.argument_slots + 2) * kSlotBytes;
  masm_.check_stack(sizeof(FrameLink) + sizeof(TemplateFrame) +
                    kArgumentRegisterCount * kSlotBytes + outgoing_bytes);
  masm_.move(k32, kMethodRegister, Immediate::metadata(&method_));
  enter_native_frame(masm_, method_.argument_slots, outgoing_bytes);
}

void NativeWrapper::make_handles() {
  masm_.load(k64, kHandles, BROMO_THREAD(handle_top));
  if (method_.is_static()) {
    masm_.load_mirror(kArgumentRegisters[0], *method_.holder);
  } else {
    // A debugger finds the receiver through its slot.
    masm_.store(k64, frame_slot(0), kHandles);
  }
  uint32_t count = 0;
  while (count <= self_handle()) masm_.store(k32, handle(count++), kArgumentRegisters[0]);
  for_each_parameter([&](ValueKind kind, uint32_t slot) {
    if (kind == ValueKind::kReference) masm_.store(k32, handle(count++), argument(slot));
  });
  masm_.load_address(k64, kResultRegister, handle(count));
  masm_.store(k64, BROMO_THREAD(handle_top), kResultRegister);
}

void NativeWrapper::lock_or_unlock(void (JavaMasm::*fast)(Register, Label&),
                                   void (*slow)(Thread*, runtime::RefBits)) {
  constexpr Register kObject = kArgumentRegisters[2];
  Label contended;
  Label done;
  masm_.load(k32, kObject, handle(0));
  (masm_.*fast)(kObject, contended);
  masm_.jump(done, Distance::kShort);
  masm_.bind(contended);
  masm_.call_runtime(slow, {kObject});
  masm_.bind(done);
}

void NativeWrapper::notify_if_traced(FunctionRef<void()> call) {
  Label untraced;
  masm_.branch(kAllClear, k8, BROMO_THREAD(traced_events), kTraceCalls, untraced, Distance::kShort);
  call();
  masm_.bind(untraced);
}

void NativeWrapper::pass_arguments() {
  uint32_t next_handle = self_handle();
  masm_.move(k64, kCArgumentRegisters[0], kThreadRegister);
  masm_.load_address(k64, kCArgumentRegisters[1], handle(next_handle++));
  uint32_t integers = 2;
  uint32_t floats = 0;
  Memory outgoing{kStackPointer};

  for_each_parameter([&](ValueKind kind, uint32_t slot) {
    const bool is_float = is_floating(kind);
    if (is_float && floats < kCFloatArgumentCount) {
      masm_.bits_to_float(size_of(kind), static_cast<FloatRegister>(floats++), argument(slot));
      return;
    }
    const bool in_register = !is_float && integers < kCArgumentRegisters.size();
    const Register to = in_register ? kCArgumentRegisters[integers++] : kResultRegister;
    if (kind == ValueKind::kReference) {
      masm_.load(k32, to, handle(next_handle));
      masm_.load_address(k64, kScratch, handle(next_handle++));
      masm_.move_if(kNotEqual, k32, to, 0, k64, to, kScratch);
    } else {
      masm_.load_value(kind, to, argument(slot));
    }
    if (in_register) return;
    masm_.store(k64, outgoing, to);
    outgoing = outgoing.plus(kSlotBytes);
  });
}

void NativeWrapper::call_function() {
  leave_java(masm_);
  masm_.call_c(Memory::absolute(address_of(&method_.native_function)));

  const ValueKind kind = method_.result_kind;
  if (is_floating(kind)) {
    masm_.float_to_bits(size_of(kind), kKeptResult, kCFloatResultRegister);
  } else if (kind != ValueKind::kVoid) {
    masm_.move(k64, kKeptResult, kCResultRegister);
  }
  if (runtime::native_return_hook != nullptr) masm_.call_leaf(runtime::native_return_hook);
  if (options().restore_float_mode) masm_.call_leaf(set_java_float_mode);
  reenter_java(masm_);
}

void NativeWrapper::return_result() {
  const ValueKind kind = method_.result_kind;
  if (kind == ValueKind::kReference) {
    Label unwrapped;
    masm_.move(k64, kResultRegister, kKeptResult);
    masm_.branch_if_zero(k64, kResultRegister, unwrapped, Distance::kShort);
    masm_.bit_and(k64, kResultRegister, kResultRegister, ~int64_t{heap::kWeakTag});
    masm_.load(k32, kResultRegister, Memory{kResultRegister});
    masm_.branch(kAllClear, k8, kKeptResult, heap::kWeakTag, unwrapped);
    masm_.load_barrier(kResultRegister, Memory{kResultRegister});
    masm_.keep_alive(kResultRegister);
    masm_.bind(unwrapped);
  } else if (kind == ValueKind::kBoolean) {
    masm_.set_if(kNotEqual, k8, kKeptResult, 0, kResultRegister);
  } else if (kind != ValueKind::kVoid) {
    masm_.load_value(kind, kResultRegister, kKeptResult);
  }
  masm_.store(k64, BROMO_THREAD(handle_top), kHandles);
  masm_.return_from_frame(kind == ValueKind::kReference);
}

void NativeWrapper::emit() {
  build_frame();
  make_handles();
  if (method_.is_synchronized()) {
    masm_.set_lock_mark();
    lock_or_unlock(&JavaMasm::lock_object, runtime::monitor_enter);
  }
  notify_if_traced([&] { masm_.call_runtime(runtime::method_entered); });
  pass_arguments();
  call_function();

  Label threw;
  masm_.branch_if_not_zero(k32, BROMO_THREAD(pending_exception), threw);
  notify_if_traced([&] { masm_.call_runtime(runtime::method_returning, {kKeptResult}); });
  if (method_.is_synchronized()) {
    lock_or_unlock(&JavaMasm::unlock_object, runtime::monitor_exit);
  }
  return_result();

  masm_.bind(threw);  // The unwinder releases the lock.
  masm_.store(k64, BROMO_THREAD(handle_top), kHandles);
  masm_.call_runtime(runtime::throw_pending);
  masm_.pad();
}

}  // namespace

bool compile_native_wrapper(Thread& thread, Method& method) {
  JavaMasm masm;
  emit_fast_entry(masm, method);
  if (!emit_suspending_wrapper(thread, masm, method)) NativeWrapper{masm, method}.emit();
  masm.emit_slow_paths();
  return code::install(
             {.kind = CodeKind::kNativeWrapper, .instructions = &masm.code(), .method = &method}) !=
         nullptr;
}

}  // namespace bromo::codegen
