#include "codegen/foreign_stubs.h"

#include <algorithm>
#include <cerrno>
#include <map>

#include "base/mutex.h"
#include "code/installer.h"
#include "codegen/x64/native_calls.h"

namespace bromo::x64 {
namespace {

using codegen::ForeignArgument;
using codegen::ForeignPlace;
using codegen::ForeignSignature;
using PlaceKind = ForeignPlace::Kind;
using enum Size;

// The library gives a vector register this much of a return buffer, and reads its low half.
constexpr int32_t kVectorResultBytes = 16;
constexpr int32_t kReturnBufferBytes = 2 * kVectorResultBytes;

Register integer_register(ForeignPlace place) { return static_cast<Register>(place.index); }
XmmRegister vector_register(ForeignPlace place) { return static_cast<XmmRegister>(place.index); }

uint32_t slots_of(const ForeignSignature& signature) {
  uint32_t slots = 0;
  for (const ForeignArgument& argument : signature.arguments) slots += slot_count(argument.kind);
  return slots;
}

// Visits each result with its part of the return buffer.
void for_each_result(const ForeignSignature& signature, Memory buffer, auto visit) {
  for (const ForeignPlace place : signature.results) {
    visit(place, buffer);
    buffer = buffer.plus(place.kind == PlaceKind::kVector ? kVectorResultBytes : kSlotBytes);
  }
}

void load_register(MacroAssembler& masm, ForeignPlace to, Operand from) {
  if (to.kind == PlaceKind::kVector) return masm.mov_bits(k64, vector_register(to), from);
  BROMO_CHECK(to.kind == PlaceKind::kInteger);
  masm.mov(k64, integer_register(to), from);
}

void store_register(MacroAssembler& masm, Memory to, ForeignPlace from) {
  if (from.kind == PlaceKind::kVector) return masm.mov_bits(k64, to, vector_register(from));
  BROMO_CHECK(from.kind == PlaceKind::kInteger);
  masm.mov(k64, to, integer_register(from));
}

void capture_errno(int* buffer) { *buffer = errno; }

// The frame is that of the linkToNative method. It needs no check of the stack: the caller's frame
// has passed one, and this one is small beside the room that is kept for C.
class Downcall {
 public:
  Downcall(MacroAssembler& masm, const ForeignSignature& signature)
      : masm_{masm}, signature_{signature}, slots_{slots_of(signature)} {}

  void emit() {
    enter_native_frame(masm_, slots_, outgoing_bytes());
    pass_arguments();
    if (!signature_.is_critical) leave_java(masm_);
    masm_.call(kRoleRegisters[ForeignPlace::kTargetAddress]);
    keep_result();
    if (signature_.captures_errno) {
      masm_.mov(k64, kCIntegerRegisters[0], kRoleRegisters[ForeignPlace::kCapturedState]);
      masm_.call_leaf(capture_errno);
    }
    if (!signature_.is_critical) reenter_java(masm_);
    if (signature_.result_kind != ValueKind::kVoid) {
      masm_.load_value(signature_.result_kind, kResultRegister, kKeptResult);
    }
    masm_.return_from_frame(false);
  }

 private:
  // By Role. C keeps all but the first.
  static constexpr Register kRoleRegisters[] = {r10, r12, r13};
  static constexpr Register kKeptResult = rbx;

  uint32_t outgoing_bytes() const {
    uint32_t bytes = 0;
    for (const auto& [kind, place] : signature_.arguments) {
      if (place.kind == PlaceKind::kStack) bytes = std::max(bytes, place.index + kSlotBytes);
    }
    return bytes;
  }

  void pass_arguments() {
    uint32_t slot = 0;
    for (const auto& [kind, place] : signature_.arguments) {
      if (place.kind != PlaceKind::kNone) pass(kind, slot, place);
      slot += slot_count(kind);
    }
  }

  void pass(ValueKind kind, uint32_t slot, ForeignPlace place) {
    const Memory argument = native_frame_argument(slot, slots_);
    if (place.kind == PlaceKind::kVector) {
      return masm_.mov_bits(size_of(kind), vector_register(place), argument);
    }
    const Register to = place.kind == PlaceKind::kInteger ? integer_register(place)
                        : place.kind == PlaceKind::kRole  ? kRoleRegisters[place.index]
                                                          : kScratch;
    masm_.load_value(kind, to, argument);
    if (kind == ValueKind::kReference) {
      // With null, the offset is an address outside the heap.
      Label is_null;
      masm_.test(k32, to, to);
      masm_.jcc(Condition::kZero, is_null, Distance::kShort);
      masm_.load_object_address(to, to);
      masm_.bind(is_null);
      masm_.add(k64, to, native_frame_argument(slot + 1, slots_));
    }
    if (place.kind == PlaceKind::kStack) masm_.mov(k64, Memory{rsp, place.index}, to);
  }

