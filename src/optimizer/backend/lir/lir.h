// The low-level IR: machine instructions over SSA values, as far as the register allocator has to
// understand them. Selection derives its own instruction type from `Instruction`.
//
// Invariants: no edge is critical; flags never live from one instruction to the next; a constant
// has no defining instruction.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "base/check.h"
#include "optimizer/backend/lir/registers.h"

namespace bromo::optimizer::lir {

enum class Value : uint32_t { kNone };
enum class Type : uint8_t {
  kInt32,
  kInt64,
  kReference,
  kFloat,
  kDouble,
  kVector16,
  kVector32,
  kVector64
};

// Whether the value belongs in a floating-point register, as a vector does.
constexpr bool is_floating(Type type) { return type >= Type::kFloat; }
constexpr bool is_vector(Type type) { return type >= Type::kVector16; }
constexpr bool is_wide_vector(Type type) { return type > Type::kVector16; }
// A vector of fewer than 16 bytes is followed by bytes that may hold anything.
constexpr Type vector_type(uint32_t bytes) {
  return static_cast<Type>(raw(Type::kVector16) + bytes / 32);
}
constexpr uint32_t bytes_on_stack(Type type) {
  return is_vector(type) ? 16U << (raw(type) - raw(Type::kVector16)) : 8;
}

enum class Origin : uint8_t {
  kComputed,
  kBits,           // A constant: `bits`.
  kMetadata,       // A constant whose `bits` are a link.
  kConstantTable,  // A constant object, at `constant_index` in the code's table.
  kVector,         // A constant vector, at `constant_index` in the lowering's table.
};

struct ValueInfo {
  Type type;
  Origin origin = Origin::kComputed;
  // The slot is written once, where the value is defined, and is valid from then on.
  bool is_stored_at_definition = false;
  uint32_t slot = 0;  // The value starts at `fp - 8 * slot`; 0 if it is never in memory.
  uint32_t constant_index = 0;
  int64_t bits = 0;

  bool is_constant() const { return origin != Origin::kComputed; }
};

enum class Policy : uint8_t {
  kRegister,
  kRegisterOrHome,  // A register is better.
  kAnywhere,        // The instruction moves the value itself, and gains little from a register.
};

struct Operand {
  Value value = Value::kNone;
  Policy policy = Policy::kRegister;
  // Still needed after the result or a clobbered register has been written.
  bool is_late = false;
  Register hint = kNoRegister;
  Register location = kHome;  // The allocator's answer.
};

// The values that deoptimization needs for one frame. They may be anywhere.
struct StateValues {
  std::span<const Value> values;  // Without constants.
  StateValues* outer = nullptr;
  uint32_t visit_stamp = 0;
};

// Which value each register holds.
struct RegisterFile {
  RegisterMap<Value> values;
  RegisterMask occupied = 0;
  RegisterMask clean = 0;  // Those whose value is at its home too.

  Register find(Value value) const {
    for (const Register reg : RegistersIn{occupied}) {
      if (values[reg] == value) return reg;
    }
    return kHome;
  }
  void put(Register reg, Value value, bool is_clean) {
    values[reg] = value;
    occupied |= mask_of(reg);
    if (is_clean) clean |= mask_of(reg);
  }
  void remove(Register reg) {
    values[reg] = Value::kNone;
    occupied &= ~mask_of(reg);
    clean &= ~mask_of(reg);
  }
  bool is_clean(Register reg) const { return (clean & mask_of(reg)) != 0; }
};

// Where each value is at an instruction with a state. What no register holds is at home.
struct Snapshot {
  RegisterFile registers;
  std::span<const Value> live_references;  // Only if the instruction can return from a safepoint.
};

struct Block;

struct Instruction {
  static constexpr uint32_t kMaxTemps = 4;

  std::span<Operand> operands;
  Value result = Value::kNone;
  Register fixed_result = kNoRegister;
  Register result_location = kHome;  // The allocator's answer: always a register.
  // How many leading operands the result saves a move by overwriting: 2 if they commute.
  uint8_t reusable_operands = 0;
  uint8_t general_temps = 0;
  uint8_t float_temps = 0;
  std::array<Register, kMaxTemps> temps{};  // The general ones first. They overlap nothing.
  // The instruction may collect garbage and then go on.
  bool is_safepoint = false;
  // The instruction deoptimizes, if at all, before it writes anything.
  bool state_is_early = false;
  // Early operands may be in clobbered registers, so the instruction has to read them first.
  RegisterMask clobbers = 0;
  StateValues* state = nullptr;
  // The pad is entered with every value at home, and is the block's last successor.
  Block* landing_pad = nullptr;
  Snapshot* snapshot = nullptr;  // The allocator's answer, if there is a state.
  // The allocator's answers: the registers with a vector that survives the instruction or that its
  // state may name, and the size of the widest such vector.
  RegisterMask live_vectors = 0;
  uint8_t live_vector_bytes = 0;

