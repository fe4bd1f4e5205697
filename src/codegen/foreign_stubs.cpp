#include "codegen/foreign_stubs.h"

#include <algorithm>
#include <cerrno>
#include <map>

#include "base/mutex.h"
#include "code/installer.h"
#include "codegen/native_calls.h"

namespace bromo::codegen {
namespace {

using PlaceKind = ForeignPlace::Kind;
using enum Size;

// The library gives a vector register this much of a return buffer, and reads its low half.
constexpr int32_t kVectorResultBytes = 16;

Register integer_register(ForeignPlace place) { return static_cast<Register>(place.index); }
FloatRegister vector_register(ForeignPlace place) {
  return static_cast<FloatRegister>(place.index);
}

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

void load_register(JavaMasm& masm, ForeignPlace to, Operand from) {
  if (to.kind == PlaceKind::kVector) return masm.bits_to_float(k64, vector_register(to), from);
  BROMO_CHECK(to.kind == PlaceKind::kInteger);
  masm.move(k64, integer_register(to), from);
}

void store_register(JavaMasm& masm, Memory to, ForeignPlace from) {
  if (from.kind == PlaceKind::kVector) {
    masm.store_float(Precision::kDouble, to, vector_register(from));
  } else {
    BROMO_CHECK(from.kind == PlaceKind::kInteger);
    masm.store(k64, to, integer_register(from));
  }
}

void capture_errno(int* buffer) { *buffer = errno; }

// The frame is that of the linkToNative method. It needs no check of the stack: the caller's frame
// has passed one, and this one is small beside the room that is kept for C.
class Downcall {
 public:
  Downcall(JavaMasm& masm, const ForeignSignature& signature)
      : masm_{masm}, signature_{signature}, slots_{slots_of(signature)} {}

  void emit() {
    enter_native_frame(masm_, slots_, outgoing_bytes());
    pass_arguments();
    if (!signature_.is_critical) leave_java(masm_);
    masm_.call_c(kRoleRegisters[ForeignPlace::kTargetAddress]);
    keep_result();
    if (signature_.captures_errno) {
      masm_.move(k64, kCArgumentRegisters[0], kRoleRegisters[ForeignPlace::kCapturedState]);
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
  static constexpr Register kRoleRegisters[] = {kTemporary, kSavedTemporaries[0],
                                                kSavedTemporaries[1]};
  static constexpr Register kKeptResult = kMethodRegister;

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
      return masm_.bits_to_float(size_of(kind), vector_register(place), argument);
    }
    const Register to = place.kind == PlaceKind::kInteger ? integer_register(place)
                        : place.kind == PlaceKind::kRole  ? kRoleRegisters[place.index]
                                                          : kScratch;
    masm_.load_value(kind, to, argument);
    if (kind == ValueKind::kReference) {
      // With null, the offset is an address outside the heap.
      Label is_null;
      masm_.branch_if_zero(k32, to, is_null, Distance::kShort);
      masm_.load_object_address(to, to);
      masm_.bind(is_null);
      masm_.add(k64, to, to, native_frame_argument(slot + 1, slots_));
    }
    if (place.kind == PlaceKind::kStack) masm_.store(k64, Memory{kStackPointer, place.index}, to);
  }

  void keep_result() {
    if (signature_.results.size() > 1) {
      for_each_result(signature_, Memory{kRoleRegisters[ForeignPlace::kReturnBuffer]},
                      [&](ForeignPlace from, Memory to) { store_register(masm_, to, from); });
    } else if (!signature_.results.empty()) {
      const ForeignPlace place = signature_.results.front();
      if (place.kind == PlaceKind::kVector) {
        masm_.float_to_bits(k64, kKeptResult, vector_register(place));
      } else {
        masm_.move(k64, kKeptResult, integer_register(place));
      }
    }
  }