  void keep_result() {
    if (signature_.results.size() > 1) {
      for_each_result(signature_, Memory{kRoleRegisters[ForeignPlace::kReturnBuffer]},
                      [&](ForeignPlace from, Memory to) { store_register(masm_, to, from); });
    } else if (!signature_.results.empty()) {
      const ForeignPlace place = signature_.results.front();
      if (place.kind == PlaceKind::kVector) {
        masm_.mov_bits(k64, kKeptResult, vector_register(place));
      } else {
        masm_.mov(k64, kKeptResult, integer_register(place));
      }
    }
  }

  MacroAssembler& masm_;
  const ForeignSignature& signature_;
  uint32_t slots_;
};

// An upcall stub loads these two, which C passes nothing in, and jumps to its signature's adapter.
constexpr Register kUpcallTarget = r10;
constexpr Register kUpcallFunction = r11;

// A C function. From the stack pointer up, its frame has Java's slots and then the return buffer.
void emit_upcall_adapter(MacroAssembler& masm, const ForeignSignature& signature) {
  constexpr Memory kBuffer{rbp, -kReturnBufferBytes};
  masm.enter_frame();
  masm.sub(k64, rsp, align_up((1 + slots_of(signature)) * kSlotBytes, 16) + kReturnBufferBytes);
  Memory slot{rsp, kSlotBytes};
  for (const auto& [kind, place] : signature.arguments) {
    if (place.is(ForeignPlace::kReturnBuffer)) {
      masm.lea(k64, rax, kBuffer);
      masm.mov(k64, slot, rax);
    } else if (place.kind == PlaceKind::kStack) {
      masm.mov(k64, rax, Memory{rbp, int32_t{sizeof(FrameLink)} + place.index});
      masm.mov(k64, slot, rax);
    } else {
      store_register(masm, slot, place);
    }
    slot = slot.plus(static_cast<int32_t>(slot_count(kind) * kSlotBytes));
  }

  masm.mov(k64, kCIntegerRegisters[0], kUpcallTarget);
  masm.mov(k64, kCIntegerRegisters[1], rsp);
  masm.call(kUpcallFunction);
  if (signature.results.size() > 1) {
    for_each_result(signature, kBuffer,
                    [&](ForeignPlace to, Memory from) { load_register(masm, to, from); });
  } else if (!signature.results.empty()) {
    load_register(masm, signature.results.front(), rax);
  }
  masm.leave();
  masm.ret();
}

struct Stubs {
  Mutex mutex;
  std::map<ForeignSignature, Address> downcalls;
  std::map<ForeignSignature, Address> upcall_adapters;
  std::map<Address, Ref*> upcall_targets;
};

[[clang::no_destroy]] Stubs made;

Address shared_stub(std::map<ForeignSignature, Address>& stubs, const ForeignSignature& signature,
                    std::string_view name, FunctionRef<void(MacroAssembler&)> emit) {
  const MutexLock lock{made.mutex};
  Address& stub = stubs[signature];
  if (stub != 0) return stub;
  MacroAssembler masm;
  emit(masm);
  masm.emit_slow_paths();
  if (const Code* code = code::try_install_stub(name, masm)) stub = code->start();
  return stub;
}

}  // namespace
}  // namespace bromo::x64

namespace bromo::codegen {

// Type 2 is the x87 stack, which only a long double would use, and the library refuses those.
ForeignPlace::Kind place_kind_of(uint8_t storage_type) {
  switch (storage_type) {
    case 0: return ForeignPlace::Kind::kInteger;
    case 1: return ForeignPlace::Kind::kVector;
    case 3: return ForeignPlace::Kind::kStack;
    case 4: return ForeignPlace::Kind::kRole;
    default: fatal("a foreign call uses storage of type {}", storage_type);
  }
}

Address downcall_stub(const ForeignSignature& signature) {
  using namespace x64;
  return shared_stub(made.downcalls, signature, "downcall",
                     [&](MacroAssembler& masm) { Downcall{masm, signature}.emit(); });
}

Address make_upcall_stub(const ForeignSignature& signature, UpcallFunction function, Ref* target) {
  using namespace x64;
  const Address adapter =
      shared_stub(made.upcall_adapters, signature, "upcall adapter",
                  [&](MacroAssembler& masm) { emit_upcall_adapter(masm, signature); });
  if (adapter == 0) return 0;
  MacroAssembler masm;
  masm.mov(k64, kUpcallTarget, static_cast<int64_t>(address_of(target)));
  masm.mov(k64, kUpcallFunction, Immediate::runtime_function(function));
  masm.jmp(adapter);
  const Code* code = code::try_install_stub("upcall", masm);
  if (code == nullptr) return 0;
  const MutexLock lock{made.mutex};
  made.upcall_targets[code->start()] = target;
  return code->start();
}

Ref* free_upcall_stub(Address stub) {
  const MutexLock lock{x64::made.mutex};
  const auto entry = x64::made.upcall_targets.extract(stub);
  if (entry.empty()) return nullptr;
  code::free_stub(*code_at(stub));
  return entry.mapped();
}

}  // namespace bromo::codegen
