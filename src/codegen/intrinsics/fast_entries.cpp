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
  FastEntry(JavaMasm& masm, const Method& method) : masm_{masm}, method_{method} {}

  bool emit_body();
  Label fallback;

 private:
  void emit_get_class();
  void emit_is_instance();
  void emit_get_referent();
  void fall_back_if_tool_listens();
  void emit_square_root();
  void emit_fused_multiply_add();
  void emit_half_conversion();
  bool emit_unsafe_access();
  bool emit_leaf_call();

  void pass_to_leaf(const LeafMethod& leaf, uint32_t pushed_words);
  Memory unsafe_address();
  bool is_volatile() const { return method_.name->text().ends_with("Volatile"); }
  void emit_unsafe_load();
  void emit_unsafe_store(ValueKind kind);
  void emit_unsafe_exchange(ValueKind kind);

  JavaMasm& masm_;
  const Method& method_;
};

bool FastEntry::emit_body() {
  using enum Intrinsic;
  switch (method_.intrinsic) {
    case kGetClass: emit_get_class(); break;
    case kIsInstance: emit_is_instance(); break;
    case kGetReferent: emit_get_referent(); break;

    case kCurrentThread: masm_.load(k32, kResult, BROMO_THREAD(current_thread)); break;
    case kSetCurrentThread:
      masm_.store(k32, BROMO_THREAD(current_thread), kArgumentRegisters[1]);
      break;
    case kCarrierThread: masm_.load(k32, kResult, BROMO_THREAD(carrier_thread)); break;
    case kScopedValueCache: masm_.load(k32, kResult, BROMO_THREAD(scoped_value_cache)); break;
    case kSetScopedValueCache: masm_.store(k32, BROMO_THREAD(scoped_value_cache), kFirst); break;
    case kEnsureMaterialized: break;
    case kNotifyTool: fall_back_if_tool_listens(); break;
    case kSpinHint: masm_.spin_hint(); break;

    // Floats and doubles travel as their bits.
    case kBitCast: masm_.move(size_of(method_.result_kind), kResult, kFirst); break;
    case kSqrt: emit_square_root(); break;
    case kFma:
      if (!target_description().has_fused_multiply_add) return false;
      emit_fused_multiply_add();
      break;
    case kHalfToFloat:
    case kFloatToHalf:
      if (!target_description().has_half_conversions) return false;
      emit_half_conversion();
      break;

    case kFullFence: masm_.fence(Fence::kFull); break;
    case kUnsafeGet:
    case kUnsafePut:
    case kCompareAndSet:
    case kCompareAndExchange: return emit_unsafe_access();
    default: return emit_leaf_call();
  }
  return true;
}

void FastEntry::emit_get_class() {
  masm_.move(k32, kResult, kFirst);
  masm_.load_class(kResult, kResult);
  masm_.load_mirror(kResult, kResult);
}

void FastEntry::emit_is_instance() {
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
}

void FastEntry::emit_get_referent() {
  masm_.move(k32, kResult, kFirst);
  masm_.load_reference(kResult, masm_.field_address(kResult, kReferenceReferentOffset));
  masm_.keep_alive(kResult);
}

// All that a virtual thread's notification does is inform tools.
void FastEntry::fall_back_if_tool_listens() {
  masm_.move(k64, kScratch, Immediate::runtime_function(&tool_hooks.virtual_thread));
  masm_.branch_if_not_zero(k64, Memory{kScratch}, fallback);
}

void FastEntry::emit_square_root() {
  constexpr FloatRegister kValue{0};
  masm_.bits_to_float(k64, kValue, kFirst);
  masm_.square_root(Precision::kDouble, kValue, kValue);
  masm_.float_to_bits(k64, kResult, kValue);
}

void FastEntry::emit_fused_multiply_add() {
  constexpr FloatRegister kSum{0};
  constexpr FloatRegister kLeft{1};
  constexpr FloatRegister kRight{2};
  const ValueKind kind = method_.result_kind;
  const size_t slots = slot_count(kind);
  masm_.bits_to_float(size_of(kind), kLeft, kFirst);
  masm_.bits_to_float(size_of(kind), kRight, kArgumentRegisters[slots]);
  masm_.bits_to_float(size_of(kind), kSum, kArgumentRegisters[2 * slots]);
  masm_.fused_multiply_add(precision_of(kind), kSum, kLeft, kRight);
  masm_.float_to_bits(size_of(kind), kResult, kSum);
}

void FastEntry::emit_half_conversion() {
  constexpr FloatRegister kValue{0};
  if (method_.result_kind == ValueKind::kFloat) {
    masm_.half_to_float(kValue, kFirst);
    masm_.float_to_bits(k32, kResult, kValue);
  } else {
    masm_.bits_to_float(k32, kValue, kFirst);
    masm_.float_to_half(kResult, kValue, kValue);
  }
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
  if (is_volatile() && !target_description().orders_release_before_acquire)
    masm_.fence(Fence::kFull);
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

// The accessors that are not native are Java code over those that are.
bool FastEntry::emit_unsafe_access() {
  if (!method_.is_native()) return false;
  constexpr std::string_view kAddress = "(Ljava/lang/Object;J";
  const ValueKind value_kind = kind_of_descriptor(method_.descriptor->text()[kAddress.size()]);
  if (method_.intrinsic == Intrinsic::kUnsafeGet) {
    emit_unsafe_load();
  } else if (method_.intrinsic == Intrinsic::kUnsafePut) {
    emit_unsafe_store(value_kind);
  } else {
    emit_unsafe_exchange(value_kind);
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
  if (method.intrinsic == Intrinsic::kNone) return;
  FastEntry entry{masm, method};
  if (!entry.emit_body()) return;
  masm.ret();
  masm.bind(entry.fallback);
}

}  // namespace bromo::codegen
