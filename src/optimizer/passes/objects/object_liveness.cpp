#include "optimizer/passes/objects/object_liveness.h"

#include <algorithm>
#include <utility>

namespace bromo::optimizer {

ObjectLiveness::ObjectLiveness(Graph& graph)
    : graph_{graph}, candidates_{graph.arena}, candidate_of_{graph}, live_into_{graph} {
  find_candidates();
  if (candidates_.empty()) return;
  for (Block* block : graph.blocks()) find_uses(block);
  for (Candidate* candidate : candidates_) mark_live_range(*candidate);
}

void ObjectLiveness::find_candidates() {
  Arena& arena = graph_.arena;
  for (const Block* block : graph_.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->type != Type::kRef) continue;
      const ObjectShape* shape = ObjectShape::of(arena, *node);
      if (shape == nullptr && !may_pass_on_object(*node)) continue;
      candidates_.push_back(arena.make<Candidate>(node, shape, ArenaVector<Block*>{arena}));
      candidate_of_[node] = candidates_.back();
    }
  }
}

// A phi stands for a new object only if all its inputs do, so the first tells.
bool ObjectLiveness::may_pass_on_object(const Node& node) {
  return (node.is(Op::kLoad) || node.is(Op::kPhi)) && candidate_of_[node.input(0)] != nullptr;
}

void ObjectLiveness::note_use(const Node* value, Block* block) {
  Candidate* candidate = value == nullptr ? nullptr : candidate_of_[value];
  if (candidate != nullptr && (candidate->used_in.empty() || candidate->used_in.back() != block))
    candidate->used_in.push_back(block);
}

void ObjectLiveness::find_uses(Block* block) {
  const uint32_t mark = graph_.new_mark();
  for (const Node* node : block->nodes()) {
    for (size_t i = 0; i < node->inputs.size(); ++i)
      note_use(node->input(i), node->is(Op::kPhi) ? block->predecessors[i] : block);
    if (node->is(Op::kCheckpoint) && !node->inputs.empty()) {
      if (Candidate* constructed = candidate_of_[node->input(0)])
        constructed->has_constructor = true;
    }
    for (FrameState* scope = node->state;
         scope != nullptr && std::exchange(scope->mark, mark) != mark; scope = scope->caller) {
      for (const Node* slot : scope->slots) note_use(slot, block);
      for (const Node* lock : scope->locks) note_use(lock, block);
      for (const VirtualObjectState& object : scope->virtual_objects) {
        for (const auto& field : object.fields) note_use(field.value, block);
      }
    }
  }
}

// Walks backwards from the uses to the definition.
void ObjectLiveness::mark_live_range(Candidate& candidate) {
  for (ArenaVector<Block*>& work = candidate.used_in; !work.empty();) {
    const Block* block = work.back();
    work.pop_back();
    const LiveValue*& newest = live_into_[block];
    if (block == candidate.value->block || (newest != nullptr && newest->value == candidate.value))
      continue;
    newest = graph_.arena.make<LiveValue>(newest, candidate.value);
    work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

}  // namespace bromo::optimizer
