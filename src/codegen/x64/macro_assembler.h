// The machine sequences that every tier shares.
//
// Unless its comment says otherwise, a sequence changes only the flags, the scratch register and
// its result, and no register that it is given may be the scratch register. 32-bit inputs have a
// zero upper half. A `Label` is used at once and not kept.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"
#include "target/x64/assembler.h"
#include "target/x64/calling_convention.h"

// A member of the struct that a register points to, and one of the current thread.
#define BROMO_MEMBER(base, Type, member) \
  (::bromo::x64::Memory{(base), static_cast<int32_t>(offsetof(Type, member))})
#define BROMO_THREAD(member) BROMO_MEMBER(::bromo::x64::kThreadRegister, ThreadRecord, member)
// A member of metadata, to which a register has the link.
#define BROMO_LINKED(link, Type, member) \
  (::bromo::x64::Memory::linked((link), static_cast<int32_t>(offsetof(Type, member))))

namespace bromo::x64 {

constexpr Size size_of(ValueKind kind) { return static_cast<Size>(size_log2(kind)); }

// An address mode scales by at most 8. With coarser alignment a reference is first scaled by the
// rest, which takes a register.
inline bool needs_prescaling() { return object_alignment() != kFinestAlignment; }

// In a template or native frame.
#define BROMO_FRAME(member) \
  BROMO_MEMBER(::bromo::x64::rbp, TemplateFrame, member).plus(-int32_t{sizeof(TemplateFrame)})
constexpr Memory frame_slot(uint32_t slot) { return Memory{rbp, TemplateFrame::slot_offset(slot)}; }

// Where a callee that has pushed its frame link finds an argument that came on the stack.
constexpr Memory stack_argument(uint32_t slot, uint32_t argument_slots) {
  return Memory{rbp,
                static_cast<int32_t>(sizeof(FrameLink) + (argument_slots - 1 - slot) * kSlotBytes)};
}

// Something that one move can store: a register, an immediate of any width, or memory.
class Source {
 public:
  Source(Register reg) : operand_{reg} {}
  Source(Memory memory) : operand_{memory} {}
  Source(Immediate value) : operand_{kNoRegister}, immediate_{value}, is_immediate_{true} {}

  bool is_immediate() const { return is_immediate_; }
  bool is_register() const { return !is_immediate_ && operand_.is_register(); }
  Immediate immediate() const { return immediate_; }
  Operand operand() const { return operand_; }

 private:
  Operand operand_;
  Immediate immediate_{0};
  bool is_immediate_ = false;
};

class MacroAssembler : public Assembler {
 public:
  // Emits the out-of-line parts of the sequences so far. Call it where control cannot fall in, and
  // at least once at the end. None of them is a site, reaches a safepoint or faults.
  void emit_slow_paths();

  // --- Moves. `to` may be the scratch register.

  // Nothing if both are one register and the size is 64 bits. It keeps the flags.
  void move(Size size, Register to, Source from);
  // Through the scratch register if it has to.
  void move(Size size, Memory to, Source from);
  // Widens to 32 bits as the kind requires; floats and doubles as bits; no barrier.
  void load_value(ValueKind kind, Register to, Operand from);

  // --- Addresses in objects. They keep the flags, and may set `temp`, which may be the object's
  // register or the scratch register, but not `index` or `offset`.

  // Returns a register that holds the object's offset in the window divided by the finest
  // alignment.
  Register prescale(Register object, Register temp);
  Memory field_address(Register object, uint32_t offset, Register temp = kScratch);
  Memory field_address(Register object, Register offset, Register temp = kScratch);
  Memory length_address(Register array) { return field_address(array, kArrayLengthOffset); }
  Memory element_address(Register array, Register index, ValueKind kind, Register temp);
  // `to` may be `object`. Null gives the window's base.
  void load_object_address(Register to, Register object);
  // An element of an array in metadata. Here `temp` may be either input.
  Memory linked_element(Register link, Register index, Scale scale, Register temp);

  // --- Classes. `type` and `subtype` registers hold links. `to` may be `object` or the scratch
  // register.

  // The instruction that faults if the object of the latest of these is null.
  uint32_t header_load_offset() const { return header_load_offset_; }
  void load_class_id(Register to, Register object);
  void load_class(Register to, Register object);
  void class_from_id(Register id_then_class);
  void load_mirror(Register to, Register type);
  void load_mirror(Register to, const Class& type);

  // Sets the flags to equal if the object's class is exactly `type`.
  void compare_class(Register object, const Class& type);
  // Sets the flags to not zero if instances of the class need registering.
  void test_has_finalizer(Register type);
  // These fall through if it is a subtype.
  void check_subtype(Register subtype, const Class& type, Label& failure);
  void check_subtype(Register subtype, Register type, Label& failure);

  // `to` may be `type`.
  void load_virtual_method(Register to, Register type, uint32_t vtable_index);
  void load_interface_method(Register to, Register type, const Class& interface,
                             uint32_t itable_index, Label& not_implemented);
  // These two take the declared method in `method`, and replace it. The second changes `temp`.
  void select_virtual_method(Register method, Register type);
  void select_interface_method(Register method, Register type, Register temp,
                               Label& not_implemented);

  // --- Allocation. The object is zeroed. `result` differs from the inputs, which are intact at
  // `slow`; there it holds no reference. A negative length goes to `slow`.

