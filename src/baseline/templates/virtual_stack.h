// The operand stack as the code generator knows it: where each slot's value is at this point.
//
// Each slot has a home in the frame, and is there between blocks and wherever the frame is walked.
// A register holds at most one slot's value. An operation that hands out a register may emit a
// spill, so a template gets its registers before any code that runs conditionally.
#pragma once

#include <span>
#include <vector>

#include "codegen/sequences/java_masm.h"
#include "target/register_limits.h"

namespace bromo::baseline {

using codegen::frame_slot;
using codegen::is_floating;
using codegen::JavaMasm;
using codegen::precision_of;
using codegen::size_of;

// The general registers in the low half, then the floating-point ones.
using RegisterSet = RegisterBits<2>;

// Operands are named by their kind and by how many slots lie `above` them.
class VirtualStack {
 public:
  struct Value {
    enum class In : uint8_t { kHome, kLocal, kRegister, kFloatRegister, kConstant, kNowhere };
    static constexpr int32_t kNoLocal = -1;

    In in = In::kHome;
    // kVoid if unknown. A register then has all 64 bits of the slot.
    ValueKind kind = ValueKind::kVoid;
    bool is_stored = true;  // Its home is up to date.
    bool is_not_null = false;
    uint8_t number = 0;        // Of its register.
    int32_t local = kNoLocal;  // A local that has the same value.
    int64_t bits = 0;          // Of a constant.
  };

  // A value that a path which leaves the block has to put in its home.
  struct Unstored {
    Value value;
    Memory home;
  };

  VirtualStack(JavaMasm& masm, Memory bottom, uint32_t capacity)
      : masm_{masm}, bottom_{bottom}, values_(capacity) {}

  // Starts a block, with every slot at home. The mask is of locals that are known not to be null.
  void reset(uint32_t depth, uint64_t not_null_locals);
  // Readdresses the homes, after a change of the register that they are addressed from.
  void set_bottom(Memory bottom) { bottom_ = bottom; }
  // Releases the registers that the last instruction used as temporaries.
  void end_instruction() { busy_ = 0; }

  uint32_t depth() const { return depth_; }
  Memory home(uint32_t slot) const {
    return bottom_.plus(-static_cast<int32_t>(slot * kSlotBytes));
  }
  const Value& peek(ValueKind kind, uint32_t above = 0) { return at(kind, above); }

  // --- Registers. Each is the template's until the instruction ends.

  Register temporary();
  FloatRegister float_temporary();
  // Frees that very register. It comes before the instruction's other requests.
  void reserve(Register reg);

  // --- Reading. The value stays on the stack, so its register may change only once it is dropped.

  Register load(ValueKind kind, uint32_t above = 0);
  FloatRegister load_float(ValueKind kind, uint32_t above = 0);
  // The value where it is: an immediate of at most 32 bits, a register or memory.
  Source source(ValueKind kind, uint32_t above = 0);
  // As `source`, but never memory.
  Source storable(ValueKind kind, uint32_t above = 0);
  FloatOperand float_source(ValueKind kind, uint32_t above = 0);
  // Copies the value into a register that is reserved, or that the stack never hands out.
  void copy_to(Register to, ValueKind kind, uint32_t above = 0);

  bool is_not_null(uint32_t above);
  void set_not_null(uint32_t above);

  // --- Changing

  void drop(uint32_t slots);
  void push(ValueKind kind, Register reg);
  void push(ValueKind kind, FloatRegister reg);
  void push_constant(ValueKind kind, int64_t bits);
  void push_local(ValueKind kind, uint32_t local);
  // Pushes slots that other code has put in their homes.
  void push_stored(uint32_t slots);
  void pop_to(ValueKind kind, Memory destination);
  // Must precede a store to the local. `is_not_null` is about its new value.
  void detach_local(uint32_t local, bool is_not_null);

  // Copies the top `count` slots to beneath the `skipped` below them, as the `dup`s do.
  void duplicate(uint32_t count, uint32_t skipped);
  void swap();

  // --- Leaving

  // Sends every slot but the top `kept` home. It changes only the scratch register.
  void flush(uint32_t kept = 0);
  // Pops that many slots as a call's arguments. Those for the stack go to their homes.
  void pass_arguments(uint32_t slots);

  // Lists the references that a collection must find at home, and that are not there now.
  void list_unstored_references(std::vector<Unstored>& list) const;
  void store(const Value& value, Memory destination);

 private:
  Value& at(ValueKind kind, uint32_t above) { return values_[depth_ - above - slot_count(kind)]; }
  Memory memory_of(const Value& value) const;
  void push(const Value& value);
  void send_home(Value& value);
  void release(const Value& value);
  void fetch(Register to, const Value& value, ValueKind kind);
  void take_register(Value& value, ValueKind kind);
  uint8_t allocate(RegisterSet pool);
  Value copy_of(const Value& value);
  void lift(uint32_t count);
  void move_argument_registers(std::span<Value> arguments);

  JavaMasm& masm_;
  Memory bottom_;
  std::vector<Value> values_;
  uint32_t depth_ = 0;
  uint64_t not_null_locals_ = 0;
  RegisterSet held_ = 0;  // By a slot.
  RegisterSet busy_ = 0;  // By the current instruction.
};

}  // namespace bromo::baseline
