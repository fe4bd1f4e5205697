// Locking and unlocking without contention.
#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

namespace {

constexpr int32_t kLockEntryBytes = sizeof(LockEntry);
constexpr int32_t kHeldBits = Header::LockBits::encode(LockState::kHeld);

}  // namespace

// From free to held, or from held to free.
void JavaMasm::change_lock_state(Register object, LockState to, Label& failed) {
  const bool is_locking = to == LockState::kHeld;
  const Register free_word = is_locking ? kExpectedRegister : kScratch;
  const Register held_word = is_locking ? kScratch : kExpectedRegister;
  const MemoryOrder order = is_locking ? MemoryOrder::kAcquire : MemoryOrder::kRelease;

  // The exchange takes both free registers, so the object's own is prescaled meanwhile.
  const Memory header = field_address(object, 0U, object);
  load(k32, free_word, header);
  bit_and(k32, free_word, free_word, static_cast<int32_t>(~Header::LockBits::kMask));
  add(k32, held_word, free_word, kHeldBits);
  if (!needs_prescaling()) return compare_and_exchange(k32, header, kScratch, order, failed);

  compare_and_exchange(k32, header, kScratch, order);
  shift(ShiftKind::kRight, k64, object, object, reference_shift() - raw(Scale::k8));
  binary(BinaryOp::kXor, k32, kScratch, kScratch, kHeldBits);  // The word that was expected.
  branch(kNotEqual, k32, kExpectedRegister, kScratch, failed);
}

void JavaMasm::lock_object(Register object, Label& slow) {
  BROMO_ASSERT(object != kExpectedRegister);
  load(k64, kScratch, BROMO_THREAD(lock_top));
  branch(kAboveEqual, k64, kScratch, BROMO_THREAD(lock_limit), slow);
  // A register's zero upper half makes the entry not recursive. It counts once the top moves.
  store(k64, Memory{kScratch}, object);
  SlowPath recursive{SlowPath::Kind::kRecursiveLock};
  branch(kEqual, k32, Memory{kScratch, -kLockEntryBytes}, object, recursive.entry);

  change_lock_state(object, LockState::kHeld, slow);

  bind(recursive.resume);
  slow_paths_.push_back(recursive);
  update(BinaryOp::kAdd, k64, BROMO_THREAD(lock_top), kLockEntryBytes);
}

void JavaMasm::unlock_object(Register object, Label& slow) {
  BROMO_ASSERT(object != kExpectedRegister);
  load(k64, kScratch, BROMO_THREAD(lock_top));
  branch(kNotEqual, k32, BROMO_MEMBER(kScratch, LockEntry, object).plus(-kLockEntryBytes), object,
         slow);
  Label released;
  branch_if_not_zero(k32, BROMO_MEMBER(kScratch, LockEntry, is_recursive).plus(-kLockEntryBytes),
                     released, Distance::kShort);

  change_lock_state(object, LockState::kFree, slow);

  bind(released);
  update(BinaryOp::kSubtract, k64, BROMO_THREAD(lock_top), kLockEntryBytes);
}

void JavaMasm::set_lock_mark() {
  load(k32, kScratch, BROMO_THREAD(lock_top));
  subtract(k32, kScratch, kScratch, BROMO_THREAD(lock_base));
  store(k32, BROMO_FRAME(lock_mark), kScratch);
}

}  // namespace bromo::codegen
