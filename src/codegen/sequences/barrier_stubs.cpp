#include "codegen/sequences/barrier_stubs.h"

#include "base/options/options.h"
#include "codegen/sequences/stub_assembler.h"
#include "heap/barriers.h"
#include "heap/space/regions.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

BarrierStubs barrier_stubs;

namespace {

// A function that a stub calls takes the scratch register, then the word that the stub's caller
// pushed.

uint32_t after_weak_load(Address /*unused*/, uint32_t value) { return heap::weak_barrier(value); }

void before_exchange(Ref* slot) {
  heap::after_load(slot, load_acquire(*slot));
  heap::before_overwrite(*slot);
}

bool is_changed_by_c(Register reg) {
  return !is_fixed(reg) && !is_among(reg, kCalleeSavedRegisters);
}

// A subroutine that calls `function` and keeps every register. With `has_word`, the result replaces
// the word that the subroutine's caller pushed.
template <typename Function>
void emit_preserving_call(JavaMasm& masm, Function* function, bool has_word = false) {
  constexpr Memory kPushedWord{kFramePointer, sizeof(FrameLink)};
  masm.enter_frame();
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    if (is_changed_by_c(Register{number})) masm.push(Register{number});
  }
  masm.push_float_registers();

  masm.move(k64, kCArgumentRegisters[0], kScratch);
  if (has_word) masm.load(k32, kCArgumentRegisters[1], kPushedWord);
  masm.call_leaf(function);
  if (has_word) masm.store(k32, kPushedWord, kCResultRegister);

  masm.pop_float_registers();
  for (uint8_t number = kRegisterCount; number-- > 0;) {
    if (is_changed_by_c(Register{number})) masm.pop(Register{number});
  }
  masm.leave_frame();
  masm.ret();
}

// Asks the collector's tables about one reference, which spares most calls of C++.
class RegionFilter {
 public:
  RegionFilter(JavaMasm& masm, Register object)
      : masm_{masm},
        object_{object},
        table_{object == kResultRegister ? kSpare : kResultRegister},
        index_{object == kArgumentRegisters[0] ? kSpare : kArgumentRegisters[0]} {
    masm_.push(table_);
    masm_.push(index_);
    masm_.move(k64, table_, address_of(heap::regions.kind_table()));
    masm_.shift(ShiftKind::kRight, k32, index_, object_, kRegionShift - reference_shift());
    masm_.load(k8, index_, Memory{table_, index_, Scale::k1});
  }

  // Compares the kind of the object's region, until `branch_if_in` is called.
  void branch_on_kind(Predicate predicate, RegionKind kind, Label& target) {
    masm_.branch(predicate, k32, index_, raw(kind), target, Distance::kShort);
  }

  void branch_if_in(const HeapBitmap& bitmap, Label& target) {
    constexpr uint32_t kWordShift = std::countr_zero(HeapBitmap::kHeapBytesPerWord);
    masm_.move(k64, table_, address_of(&bitmap.bias()));
    masm_.load_object_address(index_, object_);
    masm_.shift(ShiftKind::kRight, k64, index_, index_, kWordShift);
    masm_.load(k64, table_, Memory{table_});
    masm_.load(k64, table_, Memory{table_, index_, Scale::k8}, MemoryOrder::kAcquire);
    masm_.load_object_address(index_, object_);
    masm_.shift(ShiftKind::kRight, k32, index_, index_, std::countr_zero(kFinestAlignment));
    masm_.branch_if_bit_set(table_, index_, target);
  }

  // On each path that leaves the filter.
  void end() {
    masm_.pop(index_);
    masm_.pop(table_);
  }

 private:
  static constexpr Register kSpare = kArgumentRegisters[1];

  JavaMasm& masm_;
  Register object_;
  Register table_;
  Register index_;
};

void call_with_word(JavaMasm& masm, Label& subroutine, Register reg) {
  masm.save_return_address();
  masm.push(reg);
  masm.call(subroutine);
  masm.pop(reg);
  masm.restore_return_address();
  masm.ret();
}

// A slot that leads to an object that stays cannot be healed, so its bit is tested here.
void emit_load(JavaMasm& masm, Register object, Label& forward) {
  Label done;
  Label collected;
  Label slow;
  RegionFilter filter{masm, object};
  filter.branch_on_kind(kAboveEqual, RegionKind::kStayingLarge, collected);
  masm.bind(done);
  filter.end();
  masm.ret();

  masm.bind(collected);
  filter.branch_on_kind(kAboveEqual, RegionKind::kFromYoung, slow);
  filter.branch_if_in(heap::regions.object_starts, done);
  masm.bind(slow);
  filter.end();
  call_with_word(masm, forward, object);
}

// Takes the reference in the scratch register. Null, new and marked objects need nothing.
void emit_shading(JavaMasm& masm) {
  Label done;
  Label traced;
  RegionFilter filter{masm, kScratch};
  filter.branch_on_kind(kEqual, RegionKind::kFree, done);
  filter.branch_on_kind(kBelow, RegionKind::kEden, traced);
  filter.branch_on_kind(kAboveEqual, RegionKind::kCandidate, traced);
  masm.bind(done);
  filter.end();
  masm.ret();

  masm.bind(traced);
  filter.branch_if_in(heap::regions.marks, done);
  filter.end();
  emit_preserving_call(masm, heap::marking_barrier);
}

// The heap lies above the window's first 2 GB, and a slot of a null object below.
void emit_overwrite(JavaMasm& masm, Label& shade) {
  static_assert(kHeapOffset == size_t{INT32_MAX} + 1);
  Label null_object;
  if (has_window_register()) masm.subtract(k64, kScratch, kScratch, kWindowRegister);
  masm.branch(kBelowEqual, k64, kScratch, INT32_MAX, null_object, Distance::kShort);
  masm.load(k32, kScratch, Memory::linked(kScratch), MemoryOrder::kAcquire);
  masm.jump(shade);
  masm.bind(null_object);
  masm.ret();
}

void emit_weak(JavaMasm& masm, Register object, Label& shade, Label& keep_or_clear) {
  masm.move(k32, kScratch, object);
  masm.branch(kAllClear, k8, BROMO_THREAD(barriers), kClearingBarrier, shade);
  call_with_word(masm, keep_or_clear, object);
}

}  // namespace

bool barriers_can_be_armed() { return options().concurrent_collection; }

void generate_barrier_stubs() {
  StubAssembler masm;
  Label forward;
  Label keep_or_clear;
  Label shade;
  masm.bind(forward);
  emit_preserving_call(masm, heap::load_barrier, true);
  masm.bind(keep_or_clear);
  emit_preserving_call(masm, after_weak_load, true);
  masm.bind(shade);
  emit_shading(masm);

  masm.start_stub(barrier_stubs.overwrite);
  emit_overwrite(masm, shade);
  masm.start_stub(barrier_stubs.exchange);
  emit_preserving_call(masm, before_exchange);
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    const Register object{number};
    if (is_fixed(object)) continue;
    masm.start_stub(barrier_stubs.load[number]);
    emit_load(masm, object, forward);
    masm.start_stub(barrier_stubs.weak[number]);
    emit_weak(masm, object, shade, keep_or_clear);
  }
  masm.install(CodeKind::kStub, "barriers");
}

}  // namespace bromo::codegen
