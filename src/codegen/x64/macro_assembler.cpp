#include "codegen/x64/macro_assembler.h"

#include "base/options.h"
#include "codegen/float_remainder.h"
#include "codegen/x64/barrier_stubs.h"
#include "threads/stubs.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

namespace {

constexpr Register kScratch = kScratchRegister;
constexpr int32_t kLockEntryBytes = sizeof(LockEntry);
constexpr int32_t kSecondaryBytes = sizeof(SecondarySuper);

Immediate header_of(const Class& type) {
  return {Header{type.id()}.word(), RelocationKind::kHeader};
}
Immediate hash_of(const Class& type) {
  return {type.secondary_hash, RelocationKind::kSecondaryHash};
}
Immediate class_space() {
  return {static_cast<int64_t>(address_space.class_space), RelocationKind::kClassSpace};
}

int32_t alignment() { return static_cast<int32_t>(object_alignment()); }

Memory vtable_entry(Register type, Register index) {
  return {type, index, Scale::k4, sizeof(Class)};
}

}  // namespace

// --- Moves

void MacroAssembler::move(Size size, Register to, Source from) {
  if (from.is_immediate()) {
    mov(size, to, from.immediate());
  } else if (size != k64 || !from.operand().is(to)) {
    mov(size, to, from.operand());
  }
}

void MacroAssembler::move(Size size, Memory to, Source from) {
  if (from.is_register()) {
    mov(size, to, from.operand().reg());
  } else if (from.is_immediate() && (size != k64 || fits_int32(from.immediate().value))) {
    mov(size, to, from.immediate());
  } else {
    BROMO_ASSERT(!to.uses(kScratch));
    move(size, kScratch, from);
    mov(size, to, kScratch);
  }
}

void MacroAssembler::load_value(ValueKind kind, Register to, Operand from) {
  switch (kind) {
    case ValueKind::kBoolean:
    case ValueKind::kChar: return movzx(to, size_of(kind), from);
    case ValueKind::kByte:
    case ValueKind::kShort: return movsx(k32, to, size_of(kind), from);
    default: return mov(size_of(kind), to, from);
  }
}

// --- Addresses in objects

Register MacroAssembler::prescale(Register object, Register temp) {
  if (!needs_prescaling()) return object;
  const auto rest = static_cast<Scale>(reference_shift() - raw(Scale::k8));
  lea(k64, temp,
      rest == Scale::k2 ? Memory{object, object, Scale::k1} : Memory::scaled(object, rest));
  return temp;
}

Memory MacroAssembler::field_address(Register object, uint32_t offset, Register temp) {
  return Memory::scaled(prescale(object, temp), Scale::k8, static_cast<int32_t>(offset));
}

Memory MacroAssembler::field_address(Register object, Register offset, Register temp) {
  BROMO_ASSERT(temp != offset);
  return {offset, prescale(object, temp), Scale::k8};
}

Memory MacroAssembler::element_address(Register array, Register index, ValueKind kind,
                                       Register temp) {
  BROMO_ASSERT(temp != index);
  if (size_of(kind) == k8) return field_address(array, index, temp).plus(kArrayElementsOffset);
  load_object_address(temp, array);
  return {temp, index, static_cast<Scale>(size_log2(kind)), kArrayElementsOffset};
}

void MacroAssembler::load_object_address(Register to, Register object) {
  lea(k64, to, field_address(object, 0U, to));
}

// --- Classes

void MacroAssembler::load_class_id(Register to, Register object) {
  const Memory header = field_address(object, 0U, to);
  header_load_offset_ = offset();
  mov(k32, to, header);
  shr(k32, to, Header::ClassBits::kShift);
}

void MacroAssembler::class_from_id(Register id_then_class) {
  shl(k32, id_then_class, kClassGranuleShift);
  add(k32, id_then_class, class_space());
}

void MacroAssembler::load_class(Register to, Register object) {
  load_class_id(to, object);
  class_from_id(to);
}

void MacroAssembler::load_mirror(Register to, Register type) {
  mov(k32, to, BROMO_MEMBER(type, Class, mirror));
}

void MacroAssembler::load_mirror(Register to, const Class& type) {
  mov(k32, to, Memory::absolute(address_of(&type.mirror)));
}

void MacroAssembler::compare_class(Register object, const Class& type) {
  load_class_id(kScratch, object);
  cmp(k32, kScratch, Immediate::class_id(raw(type.id())));
}

void MacroAssembler::test_has_finalizer(Register type) {
  // A bit field has no offsetof.
  Class probe;
  std::memset(static_cast<void*>(&probe), 0, sizeof probe);
  probe.has_finalizer = true;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&probe);
  int32_t offset = offsetof(Class, access);
  while (bytes[offset] == 0) ++offset;
  test(k8, Memory{type, offset}, bytes[offset]);
}

