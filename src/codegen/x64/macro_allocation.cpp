// Allocation from the thread's buffer.
#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

namespace {

Immediate header_of(const Class& type) {
  return {Header{type.id()}.word(), RelocationKind::kHeader};
}

int32_t alignment() { return static_cast<int32_t>(object_alignment()); }

}  // namespace

void MacroAssembler::claim_allocation(Label& slow) {
  cmp(k64, kScratch, BROMO_THREAD(allocation_limit));
  jcc(kAbove, slow);
  mov(k64, BROMO_THREAD(allocation_top), kScratch);
  // The next buffer usually follows this one, and zeroing it stalls unless it is in the cache.
  constexpr int32_t kBufferBytes = 32 * kKiB;
  prefetch(Prefetch::kLevel2, Memory{kScratch, kBufferBytes});
}

void MacroAssembler::finish_allocation(Register address_then_reference) {
  if (has_window_register()) sub(k64, address_then_reference, kWindowRegister);
  shr(k64, address_then_reference, reference_shift());
}

void MacroAssembler::allocate_instance(Register result, const Class& type, Label& slow) {
  mov(k64, result, BROMO_THREAD(allocation_top));
  lea(k64, kScratch, Memory{result, static_cast<int32_t>(type.instance_size())});
  claim_allocation(slow);
  mov(k32, Memory{result}, header_of(type));
  finish_allocation(result);
}

void MacroAssembler::allocate_instance(Register result, Register type, Label& slow) {
  mov(k64, result, BROMO_THREAD(allocation_top));
  mov(k32, kScratch, BROMO_LINKED(type, Class, fields_end));
  lea(k64, kScratch, Memory{result, kScratch, Scale::k1, alignment() - 1});
  and_(k64, kScratch, -alignment());
  claim_allocation(slow);
  store_header(result, type);
  finish_allocation(result);
}

// Taken as unsigned, a negative length asks for at least 2 GB, which no buffer has.
void MacroAssembler::start_array(Register result, ValueKind element, Register length, Label& slow) {
  const auto scale = static_cast<Scale>(size_log2(element));
  const int32_t rounding = (1 << raw(scale)) == alignment() ? 0 : alignment() - 1;
  mov(k64, result, BROMO_THREAD(allocation_top));
  lea(k64, kScratch, Memory{result, length, scale, int32_t{kArrayElementsOffset} + rounding});
  if (rounding != 0) and_(k64, kScratch, -alignment());
  claim_allocation(slow);
  mov(k32, Memory{result, kArrayLengthOffset}, length);
}

void MacroAssembler::allocate_array(Register result, const Class& type, Register length,
                                    Label& slow) {
  start_array(result, type.element_kind, length, slow);
  mov(k32, Memory{result}, header_of(type));
  finish_allocation(result);
}

void MacroAssembler::allocate_array(Register result, Register type, ValueKind element,
                                    Register length, Label& slow) {
  start_array(result, element, length, slow);
  store_header(result, type);
  finish_allocation(result);
}

void MacroAssembler::allocate_array(Register result, const Class& type, int32_t length,
                                    Label& slow) {
  const int64_t elements = int64_t{length} * size_in_bytes(type.element_kind);
  const int64_t bytes = align_up(kArrayElementsOffset + elements, object_alignment());
  if (length < 0 || !fits_int32(bytes)) return jmp(slow);
  mov(k64, result, BROMO_THREAD(allocation_top));
  lea(k64, kScratch, Memory{result, static_cast<int32_t>(bytes)});
  claim_allocation(slow);
  mov(k32, Memory{result}, header_of(type));
  if (length != 0) mov(k32, Memory{result, kArrayLengthOffset}, length);
  finish_allocation(result);
}

}  // namespace bromo::x64
