#include "codegen/x64/fast_entries.h"

#include "classfile/descriptor.h"
#include "codegen/intrinsics/long_runs.h"
#include "codegen/leaf_methods.h"
#include "layout/objects/pinned_fields.h"
#include "target/x64/cpu_features.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::x64 {
namespace {

using enum Condition;
using enum Size;

constexpr Register kFirst = kArgumentRegisters[0];
constexpr Register kResult = kResultRegister;

// Emits a body that leaves the result, or gives false without emitting anything.
class FastEntry {
 public:
  FastEntry(MacroAssembler& masm, const Method& method)
      : masm_{masm}, method_{method}, name_{method.name->text()} {}

  bool emit_body();
  Label fallback;

 private:
  bool emit_object();
  bool emit_class();
  bool emit_reference();
  bool emit_thread();
  bool emit_virtual_thread();
  bool emit_float_bits();
  bool emit_math();
  bool emit_unsafe();
  bool emit_leaf_call();

  void pass_to_leaf(const codegen::LeafMethod& leaf, uint32_t pushed_words);
  Memory unsafe_address();
  void emit_unsafe_load();
  void emit_unsafe_store(ValueKind kind);
  void emit_unsafe_exchange(ValueKind kind);

  MacroAssembler& masm_;
  const Method& method_;
  std::string_view name_;
};

bool FastEntry::emit_body() {
  if (emit_leaf_call()) return true;
  const std::string_view holder = method_.holder->name->text();
  if (holder == "java/lang/Math" || holder == "java/lang/StrictMath") return emit_math();
  if (!method_.is_native()) return false;
  if (holder == "jdk/internal/misc/Unsafe") return emit_unsafe();
  if (holder == "java/lang/Object") return emit_object();
  if (holder == "java/lang/Class") return emit_class();
  if (holder == "java/lang/ref/Reference") return emit_reference();
  if (holder == "java/lang/Thread") return emit_thread();
  if (holder == "java/lang/VirtualThread") return emit_virtual_thread();
  return (holder == "java/lang/Float" || holder == "java/lang/Double") && emit_float_bits();
}

bool FastEntry::emit_object() {
  if (name_ != "getClass") return false;
  masm_.mov(k32, kResult, kFirst);
  masm_.load_class(kResult, kResult);
  masm_.load_mirror(kResult, kResult);
  return true;
}

bool FastEntry::emit_class() {
  if (name_ != "isInstance") return false;
  constexpr Register kObject = kArgumentRegisters[1];
  Label done;
  masm_.xor_(k32, kResult, kResult);
  masm_.mov(k32, kObject, kObject);
  masm_.test(k32, kObject, kObject);
  masm_.jcc(kZero, done);
  masm_.mov(k32, kFirst, kFirst);
  masm_.mov(k32, kFirst, masm_.field_address(kFirst, kMirrorClassOffset));
  masm_.load_class(kObject, kObject);
  masm_.check_subtype(kObject, kFirst, done);
  masm_.inc(k32, kResult);
  masm_.bind(done);
  return true;
}

bool FastEntry::emit_reference() {
  if (name_ != "get0") return false;
  masm_.mov(k32, kResult, kFirst);
  masm_.load_reference(kResult, masm_.field_address(kResult, kReferenceReferentOffset));
  masm_.keep_alive(kResult);
  return true;
}

bool FastEntry::emit_thread() {
  if (name_ == "currentThread") {
    masm_.mov(k32, kResult, BROMO_THREAD(current_thread));
  } else if (name_ == "currentCarrierThread") {
    masm_.mov(k32, kResult, BROMO_THREAD(carrier_thread));
  } else if (name_ == "scopedValueCache") {
    masm_.mov(k32, kResult, BROMO_THREAD(scoped_value_cache));
  } else if (name_ == "setScopedValueCache") {
    masm_.mov(k32, BROMO_THREAD(scoped_value_cache), kFirst);
  } else if (name_ == "setCurrentThread") {
    masm_.mov(k32, BROMO_THREAD(current_thread), kArgumentRegisters[1]);
  } else {
    return name_ == "ensureMaterializedForStackWalk";
  }
  return true;
}

// These only inform tools.
bool FastEntry::emit_virtual_thread() {
  if (name_ != "notifyJvmtiMount" && name_ != "notifyJvmtiUnmount" &&
      name_ != "notifyJvmtiDisableSuspend") {
    return false;
  }
  masm_.mov(k64, kScratch, Immediate::runtime_function(&tool_hooks.virtual_thread));
  masm_.cmp(k64, Memory{kScratch}, 0);
  masm_.jcc(kNotEqual, fallback);
  return true;
}

// All the native methods of Float and Double convert to or from bits, which is how they travel.
bool FastEntry::emit_float_bits() {
  masm_.mov(size_of(method_.result_kind), kResult, kFirst);
  return true;
}

bool FastEntry::emit_math() {
  const Size size = size_of(method_.result_kind);
  const Precision precision = size == k32 ? Precision::kSingle : Precision::kDouble;
  if (name_ == "sqrt") {
    masm_.mov_bits(size, xmm0, kFirst);
    masm_.float_op(FloatOp::kSqrt, precision, xmm0, xmm0);
  } else if (name_ == "fma" && cpu_features().fma) {
    const size_t slots = slot_count(method_.result_kind);
    masm_.mov_bits(size, xmm1, kFirst);
    masm_.mov_bits(size, xmm2, kArgumentRegisters[slots]);
    masm_.mov_bits(size, xmm0, kArgumentRegisters[2 * slots]);
    masm_.fma(precision, xmm0, xmm1, xmm2);
  } else {
    return false;
  }
  masm_.mov_bits(size, kResult, xmm0);
  return true;
}

// Unsafe's accessors take (this, object, long offset, values...).
constexpr Register kUnsafeValue = kArgumentRegisters[4];

// Memory outside the heap may be a truncated file, and only the real method survives that.
Memory FastEntry::unsafe_address() {
  constexpr Register kObject = kArgumentRegisters[1];
  masm_.mov(k32, kObject, kObject);
  masm_.test(k32, kObject, kObject);
  masm_.jcc(kZero, fallback);
  return masm_.field_address(kObject, kArgumentRegisters[2], kObject);
}

void FastEntry::emit_unsafe_load() {
  const Memory address = unsafe_address();
  if (method_.result_kind == ValueKind::kReference) {
    masm_.load_reference(kResult, address);
    masm_.keep_alive(kResult);  // The field may be a referent.
  } else if (method_.result_kind == ValueKind::kBoolean) {
    masm_.xor_(k32, kResult, kResult);
    masm_.cmp(k8, address, 0);
    masm_.setcc(kNotEqual, kResult);
  } else {
    masm_.load_value(method_.result_kind, kResult, address);
  }
}

void FastEntry::emit_unsafe_store(ValueKind kind) {
  const Memory address = unsafe_address();
  if (kind == ValueKind::kReference) {
    masm_.store_reference(address, kUnsafeValue);
  } else {
    masm_.mov(size_of(kind), address, kUnsafeValue);
  }
  if (name_.ends_with("Volatile")) masm_.store_load_fence();
}

void FastEntry::emit_unsafe_exchange(ValueKind kind) {
  constexpr Register kNewValue = kArgumentRegisters[5];
  const Memory address = unsafe_address();
  // A long's first slot is the second last argument on the stack.
  if (kind == ValueKind::kLong) masm_.mov(k64, kNewValue, Memory{rsp, 2 * kSlotBytes});
  masm_.mov(size_of(kind), rax, kUnsafeValue);
  if (kind == ValueKind::kReference) {
    masm_.compare_and_exchange_reference(address, kNewValue);
  } else {
    masm_.lock_cmpxchg(size_of(kind), address, kNewValue);
  }
  if (method_.result_kind != ValueKind::kBoolean) return;
  masm_.setcc(kEqual, kResult);
  masm_.movzx(kResult, k8, kResult);
}

bool FastEntry::emit_unsafe() {
  constexpr std::string_view kAddress = "(Ljava/lang/Object;J";
  const std::string_view descriptor = method_.descriptor->text();
  if (name_ == "fullFence") {
    masm_.store_load_fence();
    return true;
  }
  if (!descriptor.starts_with(kAddress)) return false;
  const ValueKind value_kind = kind_of_descriptor(descriptor[kAddress.size()]);
  if (name_.starts_with("get")) {
    emit_unsafe_load();
  } else if (name_.starts_with("put")) {
    emit_unsafe_store(value_kind);
  } else if (name_.starts_with("compareAnd")) {
    emit_unsafe_exchange(value_kind);
  } else {
    return false;
  }
  return true;
}

// Arguments only move to earlier registers, so going forwards overwrites none that is still needed.
void FastEntry::pass_to_leaf(const codegen::LeafMethod& leaf, uint32_t pushed_words) {
  const uint32_t receivers = method_.is_static() ? 0 : 1;
  uint32_t skipped = receivers + classfile::parameter_count(method_.descriptor->text()) -
                     leaf.arity - leaf.ignored;
  uint32_t slot = 0;
  uint32_t generals = 0;
  uint32_t floats = 0;
  const auto pass = [&](ValueKind kind) {
    const uint32_t words_up = pushed_words + method_.argument_slots - slot;
    const Operand from = slot < kArgumentRegisters.size()
                             ? Operand{kArgumentRegisters[slot]}
                             : Operand{Memory{rsp, static_cast<int32_t>(words_up * kSlotBytes)}};
    slot += slot_count(kind);
    if (skipped != 0) {
      --skipped;
    } else if (generals + floats == leaf.arity) {
      return;
    } else if (kind == ValueKind::kDouble || kind == ValueKind::kFloat) {
      masm_.mov_bits(k64, static_cast<XmmRegister>(floats++), from);
    } else if (const Register to = kArgumentRegisters[generals++]; !from.is(to)) {
      masm_.mov(k64, to, from);
    }
  };
  if (receivers != 0) pass(ValueKind::kReference);
  for (const std::string_view type : classfile::Parameters{method_.descriptor->text()}) {
    pass(classfile::kind_of(type));
  }
}

bool FastEntry::emit_leaf_call() {
  const codegen::LeafMethod* leaf = codegen::find_leaf_method(method_);
  if (leaf == nullptr) return false;
  const uint32_t saved =
      leaf->may_decline ? std::min<uint32_t>(method_.argument_slots, kArgumentRegisters.size()) : 0;
  for (uint32_t i = 0; i < saved; ++i) masm_.push(kArgumentRegisters[i]);
  pass_to_leaf(*leaf, saved);
  const Immediate function{static_cast<int64_t>(leaf->function), RelocationKind::kRuntimeFunction};
  masm_.call_leaf(function);
  for (uint32_t i = saved; i-- > 0;) masm_.pop(kArgumentRegisters[i]);
  if (leaf->may_decline) {
    Label is_not_done;
    masm_.test(k64, kResult, kResult);
    masm_.jcc(kSign, is_not_done, Distance::kShort);
    masm_.ret();
    masm_.bind(is_not_done);
    masm_.add(k64, kResult, kResult);  // Only kDeclined has no bit but the sign.
    masm_.jcc(kZero, fallback);
    pass_to_leaf(*leaf, 0);
    masm_.prepare_runtime_call(Immediate::runtime_function(codegen::call_leaf_with_frame),
                               {function});
    masm_.jmp(stubs.return_from_runtime);
  } else if (method_.result_kind == ValueKind::kDouble) {
    masm_.mov_bits(k64, kResult, xmm0);
  } else if (method_.result_kind != ValueKind::kLong) {
    masm_.mov(k32, kResult, kResult);
  }
  return true;
}

}  // namespace

void emit_fast_entry(MacroAssembler& masm, const Method& method) {
  if (!method.holder->is_privileged || !(method.is_native() || method.is_intrinsic_candidate)) {
    return;
  }
  FastEntry entry{masm, method};
  if (!entry.emit_body()) return;
  masm.ret();
  masm.bind(entry.fallback);
}

}  // namespace bromo::x64