void MacroAssembler::find_secondary(Register subtype, Source hash, Source type, Label& failure) {
  move(k32, kScratch, hash);
  and_(k32, kScratch, BROMO_MEMBER(subtype, Class, secondary_mask));
  add(k32, kScratch, BROMO_MEMBER(subtype, Class, secondary_supers));
  Label probe;
  bind(probe);
  cmp(k32, Memory{kScratch}, 0);
  jcc(kEqual, failure);
  add(k32, kScratch, kSecondaryBytes);
  const Memory probed{kScratch, -kSecondaryBytes};
  if (type.is_immediate()) {
    cmp(k32, probed, type.immediate());
  } else {
    cmp(k32, probed, type.operand().reg());
  }
  jcc(kNotEqual, probe);
}

void MacroAssembler::check_subtype(Register subtype, const Class& type, Label& failure) {
  if (!type.is_primary()) {
    find_secondary(subtype, hash_of(type), Immediate::metadata(&type), failure);
    return;
  }
  const int32_t entry = type.depth * int32_t{sizeof(Link<Class>)};
  cmp(k32, BROMO_MEMBER(subtype, Class, display).plus(entry), Immediate::metadata(&type));
  jcc(kNotEqual, failure);
}

void MacroAssembler::check_subtype(Register subtype, Register type, Label& failure) {
  // A secondary type's depth leads just past the display, to a link that is never a class.
  static_assert(offsetof(Class, display) == 0 &&
                offsetof(Class, secondary_supers) == kDisplaySize * sizeof(Link<Class>));
  Label success;
  movzx(kScratch, k8, BROMO_MEMBER(type, Class, depth));
  cmp(k32, type, Memory{subtype, kScratch, Scale::k4});
  jcc(kEqual, success, Distance::kShort);
  cmp(k32, kScratch, kDisplaySize);
  jcc(kNotEqual, failure);
  find_secondary(subtype, BROMO_MEMBER(type, Class, secondary_hash), type, failure);
  bind(success);
}

void MacroAssembler::load_virtual_method(Register to, Register type, uint32_t vtable_index) {
  const auto entry = static_cast<int32_t>(vtable_index * sizeof(Link<Method>));
  mov(k32, to, vtable_entry(type, kNoRegister).plus(entry));
}

