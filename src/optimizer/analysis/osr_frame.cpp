// In verified code with balanced monitors, all paths to a block agree on the number of locks and on
// the types of its live slots. So each block takes both from the first path that reaches it.
#include "optimizer/analysis/osr_frame.h"

#include "classfile/analysis/stack_shuffle.h"
#include "classfile/descriptor.h"

namespace bromo::optimizer {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// The type of the value that an instruction pushes.
Type pushed_type(const classfile::ConstantPool& pool, Instruction instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode();
  if (is_invoke(opcode))
    return type_of(classfile::result_kind(pool.descriptor(instruction.pool_index())));
  if (is_field_access(opcode))
    return type_of(classfile::kind_of(pool.descriptor(instruction.pool_index())));
  if (opcode == kLdc || opcode == kLdcW || opcode == kLdc2W)
    return type_of(constant_kind(pool, instruction.pool_index()));
  if (is_three_way_comparison(opcode) || opcode == kArraylength) return Type::kInt;
  if (opcode == kCheckcast) return Type::kRef;
  // A letter of the mnemonic gives the type of every other result.
  switch (name(opcode)[is_conversion(opcode) ? 2 : 0]) {
    case 'l': return Type::kLong;
    case 'f': return Type::kFloat;
    case 'd': return Type::kDouble;
    case 'a':
    case 'm':
    case 'n': return Type::kRef;
    default: return Type::kInt;
  }
}

struct Shape {
  ArenaVector<Type> slots;
  uint32_t lock_count;
};

class ShapeFlow {
 public:
  ShapeFlow(Arena& arena, const classfile::ControlFlow& flow)
      : arena_{arena}, flow_{flow}, at_start_{flow.make_table<Shape*>(arena)} {}

  Shape& shape_at(const Shape& at_entry, BlockIndex wanted) {
    reach(classfile::kEntryBlock, at_entry);
    // A loop whose header no instruction leads to cannot be running, so the search arrives.
    for (size_t next = 0; at_start_[wanted] == nullptr; ++next) run(reached_.at(next));
    return *at_start_[wanted];
  }

 private:
  Shape* reach(BlockIndex block, const Shape& shape) {
    if (at_start_[block] != nullptr) return nullptr;
    reached_.push_back(block);
    return at_start_[block] = arena_.make<Shape>(shape);
  }

  void run(BlockIndex index) {
    const BasicBlock& block = flow_.blocks()[index];
    Shape shape = *at_start_[index];
    for (const Instruction instruction : flow_.instructions(block)) {
      const Opcode opcode = instruction.opcode();
      if (can_throw(opcode) && opcode != Opcode::kMonitorexit)
        throw_from(block, instruction.bci(), shape);
      if (opcode == Opcode::kMonitorenter) ++shape.lock_count;
      if (opcode == Opcode::kMonitorexit) --shape.lock_count;
      move_types(instruction, shape.slots);
    }
    for (const BlockIndex next : block.successors) reach(next, shape);
  }

  void throw_from(const BasicBlock& block, Bci bci, const Shape& shape) {
    const classfile::MethodBody& method = flow_.method();
    for (const uint32_t number : flow_.handlers().covering(bci)) {
      const classfile::ExceptionHandler row = flow_.handlers()[number];
      if (Shape* caught = reach(flow_.target_of(block, row.handler), shape)) {
        caught->slots.resize(method.code.max_locals);
        caught->slots.push_back(Type::kRef);
      }
      if (row.catch_type == 0 || method.pool.class_name(row.catch_type) == "java/lang/Throwable")
        return;
    }
  }

  void move_types(Instruction instruction, ArenaVector<Type>& slots) const {
    const Opcode opcode = instruction.opcode();
    const auto [pops, pushes] = stack_effect(flow_.method().pool, instruction);
    const size_t top = slots.size();
    if (is_stack_shuffle(opcode)) {
      slots.resize(top + pushes);
      classfile::shuffle_stack(opcode, slots.data() + top);
    } else {
      if (is_local_store(opcode))
        std::copy_n(&slots[top - pops], pops, &slots[instruction.local_index()]);
      slots.resize(top - pops);
      if (pushes != 0) slots.push_back(pushed_type(flow_.method().pool, instruction));
    }
    slots.resize(top - pops + pushes, Type::kVoid);
  }

  Arena& arena_;
  const classfile::ControlFlow& flow_;
  BlockTable<Shape*> at_start_;
  ArenaVector<BlockIndex> reached_{arena_};
};

Shape shape_at_entry(Arena& arena, const Method& method) {
  Shape shape{ArenaVector<Type>{arena}, method.is_synchronized() ? 1U : 0U};
  if (!method.is_static()) shape.slots.push_back(Type::kRef);
  for (const std::string_view descriptor : classfile::Parameters{method.descriptor->text()}) {
    shape.slots.push_back(type_of(classfile::kind_of(descriptor)));
    if (is_wide(shape.slots.back())) shape.slots.push_back(Type::kVoid);
  }
  shape.slots.resize(method.max_locals, Type::kVoid);
  return shape;
}

}  // namespace

OsrFrame describe_osr_frame(Arena& arena, MethodAnalysis& analysis, Bci header) {
  const Method& method = analysis.method;
  const BlockIndex block = analysis.flow.index_at(header);
  Shape& shape = ShapeFlow{arena, analysis.flow}.shape_at(shape_at_entry(arena, method), block);
  OsrFrame frame{shape.slots, shape.lock_count, {arena, method.max_locals}};
  for (uint32_t local = 0; local < method.max_locals; ++local) {
    if (!analysis.liveness().live_in(block).contains(local)) frame.slots[local] = Type::kVoid;
  }
  for (const BasicBlock& each : analysis.flow.blocks())
    add_assigned_locals(analysis.flow, each, frame.assigned);
  return frame;
}

}  // namespace bromo::optimizer
