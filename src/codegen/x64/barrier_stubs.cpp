#include "codegen/x64/barrier_stubs.h"

#include "codegen/x64/stub_assembler.h"
#include "heap/barriers.h"
#include "heap/space/regions.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

BarrierStubs barrier_stubs;

namespace {

constexpr Register kChangedByC[] = {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
constexpr int32_t kVectorBytes = 16;

// Each of these takes the scratch register, then the word that the stub's caller pushed.

uint32_t after_weak_load(Address /*unused*/, uint32_t value) { return heap::weak_barrier(value); }

void before_exchange(Ref* slot) {
  heap::after_load(slot, load_acquire(*slot));
  heap::before_overwrite(*slot);
}

void move_vectors(MacroAssembler& masm, VectorOp move) {
  for (uint32_t i = 0; i < kXmmRegisterCount; ++i) {
    masm.sse(move, static_cast<XmmRegister>(i),
             Memory{rsp, static_cast<int32_t>(i) * kVectorBytes});
  }
}

// A subroutine that calls `function` and keeps every register. With `has_word`, the result replaces
// the word above the return address.
template <typename Function>
void emit_preserving_call(MacroAssembler& masm, Function* function, bool has_word = false) {
  constexpr Memory kPushedWord{rbp, sizeof(FrameLink)};
  masm.enter_frame();
  for (const Register reg : kChangedByC) masm.push(reg);
  masm.sub(k64, rsp, kXmmRegisterCount * kVectorBytes);
  move_vectors(masm, VectorOp::kMovupsStore);

  masm.mov(k64, rdi, kScratch);
  if (has_word) masm.mov(k32, rsi, kPushedWord);
  masm.call_leaf(function);
  if (has_word) masm.mov(k32, kPushedWord, rax);

  move_vectors(masm, VectorOp::kMovups);
  masm.add(k64, rsp, kXmmRegisterCount * kVectorBytes);
  for (size_t i = std::size(kChangedByC); i-- > 0;) masm.pop(kChangedByC[i]);
  masm.leave();
  masm.ret();
}

// Asks the collector's tables about one reference, which spares most calls of C++.
class Filter {
 public:
  Filter(MacroAssembler& masm, Register object)
      : masm_{masm},
        object_{object},
        table_{object == rax ? rdx : rax},
        index_{object == rcx ? rdx : rcx} {
    masm_.push(table_);
    masm_.push(index_);
    load_table(heap::regions.kind_table());
    masm_.mov(k32, index_, object_);
    masm_.shr(k32, index_, kRegionShift - reference_shift());
    masm_.movzx(index_, k8, Memory{table_, index_, Scale::k1});
  }

  // The first is valid until the second is called.
  void compare_kind(RegionKind kind) { masm_.cmp(k32, index_, raw(kind)); }
  // Sets the carry flag to the object's bit.
  void test_bit(const HeapBitmap& bitmap) {
    constexpr uint32_t kWordShift = std::countr_zero(HeapBitmap::kHeapBytesPerWord);
    load_table(&bitmap.bias());
    masm_.load_object_address(index_, object_);
    masm_.shr(k64, index_, kWordShift);
    masm_.mov(k64, table_, Memory{table_});
    masm_.mov(k64, table_, Memory{table_, index_, Scale::k8});
    masm_.bt(k64, table_, masm_.prescale(object_, index_));
  }

  // On each path that leaves it.
  void end() {
    masm_.pop(index_);
    masm_.pop(table_);
  }

 private:
  void load_table(const void* table) {
    masm_.mov(k64, table_, Immediate{static_cast<int64_t>(address_of(table))});
  }

  MacroAssembler& masm_;
  Register object_;
  Register table_;
  Register index_;
};

void call_with_word(MacroAssembler& masm, Label& subroutine, Register reg) {
  masm.push(reg);
  masm.call(subroutine);
  masm.pop(reg);
  masm.ret();
}

// A slot that leads to an object that stays cannot be healed, so its bit is tested here.
void emit_load(MacroAssembler& masm, Register object, Label& forward) {
  Label done;
  Label collected;
  Label slow;
  Filter filter{masm, object};
  filter.compare_kind(RegionKind::kStayingLarge);
  masm.jcc(kAboveEqual, collected, Distance::kShort);
  masm.bind(done);
  filter.end();
  masm.ret();

  masm.bind(collected);
  filter.compare_kind(RegionKind::kFromYoung);
  masm.jcc(kAboveEqual, slow, Distance::kShort);
  filter.test_bit(heap::regions.object_starts);
  masm.jcc(kBelow, done);
  masm.bind(slow);
  filter.end();
  call_with_word(masm, forward, object);
}

// Takes the reference in the scratch register. Null, new and marked objects need nothing.
void emit_shading(MacroAssembler& masm) {
  Label done;
  Label traced;
  Filter filter{masm, kScratch};
  filter.compare_kind(RegionKind::kFree);
  masm.jcc(kEqual, done, Distance::kShort);
  filter.compare_kind(RegionKind::kEden);
  masm.jcc(kBelow, traced, Distance::kShort);
  filter.compare_kind(RegionKind::kCandidate);
  masm.jcc(kAboveEqual, traced, Distance::kShort);
  masm.bind(done);
  filter.end();
  masm.ret();

  masm.bind(traced);
  filter.test_bit(heap::regions.marks);
  masm.jcc(kBelow, done);
  filter.end();
  emit_preserving_call(masm, heap::marking_barrier);
}

// The heap lies above the window's first 2 GB, and a slot of a null object below.
void emit_overwrite(MacroAssembler& masm, Label& shade) {
  static_assert(kHeapOffset == size_t{INT32_MAX} + 1);
  Label null_object;
  if (has_window_register()) masm.sub(k64, kScratch, kWindowRegister);
  masm.cmp(k64, kScratch, INT32_MAX);
  masm.jcc(kBelowEqual, null_object, Distance::kShort);
  masm.mov(k32, kScratch, Memory::linked(kScratch));
  masm.jmp(shade);
  masm.bind(null_object);
  masm.ret();
}

void emit_weak(MacroAssembler& masm, Register object, Label& shade, Label& judge) {
  masm.mov(k32, kScratch, object);
  masm.test(k8, BROMO_THREAD(barriers), kClearingBarrier);
  masm.jcc(kZero, shade);
  call_with_word(masm, judge, object);
}

}  // namespace

void generate_barrier_stubs() {
  StubAssembler masm;
  Label forward;
  Label judge;
  Label shade;
  masm.bind(forward);
  emit_preserving_call(masm, heap::load_barrier, true);
  masm.bind(judge);
  emit_preserving_call(masm, after_weak_load, true);
  masm.bind(shade);
  emit_shading(masm);

  masm.start_stub(barrier_stubs.overwrite);
  emit_overwrite(masm, shade);
  masm.start_stub(barrier_stubs.exchange);
  emit_preserving_call(masm, before_exchange);
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    const Register object{number};
    if (object == rsp) continue;
    masm.start_stub(barrier_stubs.load[number]);
    emit_load(masm, object, forward);
    masm.start_stub(barrier_stubs.weak[number]);
    emit_weak(masm, object, shade, judge);
  }
  masm.install(CodeKind::kStub, "barriers");
}

}  // namespace bromo::x64