void MacroAssembler::load_interface_method(Register to, Register type, const Class& interface,
                                           uint32_t itable_index, Label& not_implemented) {
  find_secondary(type, hash_of(interface), Immediate::metadata(&interface), not_implemented);
  mov(k32, to, BROMO_MEMBER(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  mov(k32, to, Memory{to, static_cast<int32_t>(itable_index * sizeof(Link<Method>))});
}

void MacroAssembler::select_virtual_method(Register method, Register type) {
  movzx(method, k16, BROMO_MEMBER(method, Method, dispatch_index));
  mov(k32, method, vtable_entry(type, method));
}

void MacroAssembler::select_interface_method(Register method, Register type, Register temp,
                                             Label& not_implemented) {
  mov(k32, temp, BROMO_MEMBER(method, Method, holder));
  find_secondary(type, BROMO_MEMBER(temp, Class, secondary_hash), temp, not_implemented);
  mov(k32, temp, BROMO_MEMBER(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  movzx(method, k16, BROMO_MEMBER(method, Method, dispatch_index));
  mov(k32, method, Memory{temp, method, Scale::k4});
}

// --- Allocation

void MacroAssembler::claim_allocation(Label& slow) {
  cmp(k64, kScratch, BROMO_THREAD(allocation_limit));
  jcc(kAbove, slow);
  mov(k64, BROMO_THREAD(allocation_top), kScratch);
  // The next buffer usually follows this one, and zeroing it stalls unless it is in the cache.
  constexpr int32_t kBufferBytes = 32 * kKiB;
  prefetch(Prefetch::kLevel2, Memory{kScratch, kBufferBytes});
}

void MacroAssembler::store_header(Register address, Register type) {
  mov(k32, kScratch, type);
  sub(k32, kScratch, class_space());
  shl(k32, kScratch, Header::ClassBits::kShift - kClassGranuleShift);
  mov(k32, Memory{address}, kScratch);
}

void MacroAssembler::allocate_instance(Register result, const Class& type, Label& slow) {
  mov(k64, result, BROMO_THREAD(allocation_top));
  lea(k64, kScratch, Memory{result, static_cast<int32_t>(type.instance_size())});
  claim_allocation(slow);
  mov(k32, Memory{result}, header_of(type));
  shr(k64, result, reference_shift());
}

void MacroAssembler::allocate_instance(Register result, Register type, Label& slow) {
  mov(k64, result, BROMO_THREAD(allocation_top));
  mov(k32, kScratch, BROMO_MEMBER(type, Class, fields_end));
  lea(k64, kScratch, Memory{result, kScratch, Scale::k1, alignment() - 1});
  and_(k64, kScratch, -alignment());
  claim_allocation(slow);
  store_header(result, type);
  shr(k64, result, reference_shift());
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
  shr(k64, result, reference_shift());
}

void MacroAssembler::allocate_array(Register result, Register type, ValueKind element,
                                    Register length, Label& slow) {
  start_array(result, element, length, slow);
  store_header(result, type);
  shr(k64, result, reference_shift());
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
  shr(k64, result, reference_shift());
}

// --- Monitors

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

// --- Barriers

void MacroAssembler::detour(Condition condition, const SlowPath& path) {
  SlowPath& added = slow_paths_.emplace_back(path);
  jcc(condition, added.entry);
  bind(added.resume);
}

void MacroAssembler::detour_if_armed(uint8_t barriers, const SlowPath& path) {
  if (!options().concurrent_collection) return;
  test(k8, BROMO_THREAD(barriers), barriers);
  detour(kNotZero, path);
}

void MacroAssembler::load_reference(Register to, Memory slot) {
  BROMO_ASSERT(to != kScratch);
  mov(k32, to, slot);
  load_barrier(to, slot);
}

void MacroAssembler::load_barrier(Register loaded, Memory slot) {
  if (!options().concurrent_collection) return;
  cmp(k32, loaded, BROMO_THREAD(forwarding_floor));
  detour(kAbove, {SlowPath::Kind::kLoad, loaded, slot});
}

void MacroAssembler::marking_barrier(Memory slot) {
  detour_if_armed(kMarkingBarrier, {SlowPath::Kind::kOverwrite, kNoRegister, slot});
}

void MacroAssembler::keep_alive(Register object) {
  detour_if_armed(kMarkingBarrier | kClearingBarrier, {SlowPath::Kind::kKeepAlive, object});
}

void MacroAssembler::mark_card(Memory slot) {
  lea(k64, kScratch, slot);
  shr(k64, kScratch, kCardShift);
  add(k64, kScratch, BROMO_THREAD(card_table));
  mov(k8, Memory{kScratch}, kDirtyCard);
}

uint32_t MacroAssembler::store_reference(Memory slot, Source value) {
  BROMO_ASSERT(value.is_immediate() || value.is_register());
  marking_barrier(slot);
  const uint32_t store_offset = offset();
  move(k32, slot, value);
  if (!value.is_immediate()) mark_card(slot);
  return store_offset;
}

// Both heal the slot first, so that it holds the form that registers have.
void MacroAssembler::compare_and_exchange_reference(Memory slot, Register value) {
  detour_if_armed(kLoadBarrier | kMarkingBarrier, {SlowPath::Kind::kHeal, kNoRegister, slot});
  lock_cmpxchg(k32, slot, value);
  Label failed;
  jcc(kNotEqual, failed, Distance::kShort);
  mark_card(slot);
  cmp(k32, rax, rax);
  bind(failed);
}

void MacroAssembler::exchange_reference(Memory slot, Register value) {
  BROMO_ASSERT(!slot.uses(value));
  detour_if_armed(kLoadBarrier | kMarkingBarrier, {SlowPath::Kind::kHeal, kNoRegister, slot});
  xchg(k32, slot, value);
  mark_card(slot);
}

void MacroAssembler::store_load_fence() {
  // Cheaper than mfence. The word is far enough below the stack pointer not to be in use.
  constexpr int32_t kIdleWord = -64;
  lock();
  add(k32, Memory{rsp, kIdleWord}, 0);
}

void MacroAssembler::emit_slow_paths() {
  for (SlowPath& path : slow_paths_) {
    bind(path.entry);
    emit_slow_path(path);
    jmp(path.resume);
  }
  slow_paths_.clear();
}

void MacroAssembler::emit_slow_path(const SlowPath& path) {
  switch (path.kind) {
    case SlowPath::Kind::kLoad:
      if (path.slot.uses(path.reg)) {
        xor_(k32, kScratch, kScratch);
      } else {
        lea(k64, kScratch, path.slot);
      }
      return call(barrier_stubs.load[raw(path.reg)]);
    case SlowPath::Kind::kHeal: lea(k64, kScratch, path.slot); return call(barrier_stubs.exchange);
    case SlowPath::Kind::kOverwrite:
      push(kScratch);
      lea(k64, kScratch, path.slot);
      call(barrier_stubs.overwrite);
      return pop(kScratch);
    case SlowPath::Kind::kKeepAlive: return call(barrier_stubs.weak[raw(path.reg)]);
    case SlowPath::Kind::kRecursiveLock:
      return mov(k32, BROMO_MEMBER(kScratch, LockEntry, is_recursive), 1);
    case SlowPath::Kind::kSaturate: return emit_saturation(path);
  }
}

// --- Frames, polls and calls

void MacroAssembler::check_stack(uint32_t frame_bytes) {
  lea(k64, kScratch, Memory{rsp, -static_cast<int32_t>(frame_bytes)});
  cmp(k64, kScratch, BROMO_THREAD(stack_limit));
  jcc(kBelow, stubs.stack_overflow);
}

void MacroAssembler::enter_frame() {
  push(rbp);
  mov(k64, rbp, rsp);
}

void MacroAssembler::poll(Label& slow) {
  cmp(k64, rsp, BROMO_THREAD(poll_word));
  jcc(kAbove, slow);
}

void MacroAssembler::return_from_frame(bool result_is_reference) {
  leave();
  cmp(k64, rsp, BROMO_THREAD(poll_word));
  jcc(kAbove, stubs.poll_at_return[result_is_reference ? 1 : 0]);
  ret();
}

void MacroAssembler::call_method() { call(BROMO_MEMBER(kMethodRegister, Method, entry)); }

void MacroAssembler::jump_to_method() {
  test(k8, BROMO_THREAD(observation), kOnlyInterpret);
  jcc(kNotZero, stubs.enter_method);
  jmp(BROMO_MEMBER(kMethodRegister, Method, entry));
}

void MacroAssembler::call_method(const Method& method) {
  mov(k32, kMethodRegister, Immediate::metadata(&method));
  call_method();
}

void MacroAssembler::call_runtime(Immediate function, std::initializer_list<Source> arguments) {
  prepare_runtime_call(function, arguments);
  call(stubs.call_runtime);
}

void MacroAssembler::prepare_runtime_call(Immediate function,
                                          std::initializer_list<Source> arguments) {
  Memory word = BROMO_THREAD(runtime_arguments);
  for (const Source& argument : arguments) {
    move(k64, word, argument);
    word = word.plus(sizeof(uint64_t));
  }
  mov(k64, kScratch, function);
}

void MacroAssembler::call_leaf(Immediate function) {
  mov(k64, kScratch, rsp);
  and_(k64, rsp, -16);
  push(kScratch);
  push(kScratch);
  mov(k64, kScratch, function);
  call(kScratch);
  pop(rsp);
}

// --- Arithmetic

void MacroAssembler::float_to_integer(Size size, Register to, Precision precision,
                                      XmmRegister from) {
  cvt_float_to_int(size, to, precision, from);
  cmp(size, to, 1);  // Overflows only for the least integer.
  detour(kOverflow, {SlowPath::Kind::kSaturate, to, Memory{kNoRegister}, from, size, precision});
}

// The result is the least integer so far: right for a negative number, and the complement of what
// is right for a positive one.
void MacroAssembler::emit_saturation(const SlowPath& path) {
  const Size float_size = path.precision == Precision::kSingle ? k32 : k64;
  mov_bits(float_size, kScratch, path.from);
  not_(float_size, kScratch);
  sar(float_size, kScratch, float_size == k32 ? 31 : 63);
  movsx(k64, kScratch, k8, kScratch);
  xor_(path.size, path.reg, kScratch);
  xor_(k32, kScratch, kScratch);
  ucomis(path.precision, path.from, path.from);
  cmov(kParity, path.size, path.reg, kScratch);
}

void MacroAssembler::divide(Size size, Register divisor) {
  // The instruction faults on the least integer divided by -1.
  Label ordinary;
  Label done;
  cmp(size, divisor, -1);
  jcc(kNotEqual, ordinary, Distance::kShort);
  neg(size, rax);
  xor_(k32, rdx, rdx);
  jmp(done, Distance::kShort);
  bind(ordinary);
  sign_extend_rax(size);
  idiv(size, divisor);
  bind(done);
}

void MacroAssembler::float_remainder(Precision precision) {
  if (precision == Precision::kSingle) {
    call_leaf(codegen::remainder_of_floats);
  } else {
    call_leaf(codegen::remainder_of_doubles);
  }
}

void MacroAssembler::compare_floats(Register to, Precision precision, XmmRegister left,
                                    XmmRegister right, int unordered) {
  // A NaN reads as "below", so comparing the other way round and negating makes it 1.
  if (unordered < 0) {
    ucomis(precision, left, right);
  } else {
    ucomis(precision, right, left);
  }
  setcc(kAbove, to);
  movzx(to, k8, to);
  sbb(k32, to, 0);
  if (unordered > 0) neg(k32, to);
}

void MacroAssembler::sign_of_comparison(Register to) {
  setcc(kGreater, to);
  setcc(kLess, kScratch);
  sub(k8, to, kScratch);
  movsx(k32, to, k8, to);
}

}  // namespace bromo::x64
