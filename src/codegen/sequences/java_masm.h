// The machine sequences that every tier shares, written once over the portable macro assembler.
//
// Unless its comment says otherwise, a sequence changes only the scratch register and its result,
// and no register that it is given may be the scratch register. 32-bit inputs have a zero upper
// half. A `Label` is used at once and not kept.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"
#include "target/masm.h"

// A member of the struct that a register points to, and one of the current thread.
#define BROMO_MEMBER(base, Type, member) \
  (::bromo::Memory{(base), static_cast<int32_t>(offsetof(Type, member))})
#define BROMO_THREAD(member) BROMO_MEMBER(::bromo::kThreadRegister, ThreadRecord, member)
// A member of metadata, to which a register has the link.
#define BROMO_LINKED(link, Type, member) \
  (::bromo::Memory::linked((link), static_cast<int32_t>(offsetof(Type, member))))
// A member of the current template or native frame.
#define BROMO_FRAME(member) \
  BROMO_MEMBER(::bromo::kFramePointer, TemplateFrame, member).plus(-int32_t{sizeof(TemplateFrame)})

namespace bromo::codegen {

constexpr Size size_of(ValueKind kind) { return static_cast<Size>(size_log2(kind)); }

constexpr bool is_floating(ValueKind kind) {
  return kind == ValueKind::kFloat || kind == ValueKind::kDouble;
}

constexpr Precision precision_of(ValueKind kind) {
  return kind == ValueKind::kFloat ? Precision::kSingle : Precision::kDouble;
}

// A `Memory` scales by at most 8. With coarser alignment a reference is first scaled by the rest,
// which takes a register.
inline bool needs_prescaling() { return object_alignment() != kFinestAlignment; }

// A local or an operand of the current template or native frame.
constexpr Memory frame_slot(uint32_t slot) {
  return Memory{kFramePointer, TemplateFrame::slot_offset(slot)};
}

// Where a callee that has entered its frame finds an argument that came on the stack.
constexpr Memory stack_argument(uint32_t slot, uint32_t argument_slots) {
  return Memory{kFramePointer,
                static_cast<int32_t>(sizeof(FrameLink) + (argument_slots - 1 - slot) * kSlotBytes)};
}

// The vectors that registers hold across a call of a stub, which keeps only scalars.
struct LiveVectors {
  // Where `reg` is kept meanwhile, from the frame pointer.
  int32_t offset_of(FloatRegister reg) const {
    return area + std::popcount(registers & ((1U << raw(reg)) - 1)) * static_cast<int32_t>(bytes);
  }

  uint32_t registers = 0;  // A bit for each.
  uint32_t bytes = 0;      // Of the widest.
  int32_t area = 0;
};

// What code knows of the barriers that a concurrent collection arms. Card marks are always needed.
enum class Arming : uint8_t { kSeldom, kNever, kUsually };

class JavaMasm : public Masm {
 public:
  JavaMasm();

  // For the sequences that follow.
  void expect_arming(Arming arming) { arming_ = arming; }

  // Emits the out-of-line parts of the sequences so far. Call it where control cannot fall in, and
  // at least once at the end. None of those parts is a site, reaches a safepoint or faults.
  void emit_slow_paths();
  // Has the out-of-line parts of the sequences since the last such call keep these vectors.
  void keep_in_slow_paths(const LiveVectors& vectors);
  void save_vectors(const LiveVectors& vectors);
  void restore_vectors(const LiveVectors& vectors);

  // Widens to 32 bits as the kind requires; floats and doubles as bits; no barrier. `to` may be the
  // scratch register. Returns the offset of the access, as `load` does.
  uint32_t load_value(ValueKind kind, Register to, Operand from,
                      MemoryOrder order = MemoryOrder::kPlain);

  // --- Addresses in objects. They may set `temp`, which may be the object's register or the
  // scratch register, but not `index` or `offset`.

  Memory field_address(Register object, uint32_t offset, Register temp = kScratch);
  Memory field_address(Register object, Register offset, Register temp = kScratch);
  Memory indexed_address(Register object, Register index, Scale scale, Register temp);
  Memory length_address(Register array) { return field_address(array, kArrayLengthOffset); }
  Memory element_address(Register array, Register index, ValueKind kind, Register temp);
  // `to` may be `object`. Null gives the window's base.
  void load_object_address(Register to, Register object);
  // An element of an array in metadata. Here `temp` may be either input.
  Memory linked_element(Register link, Register index, Scale scale, Register temp);

  // --- Classes. `type` and `subtype` registers hold links. `to` may be `object` or the scratch
  // register.

  // The instruction that faults if the object whose class was loaded last is null.
  uint32_t header_load_offset() const { return header_load_offset_; }
  void load_class_id(Register to, Register object);
  void load_class(Register to, Register object);
  void class_from_id(Register id_then_class);
  void load_mirror(Register to, Register type);
  void load_mirror(Register to, const Class& type);

  // Compares the object's exact class with `type`, by kEqual or kNotEqual.
  void branch_on_class(Predicate predicate, Register object, const Class& type, Label& target);
  // Jumps if Class::has_finalizer is `expected`.
  void branch_on_finalizer(bool expected, Register type, Label& target,
                           Distance distance = Distance::kFar);
  // These two fall through if `subtype` is one.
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

  // --- Allocation. The object is zeroed, and no thread can see it without its header and length.
  // `result` differs from the inputs, which are intact at `slow`; there it holds no reference. A
  // negative length goes to `slow`.

