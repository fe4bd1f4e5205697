// Forward data flow of one bit for each slot: whether the slot may hold the object.
#include "classfile/analysis/object_uses.h"

#include <algorithm>

#include "classfile/analysis/control_flow.h"
#include "classfile/analysis/stack_shuffle.h"

namespace bromo::classfile {
namespace {

// Bounds the time and memory: blocks times slots.
constexpr size_t kMaxStateSlots = 1 << 20;

bool calls_constructor(const ConstantPool& pool, Instruction instruction) {
  return instruction.opcode() == Opcode::kInvokespecial &&
         pool.member_ref(instruction.pool_index()).name == "<init>";
}

class UseFinder {
 public:
  UseFinder(Arena& arena, const MethodBody& method)
      : arena_{arena},
        method_{method},
        flow_{arena, method},
        slot_count_{method.code.max_locals + method.code.max_stack + 1U},
        states_{flow_.make_table<std::span<bool>>(arena)},
        slots_{arena.make_array<bool>(slot_count_)} {}

  ObjectUses find(ObjectSource source, Bci bci) {
    if (flow_.has_subroutines() || flow_.blocks().size() * slot_count_ > kMaxStateSlots)
      return {.flags = ObjectUses::kEscapes};
    switch (source) {
      case ObjectSource::kReceiver: slots_[0] = true; break;
      case ObjectSource::kCaught: slots_[method_.code.max_locals] = true; break;
      case ObjectSource::kResult: producer_ = bci; break;
      case ObjectSource::kConstructed: producer_ = allocation_for(bci); break;
    }
    const bool is_receiver = source == ObjectSource::kReceiver;
    if (is_receiver || source == ObjectSource::kConstructed) unconfirmed_constructor_call_ = bci;
    flow_to(is_receiver ? kEntryBlock : flow_.index_at(producer_.value_or(bci)), slot_count_);
    while (!pending_.empty() && !uses_.has(ObjectUses::kEscapes)) {
      const BlockIndex block = pending_.back();
      pending_.pop_back();
      run_block(block);
    }
    if (unconfirmed_constructor_call_) uses_.flags |= ObjectUses::kEscapes;
    return uses_;
  }

 private:
  // A guess, since compilers nest each `new` with its constructor call. The verifier lets only one
  // `new` reach the call, so the guess is right if the flow confirms it.
  std::optional<Bci> allocation_for(Bci constructor_call) const {
    ArenaVector<Bci> open{arena_};
    for (const Instruction each : BytecodeStream{method_.code.bytecode, Bci{0}, constructor_call}) {
      if (each.opcode() == Opcode::kNew) open.push_back(each.bci());
      if (!open.empty() && calls_constructor(method_.pool, each)) open.pop_back();
    }
    if (open.empty() || !flow_.block_at(open.back()).is_reachable) return std::nullopt;
    return open.back();
  }

  // Merges the first `count` of the current slots into the block's.
  void flow_to(BlockIndex block, size_t count) {
    std::span<bool>& state = states_[block];
    bool has_grown = state.empty();
    if (has_grown) state = arena_.make_array<bool>(slot_count_);
    for (size_t i = 0; i < count; ++i) has_grown |= slots_[i] && !std::exchange(state[i], true);
    if (has_grown) pending_.push_back(block);
  }

  void run_block(BlockIndex index) {
    const BasicBlock& block = flow_.blocks()[index];
    std::ranges::copy(states_[index], slots_.begin());
    top_ = slots_.data() + method_.code.max_locals + block.stack_depth;
    bool has_new_locals = true;
    for (const Instruction instruction : flow_.instructions(block)) {
      if (has_new_locals) {
        for (const BlockIndex handler : block.handlers) flow_to(handler, method_.code.max_locals);
      }
      execute(instruction);
      has_new_locals = is_local_store(instruction.opcode());
    }
    for (const BlockIndex next : block.successors) flow_to(next, top_ - slots_.data());
  }

  void execute(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    const auto [pops, pushes] = stack_effect(method_.pool, instruction);
    bool* const operands = top_ - pops;
    if (is_local_load(opcode)) {
      std::copy_n(&slots_[instruction.local_index()], pushes, top_);
    } else if (is_local_store(opcode)) {
      std::copy_n(operands, pops, &slots_[instruction.local_index()]);
    } else if (is_stack_shuffle(opcode)) {
      shuffle_stack(opcode, top_);
    } else if (opcode != Opcode::kCheckcast) {
      if (pops > 0 && operands[0]) note_use_as_first_operand(instruction);
      if (pops > 1 && std::find(operands + 1, top_, true) != top_)
        uses_.flags |= ObjectUses::kEscapes;
      std::fill_n(operands, pushes, instruction.bci() == producer_);
    }
    top_ = operands + pushes;
  }

  void note_use_as_first_operand(Instruction instruction) {
    using enum Opcode;
    switch (instruction.opcode()) {
      case kInstanceof:
      case kIfnull:
      case kIfnonnull:
      case kGetfield:
      case kPutfield: return;
      case kAreturn: uses_.flags |= ObjectUses::kReturned; return;
      case kAthrow:
        if (uses_.has(ObjectUses::kThrown) && uses_.thrown_at != instruction.bci()) break;
        uses_.flags |= ObjectUses::kThrown;
        uses_.thrown_at = static_cast<uint16_t>(instruction.bci());
        return;
      case kInvokespecial:
        if (!calls_constructor(method_.pool, instruction)) break;
        if (unconfirmed_constructor_call_ == instruction.bci()) unconfirmed_constructor_call_ = {};
        return;
      case kInvokevirtual: {
        const MemberRef callee = method_.pool.member_ref(instruction.pool_index());
        if (callee.name == "getClass" && callee.class_name == "java/lang/Object") return;
        if (callee.name != "getMessage" || callee.descriptor != "()Ljava/lang/String;") break;
        uses_.flags |= ObjectUses::kAsksMessage;
        return;
      }
      default: break;
    }
    uses_.flags |= ObjectUses::kEscapes;
  }

  Arena& arena_;
  const MethodBody& method_;
  ControlFlow flow_;
  size_t slot_count_;
  BlockTable<std::span<bool>> states_;  // At each block's start. Empty until the flow reaches it.
  ArenaVector<BlockIndex> pending_{arena_};
  std::span<bool> slots_;  // Locals, then the stack.
  bool* top_ = nullptr;
  std::optional<Bci> producer_;  // The instruction that pushes the object.
  std::optional<Bci> unconfirmed_constructor_call_;
  ObjectUses uses_;
};

}  // namespace

ObjectUses find_object_uses(const MethodBody& method, ObjectSource source, Bci bci) {
  Arena arena;
  return UseFinder{arena, method}.find(source, bci);
}

}  // namespace bromo::classfile
