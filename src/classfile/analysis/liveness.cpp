// Backward data flow over the locals.
#include "classfile/analysis/liveness.h"
#include "classfile/descriptor.h"

namespace bromo::classfile {

namespace {

// Whether the slots of a parameter hold nothing but values of its kind.
bool keeps_kind(const MethodCode& code, uint32_t local, ValueKind kind) {
  if (size_log2(kind) < size_log2(ValueKind::kInt)) kind = ValueKind::kInt;
  for (const Instruction store : BytecodeStream{code.bytecode}) {
    if (!is_local_store(store.opcode())) continue;
    const uint32_t first = store.local_index();
    const bool overlaps =
        first < local + slot_count(kind) && local < first + info(store.opcode()).pops;
    if (overlaps && (first != local || store.value_kind() != kind)) return false;
  }
  return true;
}

}  // namespace

void Liveness::keep_named_locals() {
  const MethodBody& method = flow_.method();
  const auto keep = [&](Bci start, Bci end, uint32_t first, ValueKind kind) {
    for (uint32_t local = first; local < first + slot_count(kind) && local < method.code.max_locals;
         ++local) {
      kept_.push_back({start, end, local});
    }
  };
  uint32_t next = 0;
  const auto keep_parameter = [&](ValueKind kind) {
    if (keeps_kind(method.code, next, kind))
      keep(Bci{0}, static_cast<Bci>(method.code.bytecode.size()), next, kind);
    next += slot_count(kind);
  };
  if (!method.is_static) keep_parameter(ValueKind::kReference);
  for (const std::string_view type : Parameters{method.descriptor}) keep_parameter(kind_of(type));
  method.code.for_each_row<LocalVariable>(
      method.pool, "LocalVariableTable", [&](LocalVariable row) {
        keep(row.start, row.end, row.local, kind_of(method.pool.utf8(row.descriptor)));
      });
}

Liveness::Liveness(Arena& arena, const ControlFlow& flow)
    : arena_{arena}, flow_{flow}, live_in_{flow.make_table<SlotSet>(arena)} {
  for (SlotSet& live : live_in_) live = SlotSet{arena, flow.method().code.max_locals};

  if (flow.method().keeps_named_locals) keep_named_locals();

  const std::span<const BlockIndex> order = flow.reverse_postorder();
  const std::span<Summary> summaries = arena.make_array<Summary>(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const BasicBlock& block = flow.blocks()[order[i]];
    summaries[i] = summarize(block.start, block.end);
    // A template frame's reference map is chosen by these, even where no `ret` will read them.
    for (const uint32_t local : block.return_address_locals) summaries[i].read_first.add(local);
  }
  // Only a change at a loop header is missed by the blocks that a sweep has passed.
  for (bool is_stale = true; is_stale;) {
    is_stale = false;
    for (size_t i = order.size(); i-- > 0;) {
      const BasicBlock& block = flow.blocks()[order[i]];
      is_stale |= add_live(block, summaries[i], live_in_[order[i]]) && block.is_loop_header;
    }
  }
}

SlotSet Liveness::live_at(Bci bci) const {
  const BasicBlock& block = flow_.block_at(bci);
  SlotSet live{arena_, flow_.method().code.max_locals};
  add_live(block, summarize(bci, block.end), live);
  return live;
}

Liveness::Summary Liveness::summarize(Bci start, Bci end) const {
  const MethodCode& code = flow_.method().code;
  Summary summary{{arena_, code.max_locals}, {arena_, code.max_locals}};
  const auto read = [&](uint32_t local) {
    if (!summary.written.contains(local)) summary.read_first.add(local);
  };
  for (const Instruction instruction : BytecodeStream{code.bytecode, start, end}) {
    for (const KeptSlot& kept : kept_) {
      if (kept.start <= instruction.bci() && instruction.bci() < kept.end) read(kept.local);
    }
    const Opcode opcode = instruction.opcode();
    if (is_local_load(opcode)) {
      for (uint32_t i = 0; i < info(opcode).pushes; ++i) read(instruction.local_index() + i);
    } else if (is_local_store(opcode)) {
      for (uint32_t i = 0; i < info(opcode).pops; ++i) {
        summary.written.add(instruction.local_index() + i);
      }
    } else if (opcode == Opcode::kIinc || opcode == Opcode::kRet) {
      read(instruction.local_index());
    }
  }
  return summary;
}

bool Liveness::add_live(const BasicBlock& block, const Summary& summary, SlotSet& live) const {
  bool grew = live.add_all(summary.read_first);
  for (const BlockIndex handler : block.handlers) grew |= live.add_all(live_in_[handler]);
  for (size_t i = 0; i < live.words().size(); ++i) {
    uint64_t live_out = 0;
    for (const BlockIndex next : block.successors) live_out |= live_in_[next].words()[i];
    const uint64_t added = live_out & ~summary.written.words()[i] & ~live.words()[i];
    live.words()[i] |= added;
    grew |= added != 0;
  }
  return grew;
}

}  // namespace bromo::classfile