  // Leaves the next allocation's fence to the caller, who has one before the object can be seen.
  void defer_allocation_fence() { defers_allocation_fence_ = true; }
  void allocate_instance(Register result, const Class& type, Label& slow);
  void allocate_instance(Register result, Register type, Label& slow);
  void allocate_array(Register result, const Class& type, Register length, Label& slow);
  void allocate_array(Register result, const Class& type, int32_t length, Label& slow);
  void allocate_array(Register result, Register type, ValueKind element, Register length,
                      Label& slow);

  // --- Monitors. Locking and unlocking change kExpectedRegister, which `object` must not be, and
  // `object` is not null. At `slow` nothing has happened yet.

  void lock_object(Register object, Label& slow);
  void unlock_object(Register object, Label& slow);
  // Sets TemplateFrame::lock_mark.
  void set_lock_mark();

  // --- References in the heap. `slot` may use the scratch register.

  // With its barrier. This and the next return the offset of the one instruction that faults if
  // the object is null.
  uint32_t load_reference(Register to, Memory slot, MemoryOrder order = MemoryOrder::kPlain);
  // With all its barriers. A null constant marks no card.
  uint32_t store_reference(Memory slot, const Source& value,
                           MemoryOrder order = MemoryOrder::kPlain);
  // The barriers before and after a plain store. The first never faults, and keeps the scratch
  // register.
  void marking_barrier(Memory slot);
  void mark_card(Memory slot);
  // The barrier after a plain load. It heals the slot, unless the slot's address needs the register
  // that was loaded.
  void load_barrier(Register loaded, Memory slot);
  // After a load of Reference.referent. It makes the register null if it is too late.
  void keep_alive(Register object);
  // Masm's atomics of these names, sequential and with all barriers. `slot` uses neither the
  // scratch register nor the one that gets the result, and its object is not null.
  void compare_and_exchange_reference(Memory slot, Register value);
  void compare_and_set_reference(Memory slot, Register value);
  void exchange_reference(Memory slot, Register value);

  // --- Frames and polls

  // Where C++ enters generated code.
  void set_fixed_registers(Register thread);

  // First in a prologue. `frame_bytes` is how far below the present stack pointer the frame ends.
  void check_stack(uint32_t frame_bytes);
  // `slow` should call Stubs::poll.
  void poll(Label& slow);
  // Removes the frame, polls and returns.
  void return_from_frame(bool result_is_reference);

  // --- Calls. Each but the leaf call ends with the call instruction, so `offset()` is its site.

  // From slots that lie downwards in memory. It reads one for each register, however few the
  // arguments are. `first_slot` may be the last argument register.
  void load_argument_registers(Register first_slot);
  // Calls the entry of the method in the method register, or of `method` after putting it there.
  void call_method();
  void call_method(const Method& method);
  // Like the last, for code that lists the call as a DirectCallSite.
  void call_method_directly(const Method& method);
  // From a stub that leaves no frame, and that an interpreted frame may have called.
  void jump_to_method();

  // A function of runtime/entry_points.h, with its arguments after the thread. Every register is
  // kept but the scratch register, which gets the result; of a 32-bit one, take the low half. Only
  // the first argument may use the scratch register.
  template <typename Function>
  void call_runtime(Function* function, std::initializer_list<Source> arguments = {}) {
    call_runtime(Immediate::runtime_function(function), arguments);
  }
  void call_runtime(Immediate function, std::initializer_list<Source> arguments);
  // Sets up what Stubs::call_runtime takes.
  void prepare_runtime_call(Immediate function, std::initializer_list<Source> arguments);

  // A C function that reaches no safepoint, with its arguments already in C's registers.
  template <typename Function>
  void call_leaf(Function* function) {
    call_c_from_anywhere(Immediate::runtime_function(function));
  }

  // --- Arithmetic with Java's corner cases

  void float_to_integer(Size size, Register to, Precision precision, FloatRegister from);
  // Masm's `divide`, for any divisor but zero.
  void divide_wrapping(Size size, Register divisor);
  // Takes its operands, and leaves its result, where a C function does. It is a leaf call.
  void float_remainder(Precision precision);

 private:
  struct SlowPath {
    enum class Kind : uint8_t { kLoad, kLoadAgain, kHeal, kOverwrite, kKeepAlive, kSaturate };

    Kind kind;
    Register reg = kNoRegister;
    Memory slot{kNoRegister};
    FloatRegister from{};
    Size size = Size::k32;
    Precision precision = Precision::kSingle;
    Label entry{};
    Label resume{};
  };

  // Takes `path` if the thread has one of these barriers, and comes back to the next instruction.
  void take_slow_path_if_armed(uint8_t barriers, const SlowPath& path);
  uint32_t load_reference_by_region(Register to, Memory slot, MemoryOrder order);
  void heal_before_atomic(Memory slot);
  void emit_slow_path(SlowPath& path);
  void emit_barrier_call(const SlowPath& path);
  void emit_saturation(SlowPath& path);

  enum class LockChange : uint8_t { kLock, kReserve, kUnlock };
  void change_lock_state(Register object, LockChange change, Label& failed);

  Register prescale(Register object, Register temp);
  // Leaves the scratch register just past the entry of `subtype`'s table that holds `type`.
  void find_secondary(Register subtype, const Source& hash, const Source& type, Label& failure);
  // Takes the object's end in the scratch register.
  void claim_allocation(Label& slow);
  void finish_allocation(Register address_then_reference);
  void store_header(Register address, Register type);
  void start_array(Register result, ValueKind element, Register length, Label& slow);

  std::vector<SlowPath> slow_paths_;
  std::vector<LiveVectors> slow_path_vectors_;  // For the first so many slow paths.
  uint32_t header_load_offset_ = 0;
  Arming arming_;
  bool defers_allocation_fence_ = false;
};

}  // namespace bromo::codegen