  void allocate_instance(Register result, const Class& type, Label& slow);
  void allocate_instance(Register result, Register type, Label& slow);
  void allocate_array(Register result, const Class& type, Register length, Label& slow);
  void allocate_array(Register result, const Class& type, int32_t length, Label& slow);
  void allocate_array(Register result, Register type, ValueKind element, Register length,
                      Label& slow);

  // --- Monitors. Both change rax, which `object` must not be, and `object` is not null. At `slow`
  // nothing has happened yet.

  void lock_object(Register object, Label& slow);
  void unlock_object(Register object, Label& slow);
  // Sets TemplateFrame::lock_mark.
  void set_lock_mark();

  // --- References in the heap. `slot` may use the scratch register.

  // Its first instruction is the load.
  void load_reference(Register to, Memory slot);
  // With all its barriers. A null constant marks no card. Returns the offset of the one instruction
  // that faults if the object is null.
  uint32_t store_reference(Memory slot, Source value);
  // The parts of that, before and after the plain store. The first never faults, and keeps the
  // scratch register.
  void marking_barrier(Memory slot);
  void mark_card(Memory slot);
  // The rest of that. It heals the slot, unless its address needs the register that was loaded.
  void load_barrier(Register loaded, Memory slot);
  // After a load of Reference.referent. It makes the register null if it is too late.
  void keep_alive(Register object);
  // Expects rax and leaves there what the slot held. The flags are equal on success. `slot` uses
  // neither rax nor the scratch register, and its object is not null.
  void compare_and_exchange_reference(Memory slot, Register value);
  // The same rules for `slot`.
  void exchange_reference(Memory slot, Register value);

  // Orders earlier stores before later loads.
  void store_load_fence();

  // --- Frames and polls

  // Where C++ enters generated code.
  void set_fixed_registers(Register thread);

  // First in a prologue. `frame_bytes` is how far below the present stack pointer the frame ends.
  void check_stack(uint32_t frame_bytes);
  void enter_frame();  // Pushes the frame link.
  // `slow` should call Stubs::poll.
  void poll(Label& slow);
  // Removes the frame, polls and returns.
  void return_from_frame(bool result_is_reference);

  // --- Calls. Each but the leaf call ends with the call instruction, so `offset()` is its site.

  // Calls the entry of the method in the method register, or of `method` after putting it there.
  void call_method();
  // From a stub that leaves no frame, and that an interpreted frame may have called.
  void jump_to_method();
  void call_method(const Method& method);

  // A function of runtime/entry_points.h, with its arguments after the thread. Every register is
  // kept but the scratch register, which gets the result; of a 32-bit one, take the low half. Only
  // the first argument may use the scratch register.
  template <typename Function>
  void call_runtime(Function* function, std::initializer_list<Source> arguments = {}) {
    call_runtime(Immediate::runtime_function(function), arguments);
  }
  void call_runtime(Immediate function, std::initializer_list<Source> arguments);
  // All of that but the call of the stub.
  void prepare_runtime_call(Immediate function, std::initializer_list<Source> arguments);

  // A C function that reaches no safepoint, with its arguments already in C's registers. It aligns
  // the stack, and changes what C may: all but rbx, rbp and r12 to r15.
  template <typename Function>
  void call_leaf(Function* function) {
    call_leaf(Immediate::runtime_function(function));
  }
  void call_leaf(Immediate function);

  // --- Arithmetic with Java's corner cases

  void float_to_integer(Size size, Register to, Precision precision, XmmRegister from);
  // Divides rax by a register other than rax and rdx that is not zero: the quotient is in rax and
  // the remainder in rdx.
  void divide(Size size, Register divisor);
  // xmm0 %= xmm1. It is a leaf call.
  void float_remainder(Precision precision);
  // -1, 0 or 1, and `unordered` (-1 or 1) if either is NaN.
  void compare_floats(Register to, Precision precision, XmmRegister left, XmmRegister right,
                      int unordered);
  // -1, 0 or 1 from the flags of a signed comparison.
  void sign_of_comparison(Register to);

 private:
  struct SlowPath {
    enum class Kind : uint8_t { kLoad, kHeal, kOverwrite, kKeepAlive, kRecursiveLock, kSaturate };

    Kind kind;
    Register reg = kNoRegister;
    Memory slot{kNoRegister};
    XmmRegister from = xmm0;
    Size size = Size::k32;
    Precision precision = Precision::kSingle;
    Label entry{};
    Label resume{};
  };

  // Jumps to `path` if the condition holds. It comes back to the next instruction.
  void detour(Condition condition, const SlowPath& path);
  void detour_if_armed(uint8_t barriers, const SlowPath& path);
  void emit_slow_path(const SlowPath& path);
  void emit_saturation(const SlowPath& path);

  // Makes the header's free and held forms, and swaps the one in rax for the one in the scratch
  // register. The flags are equal on success.
  void swap_lock_state(Register object, Register free_word, Register held_word);

  // Leaves the scratch register just past the entry of `subtype`'s table that holds `type`.
  void find_secondary(Register subtype, Source hash, Source type, Label& failure);
  // Takes the object's end in the scratch register, and its start in `result`.
  void claim_allocation(Label& slow);
  void finish_allocation(Register address_then_reference);
  void store_header(Register address, Register type);
  void start_array(Register result, ValueKind element, Register length, Label& slow);

  std::vector<SlowPath> slow_paths_;
  uint32_t header_load_offset_ = 0;
};

}  // namespace bromo::x64
