#include "codegen/fast_entries.h"

#include "classfile/descriptor.h"
#include "codegen/intrinsics/long_runs.h"
#include "codegen/leaf_methods.h"
#include "layout/objects/pinned_fields.h"
#include "target/target_description.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::codegen {
namespace {

using enum Predicate;
using enum Size;

constexpr Register kFirst = kArgumentRegisters[0];
constexpr Register kResult = kResultRegister;

// Emits a body that leaves the result, or gives false without emitting anything.
class FastEntry {
 public:
  FastEntry(JavaMasm& masm, const Method& method)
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

  void pass_to_leaf(const LeafMethod& leaf, uint32_t pushed_words);
  Memory unsafe_address();
  bool is_volatile() const { return name_.ends_with("Volatile"); }
  void emit_unsafe_load();
  void emit_unsafe_store(ValueKind kind);
  void emit_unsafe_exchange(ValueKind kind);

  JavaMasm& masm_;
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
  masm_.move(k32, kResult, kFirst);
  masm_.load_class(kResult, kResult);
  masm_.load_mirror(kResult, kResult);
  return true;
}

bool FastEntry::emit_class() {
  if (name_ != "isInstance") return false;
  constexpr Register kObject = kArgumentRegisters[1];
  Label done;
  masm_.move(k32, kResult, 0);
  masm_.move(k32, kObject, kObject);
  masm_.branch_if_zero(k32, kObject, done);
  masm_.move(k32, kFirst, kFirst);
  masm_.load(k32, kFirst, masm_.field_address(kFirst, kMirrorClassOffset));
  masm_.load_class(kObject, kObject);
  masm_.check_subtype(kObject, kFirst, done);
  masm_.increment(k32, kResult);
  masm_.bind(done);
  return true;
}

bool FastEntry::emit_reference() {
  if (name_ != "get0") return false;
  masm_.move(k32, kResult, kFirst);
  masm_.load_reference(kResult, masm_.field_address(kResult, kReferenceReferentOffset));
  masm_.keep_alive(kResult);
  return true;
}

bool FastEntry::emit_thread() {
  if (name_ == "currentThread") {
    masm_.load(k32, kResult, BROMO_THREAD(current_thread));
  } else if (name_ == "currentCarrierThread") {
    masm_.load(k32, kResult, BROMO_THREAD(carrier_thread));
  } else if (name_ == "scopedValueCache") {
    masm_.load(k32, kResult, BROMO_THREAD(scoped_value_cache));
  } else if (name_ == "setScopedValueCache") {
    masm_.store(k32, BROMO_THREAD(scoped_value_cache), kFirst);
  } else if (name_ == "setCurrentThread") {
    masm_.store(k32, BROMO_THREAD(current_thread), kArgumentRegisters[1]);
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
  masm_.move(k64, kScratch, Immediate::runtime_function(&tool_hooks.virtual_thread));
  masm_.branch_if_not_zero(k64, Memory{kScratch}, fallback);
  return true;
}

// All the native methods of Float and Double convert to or from bits, which is how they travel.
bool FastEntry::emit_float_bits() {
  masm_.move(size_of(method_.result_kind), kResult, kFirst);
  return true;
}

bool FastEntry::emit_math() {
  const Size size = size_of(method_.result_kind);
  const Precision precision = precision_of(method_.result_kind);
  constexpr FloatRegister kValue{0};
  if (name_ == "sqrt") {
    masm_.bits_to_float(size, kValue, kFirst);
    masm_.square_root(precision, kValue, kValue);
  } else if (name_ == "fma" && target_description().has_fused_multiply_add) {
    constexpr FloatRegister kLeft{1};
    constexpr FloatRegister kRight{2};
    const size_t slots = slot_count(method_.result_kind);
    masm_.bits_to_float(size, kLeft, kFirst);
    masm_.bits_to_float(size, kRight, kArgumentRegisters[slots]);
    masm_.bits_to_float(size, kValue, kArgumentRegisters[2 * slots]);
    masm_.fused_multiply_add(precision, kValue, kLeft, kRight);
  } else {
    return false;
  }
  masm_.float_to_bits(size, kResult, kValue);
  return true;
}

// Unsafe's accessors take (this, object, long offset, values...).
constexpr Register kUnsafeValue = kArgumentRegisters[4];

// Memory outside the heap may be a truncated file, and only the real method survives that.
Memory FastEntry::unsafe_address() {
  constexpr Register kObject = kArgumentRegisters[1];
  masm_.move(k32, kObject, kObject);
  masm_.branch_if_zero(k32, kObject, fallback);
  return masm_.field_address(kObject, kArgumentRegisters[2], kObject);
}

void FastEntry::emit_unsafe_load() {
  const ValueKind kind = method_.result_kind;
  const MemoryOrder order = is_volatile() ? MemoryOrder::kAcquire : MemoryOrder::kPlain;
  const Memory address = unsafe_address();
  if (kind == ValueKind::kReference) {
    masm_.load_reference(kResult, address, order);
    masm_.keep_alive(kResult);  // The field may be a referent.
    return;
  }
  masm_.load_value(kind, kResult, address, order);
  if (kind == ValueKind::kBoolean) masm_.set_if(kNotEqual, k32, kResult, 0, kResult);
}

void FastEntry::emit_unsafe_store(ValueKind kind) {
  const MemoryOrder order = is_volatile() ? MemoryOrder::kRelease : MemoryOrder::kPlain;
  const Memory address = unsafe_address();
  if (kind == ValueKind::kReference) {
    masm_.store_reference(address, kUnsafeValue, order);
  } else {
    masm_.store(size_of(kind), address, kUnsafeValue, order);
  }
  if (is_volatile()) masm_.fence(Fence::kFull);
}

void FastEntry::emit_unsafe_exchange(ValueKind kind) {
  constexpr Register kNewValue = kArgumentRegisters[5];
  const Memory address = unsafe_address();
  // A long's first slot is the second last argument on the stack.
  if (kind == ValueKind::kLong) masm_.load(k64, kNewValue, Masm::pushed_by_caller(1));
  masm_.move(size_of(kind), kExpectedRegister, kUnsafeValue);
  const bool gives_success = method_.result_kind == ValueKind::kBoolean;
  if (kind == ValueKind::kReference) {
    return gives_success ? masm_.compare_and_set_reference(address, kNewValue)
                         : masm_.compare_and_exchange_reference(address, kNewValue);
  }
  if (gives_success) {
    masm_.compare_and_set(size_of(kind), address, kNewValue, MemoryOrder::kSequential);
  } else {
    masm_.compare_and_exchange(size_of(kind), address, kNewValue, MemoryOrder::kSequential);
  }
}

bool FastEntry::emit_unsafe() {
  constexpr std::string_view kAddress = "(Ljava/lang/Object;J";
  const std::string_view descriptor = method_.descriptor->text();
  if (name_ == "fullFence") {
    masm_.fence(Fence::kFull);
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
void FastEntry::pass_to_leaf(const LeafMethod& leaf, uint32_t pushed_words) {
  const uint32_t receivers = method_.is_static() ? 0 : 1;
  uint32_t skipped = receivers + classfile::parameter_count(method_.descriptor->text()) -
                     leaf.arity - leaf.ignored;
  uint32_t slot = 0;
  uint32_t generals = 0;
  uint32_t floats = 0;
  const auto pass = [&](ValueKind kind) {
    const auto above = static_cast<int32_t>(pushed_words + method_.argument_slots - 1 - slot);
    const Operand from = slot < kArgumentRegisterCount ? Operand{kArgumentRegisters[slot]}
                                                       : Operand{Masm::pushed_by_caller(above)};
    slot += slot_count(kind);
    if (skipped != 0) {
      --skipped;
    } else if (generals + floats == leaf.arity) {
      return;
    } else if (is_floating(kind)) {
      masm_.bits_to_float(k64, static_cast<FloatRegister>(floats++), from);
    } else {
      masm_.move(k64, kCArgumentRegisters[generals++], from);
    }
  };
  if (receivers != 0) pass(ValueKind::kReference);
  for (const std::string_view type : classfile::Parameters{method_.descriptor->text()}) {
    pass(classfile::kind_of(type));
  }
}

bool FastEntry::emit_leaf_call() {
  const LeafMethod* leaf = find_leaf_method(method_);
  if (leaf == nullptr) return false;
  const uint32_t saved =
      leaf->may_decline ? std::min<uint32_t>(method_.argument_slots, kArgumentRegisterCount) : 0;
  for (uint32_t i = 0; i < saved; ++i) masm_.push(kArgumentRegisters[i]);
  pass_to_leaf(*leaf, saved);
  const Immediate function{static_cast<int64_t>(leaf->function), RelocationKind::kRuntimeFunction};
  masm_.call_c_from_anywhere(function);
  if (method_.result_kind == ValueKind::kDouble && !leaf->may_decline) {
    masm_.float_to_bits(k64, kResult, kCFloatResultRegister);
  } else {
    const bool is_wide = leaf->may_decline || method_.result_kind == ValueKind::kLong;
    masm_.move(is_wide ? k64 : k32, kResult, kCResultRegister);
  }
  for (uint32_t i = saved; i-- > 0;) masm_.pop(kArgumentRegisters[i]);
  if (leaf->may_decline) {
    Label is_not_done;
    masm_.branch(kLess, k64, kResult, 0, is_not_done, Distance::kShort);
    masm_.ret();
    masm_.bind(is_not_done);
    // Only kDeclined has no bit but the sign.
    masm_.shift(ShiftKind::kLeft, k64, kResult, kResult, 1);
    masm_.branch_if_zero(k64, kResult, fallback);
    pass_to_leaf(*leaf, 0);
    masm_.prepare_runtime_call(Immediate::runtime_function(call_leaf_with_frame), {function});
    masm_.jump(stubs.return_from_runtime);
  }
  return true;
}

}  // namespace

void emit_fast_entry(JavaMasm& masm, const Method& method) {
  if (!method.holder->is_privileged || !(method.is_native() || method.is_intrinsic_candidate)) {
    return;
  }
  FastEntry entry{masm, method};
  if (!entry.emit_body()) return;
  masm.ret();
  masm.bind(entry.fallback);
}

}  // namespace bromo::codegen