  JavaMasm& masm_;
  const ForeignSignature& signature_;
  uint32_t slots_;
};

// An upcall stub loads these two, which C passes nothing in, and jumps to its signature's adapter.
constexpr Register kUpcallTarget = kTemporary;
constexpr Register kUpcallFunction = kScratch;

// A C function. From the stack pointer up, its frame has Java's slots and then the return buffer.
void emit_upcall_adapter(JavaMasm& masm, const ForeignSignature& signature) {
  const auto buffer_bytes = static_cast<int32_t>(signature.results.size()) * kVectorResultBytes;
  const Memory buffer{kFramePointer, -buffer_bytes};
  masm.enter_frame_from_c();
  masm.grow_stack(
      align_up((1 + slots_of(signature)) * kSlotBytes + buffer_bytes, kCStackAlignment));
  Memory slot{kStackPointer, kSlotBytes};
  for (const auto& [kind, place] : signature.arguments) {
    if (place.is(ForeignPlace::kReturnBuffer)) {
      masm.load_address(k64, kResultRegister, buffer);
      masm.store(k64, slot, kResultRegister);
    } else if (place.kind == PlaceKind::kStack) {
      masm.load(k64, kResultRegister,
                Memory{kFramePointer, int32_t{sizeof(FrameLink) + kCEntrySaveBytes} + place.index});
      masm.store(k64, slot, kResultRegister);
    } else {
      store_register(masm, slot, place);
    }
    slot = slot.plus(static_cast<int32_t>(slot_count(kind) * kSlotBytes));
  }

  masm.move(k64, kCArgumentRegisters[0], kUpcallTarget);
  masm.move(k64, kCArgumentRegisters[1], kStackPointer);
  masm.call_c(kUpcallFunction);
  if (signature.results.size() > 1) {
    for_each_result(signature, buffer,
                    [&](ForeignPlace to, Memory from) { load_register(masm, to, from); });
  } else if (!signature.results.empty()) {
    load_register(masm, signature.results.front(), kCResultRegister);
  }
  masm.return_to_c();
}

struct Stubs {
  Mutex mutex;
  std::map<ForeignSignature, Address> downcalls;
  std::map<ForeignSignature, Address> upcall_adapters;
  std::map<Address, Ref*> upcall_targets;
};

[[clang::no_destroy]] Stubs made;

Address shared_stub(std::map<ForeignSignature, Address>& stubs, const ForeignSignature& signature,
                    std::string_view name, FunctionRef<void(JavaMasm&)> emit) {
  const MutexLock lock{made.mutex};
  Address& stub = stubs[signature];
  if (stub != 0) return stub;
  JavaMasm masm;
  emit(masm);
  masm.emit_slow_paths();
  if (const Code* code = code::try_install_stub(name, masm.code())) stub = code->start();
  return stub;
}

}  // namespace

Address downcall_stub(const ForeignSignature& signature) {
  return shared_stub(made.downcalls, signature, "downcall",
                     [&](JavaMasm& masm) { Downcall{masm, signature}.emit(); });
}

Address make_upcall_stub(const ForeignSignature& signature, UpcallFunction function, Ref* target) {
  const Address adapter =
      shared_stub(made.upcall_adapters, signature, "upcall adapter",
                  [&](JavaMasm& masm) { emit_upcall_adapter(masm, signature); });
  if (adapter == 0) return 0;
  JavaMasm masm;
  masm.move(k64, kUpcallTarget, address_of(target));
  masm.move(k64, kUpcallFunction, Immediate::runtime_function(function));
  masm.jump(adapter);
  const Code* code = code::try_install_stub("upcall", masm.code());
  if (code == nullptr) return 0;
  const MutexLock lock{made.mutex};
  made.upcall_targets[code->start()] = target;
  return code->start();
}

Ref* free_upcall_stub(Address stub) {
  const MutexLock lock{made.mutex};
  const auto entry = made.upcall_targets.extract(stub);
  if (entry.empty()) return nullptr;
  code::free_stub(*code_at(stub));
  return entry.mapped();
}

}  // namespace bromo::codegen
