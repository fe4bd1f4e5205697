// Locking and unlocking without contention.
#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

namespace {

constexpr int32_t kLockEntryBytes = sizeof(LockEntry);
constexpr int32_t kHeldBits = Header::LockBits::encode(LockState::kHeld);
constexpr int32_t kReservationBits = Header::kReservationMask;

}  // namespace

void JavaMasm::change_lock_state(Register object, LockChange change, Label& failed) {
  const bool is_locking = change != LockChange::kUnlock;
  const bool is_reserving = change == LockChange::kReserve;
  const Register free_word = is_locking ? kExpectedRegister : kScratch;
  const Register held_word = is_locking ? kScratch : kExpectedRegister;
  const MemoryOrder order = is_locking ? MemoryOrder::kAcquire : MemoryOrder::kRelease;

  // The exchange takes both free registers, so the object's own is prescaled meanwhile.
  const Memory header = field_address(object, 0U, object);
  load(k32, free_word, header);
  if (is_reserving) {
    binary(BinaryOp::kOr, k32, held_word, free_word, kReservationBits);
    bit_and(k32, held_word, held_word, BROMO_THREAD(reserved_header));
    bit_and(k32, free_word, free_word, ~kReservationBits);
  } else {
    bit_and(k32, free_word, free_word, static_cast<int32_t>(~Header::LockBits::kMask));
    add(k32, held_word, free_word, kHeldBits);
  }
  if (!needs_prescaling()) return compare_and_exchange(k32, header, kScratch, order, failed);

  compare_and_exchange(k32, header, kScratch, order);
  shift(ShiftKind::kRight, k64, object, object, reference_shift() - raw(Scale::k8));
  // The word that was expected.
  if (is_reserving) {
    bit_and(k32, kScratch, kScratch, ~kReservationBits);
  } else {
    binary(BinaryOp::kXor, k32, kScratch, kScratch, kHeldBits);
  }
  branch(kNotEqual, k32, kExpectedRegister, kScratch, failed);
}

void JavaMasm::lock_object(Register object, Label& slow) {
  BROMO_ASSERT(object != kExpectedRegister);
  constexpr Register kHeader = kExpectedRegister;
  const Memory is_recursive = BROMO_MEMBER(kScratch, LockEntry, is_recursive);
  Label ordinary;
  Label entered;
  load(k64, kScratch, BROMO_THREAD(lock_top));
  branch(kAboveEqual, k64, kScratch, BROMO_THREAD(lock_limit), slow);
  // The entry counts once the top moves.
  store(k32, BROMO_MEMBER(kScratch, LockEntry, object), object);
  store(k32, is_recursive, 1);
  load(k32, kHeader, field_address(object, 0U, kHeader));
  binary(BinaryOp::kOr, k32, kHeader, kHeader, ~kReservationBits);
  branch(kEqual, k32, kHeader, BROMO_THREAD(reserved_header), entered);
  branch(kEqual, k32, Memory{kScratch, -kLockEntryBytes}, object, entered);
  branch(kNotEqual, k32, kHeader, BROMO_THREAD(reservable_header), ordinary, Distance::kShort);
  change_lock_state(object, LockChange::kReserve, slow);
  jump(entered, Distance::kShort);

  bind(ordinary);
  store(k32, is_recursive, 0);
  change_lock_state(object, LockChange::kLock, slow);

  bind(entered);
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

  change_lock_state(object, LockChange::kUnlock, slow);

  bind(released);
  update(BinaryOp::kSubtract, k64, BROMO_THREAD(lock_top), kLockEntryBytes);
}

void JavaMasm::set_lock_mark() {
  load(k32, kScratch, BROMO_THREAD(lock_top));
  subtract(k32, kScratch, kScratch, BROMO_THREAD(lock_base));
  store(k32, BROMO_FRAME(lock_mark), kScratch);
}

}  // namespace bromo::codegen