  bool is_call() const { return clobbers == kAllRegisters; }
};

struct Phi {
  Value result;
  std::span<Value> inputs;  // By predecessor.
  Register location = kHome;
  bool is_live = true;
};

// Copies `source` to `target`. They are one value, except on an edge into a phi.
struct Move {
  Value source;
  Value target;
  Register from;
  Register to;
  uint32_t before = 0;  // Within a block: the index of the instruction that it precedes.

  bool is_spill() const { return to == kHome && source == target; }
};

// A loop's blocks are consecutive in `Function::blocks`.
struct Loop {
  Block* header;
  Loop* parent = nullptr;
  uint32_t depth = 1;
  uint32_t end = 0;  // One past its last block's index.
  bool is_innermost = true;
};

struct Block {
  explicit Block(Arena& arena)
      : predecessors{arena},
        successors{arena},
        phis{arena},
        instructions{arena},
        moves{arena},
        exit_moves{arena} {}

  uint32_t index = 0;
  uint32_t origin = 0;  // The id of its block in the graph.
  float frequency = 1;  // Executions for each entry of the function.
  bool is_landing_pad = false;
  // Of a block whose only successor is a merge: its place among that block's predecessors.
  uint32_t phi_index = 0;
  Loop* loop = nullptr;  // The innermost.
  ArenaVector<Block*> predecessors;
  ArenaVector<Block*> successors;
  ArenaVector<Phi> phis;
  ArenaVector<Instruction*> instructions;  // The last is the terminator.

  // The allocator's answers.
  ArenaVector<Move> moves;       // One after the other.
  ArenaVector<Move> exit_moves;  // All at once, just before a jump to a merge.
  RegisterFile at_entry;
  RegisterFile at_exit;

  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  uint32_t loop_depth() const { return loop == nullptr ? 0 : loop->depth; }
};

class Function : Immovable {
 public:
  explicit Function(Arena& owner) : arena{owner}, blocks{owner}, values_{owner} {
    values_.push_back({});
  }

  Value new_value(const ValueInfo& info) {
    values_.push_back(info);
    has_vectors |= is_vector(info.type);
    has_wide_vectors |= is_wide_vector(info.type);
    return static_cast<Value>(values_.size() - 1);
  }
  ValueInfo& operator[](Value value) { return values_[raw(value)]; }
  const ValueInfo& operator[](Value value) const { return values_[raw(value)]; }
  uint32_t value_count() const { return static_cast<uint32_t>(values_.size()); }

  Block& new_block(float frequency) {
    Block* block = arena.make<Block>(arena);
    block->index = static_cast<uint32_t>(blocks.size());
    block->frequency = frequency;
    blocks.push_back(block);
    return *block;
  }

  // Starts a walk that visits each `StateValues` at most once.
  uint32_t new_visit_stamp() { return ++visit_stamp_; }

  Arena& arena;
  ArenaVector<Block*> blocks;  // The entry is first.
  uint32_t slot_count = 0;     // Stack words in use. The allocator adds to those already reserved.
  bool has_vectors = false;
  bool has_wide_vectors = false;

 private:
  ArenaVector<ValueInfo> values_;
  uint32_t visit_stamp_ = 0;
};

inline float edge_frequency(const Block& from, const Block& to) {
  return to.predecessors.size() == 1 ? to.frequency : from.frequency;
}

// Visits the values of `state` and its outer frames, leaving out the frames that a walk with this
// stamp has seen. That keeps a walk linear where many sites share their callers' frames.
template <typename Visit>
void for_each_new_state_value(StateValues* state, uint32_t stamp, const Visit& visit) {
  for (; state != nullptr && state->visit_stamp != stamp; state = state->outer) {
    state->visit_stamp = stamp;
    for (const Value value : state->values) visit(value);
  }
}

// A dense table by value.
template <typename T>
class ValueMap {
 public:
  explicit ValueMap(const Function& function, const T& initial = T{})
      : entries_{function.arena.make_array<T>(function.value_count(), initial)} {}

  T& operator[](Value value) { return entries_[raw(value)]; }
  const T& operator[](Value value) const { return entries_[raw(value)]; }

 private:
  std::span<T> entries_;
};

}  // namespace bromo::optimizer::lir
