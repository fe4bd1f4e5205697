// Locking and unlocking without contention.
#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

namespace {

constexpr int32_t kLockEntryBytes = sizeof(LockEntry);

}  // namespace

void MacroAssembler::swap_lock_state(Register object, Register free_word, Register held_word) {
  // The exchange takes both free registers, so the object's own holds the address meanwhile.
  if (needs_prescaling()) push(object);
  const Memory header = field_address(object, 0U, object);
  mov(k32, free_word, header);
  and_(k32, free_word, static_cast<int32_t>(~Header::LockBits::kMask));
  lea(k32, held_word, Memory{free_word, Header::LockBits::encode(LockState::kHeld)});
  lock_cmpxchg(k32, header, kScratch);
  if (needs_prescaling()) pop(object);
}

void MacroAssembler::lock_object(Register object, Label& slow) {
  BROMO_ASSERT(object != rax);
  mov(k64, kScratch, BROMO_THREAD(lock_top));
  cmp(k64, kScratch, BROMO_THREAD(lock_limit));
  jcc(kAboveEqual, slow);
  // A register's zero upper half makes the entry not recursive. It counts once the top moves.
  mov(k64, Memory{kScratch}, object);
  cmp(k32, Memory{kScratch, -kLockEntryBytes}, object);
  SlowPath recursive{SlowPath::Kind::kRecursiveLock};
  jcc(kEqual, recursive.entry);

  swap_lock_state(object, /*free_word=*/rax, /*held_word=*/kScratch);
  jcc(kNotEqual, slow);

  bind(recursive.resume);
  slow_paths_.push_back(recursive);
  add(k64, BROMO_THREAD(lock_top), kLockEntryBytes);
}

void MacroAssembler::unlock_object(Register object, Label& slow) {
  BROMO_ASSERT(object != rax);
  mov(k64, kScratch, BROMO_THREAD(lock_top));
  cmp(k32, BROMO_MEMBER(kScratch, LockEntry, object).plus(-kLockEntryBytes), object);
  jcc(kNotEqual, slow);
  Label released;
  cmp(k32, BROMO_MEMBER(kScratch, LockEntry, is_recursive).plus(-kLockEntryBytes), 0);
  jcc(kNotEqual, released, Distance::kShort);

  swap_lock_state(object, /*free_word=*/kScratch, /*held_word=*/rax);
  jcc(kNotEqual, slow);

  bind(released);
  sub(k64, BROMO_THREAD(lock_top), kLockEntryBytes);
}

void MacroAssembler::set_lock_mark() {
  mov(k32, kScratch, BROMO_THREAD(lock_top));
  sub(k32, kScratch, BROMO_THREAD(lock_base));
  mov(k32, BROMO_FRAME(lock_mark), kScratch);
}

}  // namespace bromo::x64
