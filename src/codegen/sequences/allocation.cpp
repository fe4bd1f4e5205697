// Allocation from the thread's buffer.
#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

namespace {

Immediate header_of(const Class& type) {
  return {Header{type.id()}.word(), RelocationKind::kHeader};
}

int32_t alignment() { return static_cast<int32_t>(object_alignment()); }

}  // namespace

void JavaMasm::claim_allocation(Label& slow) {
  branch(kAbove, k64, kScratch, BROMO_THREAD(allocation_limit), slow);
  store(k64, BROMO_THREAD(allocation_top), kScratch);
  // The next buffer usually follows this one, and zeroing it stalls unless it is in the cache.
  constexpr int32_t kBufferBytes = 32 * kKiB;
  prefetch(Memory{kScratch, kBufferBytes});
}

void JavaMasm::finish_allocation(Register address_then_reference) {
  // A racing thread that gets the reference must find the header, the length and the zeros.
  if (!std::exchange(defers_allocation_fence_, false)) fence(Fence::kStoreStore);
  const Register object = address_then_reference;
  if (has_window_register()) subtract(k64, object, object, kWindowRegister);
  if (references_are_scaled()) shift(ShiftKind::kRight, k64, object, object, reference_shift());
}

void JavaMasm::allocate_instance(Register result, const Class& type, Label& slow) {
  load(k64, result, BROMO_THREAD(allocation_top));
  add(k64, kScratch, result, type.instance_size());
  claim_allocation(slow);
  store(k32, Memory{result}, header_of(type));
  finish_allocation(result);
}

void JavaMasm::allocate_instance(Register result, Register type, Label& slow) {
  load(k64, result, BROMO_THREAD(allocation_top));
  load(k32, kScratch, BROMO_LINKED(type, Class, fields_end));
  load_address(k64, kScratch, Memory{result, kScratch, Scale::k1, alignment() - 1});
  bit_and(k64, kScratch, kScratch, -alignment());
  claim_allocation(slow);
  store_header(result, type);
  finish_allocation(result);
}

// Taken as unsigned, a negative length asks for at least 2 GB, which no buffer has.
void JavaMasm::start_array(Register result, ValueKind element, Register length, Label& slow) {
  const auto scale = static_cast<Scale>(size_log2(element));
  const int32_t rounding = (1 << raw(scale)) == alignment() ? 0 : alignment() - 1;
  load(k64, result, BROMO_THREAD(allocation_top));
  load_address(k64, kScratch,
               Memory{result, length, scale, int32_t{kArrayElementsOffset} + rounding});
  if (rounding != 0) bit_and(k64, kScratch, kScratch, -alignment());
  claim_allocation(slow);
  store(k32, Memory{result, kArrayLengthOffset}, length);
}

void JavaMasm::allocate_array(Register result, const Class& type, Register length, Label& slow) {
  start_array(result, type.element_kind, length, slow);
  store(k32, Memory{result}, header_of(type));
  finish_allocation(result);
}

void JavaMasm::allocate_array(Register result, Register type, ValueKind element, Register length,
                              Label& slow) {
  start_array(result, element, length, slow);
  store_header(result, type);
  finish_allocation(result);
}

void JavaMasm::allocate_array(Register result, const Class& type, int32_t length, Label& slow) {
  const int64_t elements = int64_t{length} * size_in_bytes(type.element_kind);
  const int64_t bytes = align_up(kArrayElementsOffset + elements, object_alignment());
  if (length < 0 || !fits_int32(bytes)) return jump(slow);
  load(k64, result, BROMO_THREAD(allocation_top));
  add(k64, kScratch, result, bytes);
  claim_allocation(slow);
  store(k32, Memory{result}, header_of(type));
  if (length != 0) store(k32, Memory{result, kArrayLengthOffset}, length);
  finish_allocation(result);
}

}  // namespace bromo::codegen
