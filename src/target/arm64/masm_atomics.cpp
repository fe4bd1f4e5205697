// Masm's atomics and fences: one instruction with LSE, and otherwise a loop of an exclusive load
// and an exclusive store.
//
// An LSE update that both acquires and releases is a full barrier. Such a loop is not, since an
// earlier and a later access may meet between its load and its store, so a fence follows it.
#include "target/arm64/cpu_features.h"
#include "target/masm.h"

namespace bromo {

using namespace arm64;
using enum Size;

namespace {

constexpr Register kOld = kValueTemp;
constexpr Register kFailed = kSpareTemp;

constexpr Ordering ordering_of(MemoryOrder order) {
  return {.acquires = order == MemoryOrder::kAcquire || order == MemoryOrder::kSequential,
          .releases = order == MemoryOrder::kRelease || order == MemoryOrder::kSequential};
}

// `new_value()` finds the old one in kOld. It may leave the loop. Returns the offset of the load.
uint32_t exclusive_loop(Assembler& assembler, Size size, Register address, MemoryOrder order,
                        auto new_value) {
  Label retry;
  assembler.emit_veneers_if_due(8);
  assembler.bind(retry);
  assembler.ldxr(size, kOld, address, ordering_of(order).acquires);
  const uint32_t access = assembler.last_instruction();
  assembler.stxr(size, kFailed, new_value(), address, ordering_of(order).releases);
  assembler.cbz(false, k32, kFailed, retry);
  if (order == MemoryOrder::kSequential) assembler.dmb(Barrier::kAll);
  return access;
}

// Leaves what the memory held in kOld, and the flags equal if it stored.
uint32_t compare_and_swap(Assembler& assembler, Size size, Memory at, Register value,
                          MemoryOrder order) {
  const Register address = assembler.address_in_register(at);
  if (cpu_features().lse) {
    assembler.mov(size, kOld, kExpectedRegister);
    assembler.cas(size, kOld, value, address, ordering_of(order));
    const uint32_t access = assembler.last_instruction();
    assembler.cmp(size, kOld, kExpectedRegister);
    return access;
  }
  Label differs;
  const uint32_t access = exclusive_loop(assembler, size, address, order, [&] {
    assembler.cmp(size, kOld, kExpectedRegister);
    assembler.b(Condition::kNotEqual, differs);
    return value;
  });
  assembler.bind(differs);
  return access;
}

}  // namespace

uint32_t Masm::compare_and_exchange(Size size, Memory at, Register value, MemoryOrder order) {
  const uint32_t access = compare_and_swap(assembler_, size, at, value, order);
  move(size, kExpectedRegister, kOld);
  return access;
}

void Masm::compare_and_exchange(Size size, Memory at, Register value, MemoryOrder order,
                                Label& failed, Distance) {
  compare_and_exchange(size, at, value, order);
  assembler_.branch(Condition::kNotEqual, failed);
}

uint32_t Masm::compare_and_set(Size size, Memory at, Register value, MemoryOrder order) {
  const uint32_t access = compare_and_swap(assembler_, size, at, value, order);
  assembler_.cset(kExpectedRegister, Condition::kEqual);
  return access;
}

uint32_t Masm::exchange(Size size, Memory at, Register value, MemoryOrder order) {
  const Register address = assembler_.address_in_register(at);
  if (cpu_features().lse) {
    assembler_.atomic(AtomicOp::kSwp, size, value, value, address, ordering_of(order));
    return assembler_.last_instruction();
  }
  const uint32_t access = exclusive_loop(assembler_, size, address, order, [&] { return value; });
  move(size, value, kOld);
  return access;
}

uint32_t Masm::fetch_and_add(Size size, Memory at, Register value, MemoryOrder order) {
  const Register address = assembler_.address_in_register(at);
  if (cpu_features().lse) {
    assembler_.atomic(AtomicOp::kLdadd, size, value, value, address, ordering_of(order));
    return assembler_.last_instruction();
  }
  const uint32_t access = exclusive_loop(assembler_, size, address, order, [&] {
    add(size, kOld, kOld, value);
    return kOld;
  });
  subtract(size, value, kOld, value);
  return access;
}

void Masm::fence(Fence fence) {
  assembler_.dmb(fence == Fence::kAcquire      ? Barrier::kLoads
                 : fence == Fence::kStoreStore ? Barrier::kStores
                                               : Barrier::kAll);
}

// On a core that runs one thread, `yield` takes no time at all.
void Masm::spin_hint() { assembler_.isb(); }

}  // namespace bromo
