// The order in which blocks are parsed, and the phis where control meets.
//
// A loop's header gets a phi for each local that the loop assigns. The edges that reach a block
// after it was parsed are its back edges, and are joined to it when the method is done.
#include "optimizer/builder/parser.h"

namespace bromo::optimizer {
namespace {

// For a loop whose profile does not tell, and the most that it is believed.
constexpr float kUsualIterations = 10;
constexpr float kMostIterations = 100;

}  // namespace

Parser::Parser(Compilation& compilation, MethodAnalysis& analysis, Parser* caller)
    : compilation{compilation},
      graph_{compilation.graph},
      ir_{compilation.ir},
      analysis_{analysis},
      method_{analysis.method},
      caller_{caller},
      caller_state_{caller == nullptr ? nullptr : caller->state_in_call()},
      caller_origin_{caller == nullptr
                         ? nullptr
                         : graph_.arena.make<NodeOrigin>(&caller->method_, caller->bci_,
                                                         caller->caller_origin_)},
      depth_{caller == nullptr ? 0 : caller->depth_ + 1},
      context_{analysis.hot_calls},
      frequency_per_count_{ir_.frequency() /
                           static_cast<float>(std::max(profiled_calls(method_), 1U))},
      slots_{graph_.arena.make_array<Use>(method_.max_locals + method_.max_stack)},
      held_locals_{graph_.arena, method_.max_locals},
      top_{method_.max_locals},
      locks_{graph_.arena},
      returns_{graph_.arena} {
  // A caller's paths say more than the method's own.
  const auto inherited =
      caller == nullptr ? std::nullopt : caller->context_.inside(caller->bci_, method_);
  if (inherited && inherited->has_calls()) context_ = *inherited;
}

void Parser::parse_call(Arguments arguments) {
  uint32_t local = 0;
  for (Node* argument : arguments) {
    slots_[local] = argument;
    held_locals_.add(local);
    local += is_wide(argument->type) ? 2 : 1;
  }
  if (method_.is_synchronized()) {
    enter_monitor(
        method_.is_static() ? compilation.constants.mirror_of(*method_.holder) : arguments[0],
        Bci{0});
  }
  parse_blocks(Bci{0});
}

void Parser::parse_from_loop(Bci header, std::span<const Use> slots, uint32_t lock_count) {
  std::ranges::copy(slots, slots_.begin());
  for (uint32_t local = 0; local < method_.max_locals; ++local) held_locals_.add(local);
  top_ = static_cast<uint32_t>(slots.size());
  locks_.resize(lock_count);
  parse_blocks(header);
}

// --- Regions

Parser::Region* Parser::new_region(Region* outer, const BytecodeLoop* loop) {
  const size_t count = analysis_.flow.blocks().size();
  return graph_.arena.make<Region>(outer, loop, graph_.arena.make_array<Edge*>(count));
}

// Goes into a copy of each loop around `to` that control from `from` enters from the side.
Parser::Region* Parser::region_inside(Region* region, const BytecodeLoop* from,
                                      const BytecodeLoop* to, BlockIndex target) {
  if (to == nullptr || to->contains(from)) return region;
  region = region_inside(region, from, to->parent, target);
  if (to->header == target) return region;
  if (region->copies.empty())
    region->copies = graph_.arena.make_array<Region*>(region->edges.size());
  Region*& copy = region->copies[to->header];
  if (copy == nullptr) copy = new_region(region, to);
  return copy;
}

void Parser::go_to(Bci target, std::span<const Use> stack) {
  Block* from = ir_.leave();
  if (from == nullptr) return;
  const BlockIndex index = analysis_.flow.index_at(target);
  const BytecodeLoop* loop = analysis_.loop_of(index);
  Region* region = region_;
  while (region->loop != nullptr &&
         (region->loop->header == index || !region->loop->contains(loop))) {
    region = region->outer;
  }
  const BytecodeLoop* source =
      block_ == nullptr ? nullptr : analysis_.loop_of(analysis_.flow.index_at(block_->start));
  region = region_inside(region, source, loop, index);

  const classfile::SlotSet& live = analysis_.liveness().live_in(index);
  const std::span<Use> values =
      graph_.arena.make_array<Use>(live.count() + stack.size() + locks_.size());
  auto next = values.begin();
  live.for_each([&](uint32_t local) { *next++ = slots_[local]; });
  std::ranges::copy(locks_, std::ranges::copy(stack, next).out);
  region->edges[index] = graph_.arena.make<Edge>(region->edges[index], from, values);
}

void Parser::parse_blocks(Bci start) {
  region_ = new_region(nullptr, nullptr);
  go_to(start);
  parse_region(*region_);
  for (const OpenLoop* loop = loops_; loop != nullptr; loop = loop->next) close_loop(*loop);
}

// All that enters a loop from outside comes before its header, and so before its copy.
void Parser::parse_region(Region& region) {
  for (const BlockIndex index : analysis_.flow.reverse_postorder()) {
    if (!region.copies.empty() && region.copies[index] != nullptr)
      parse_region(*region.copies[index]);
    if (region.edges[index] == nullptr) continue;
    if (compilation.is_over_budget()) return;
    region_ = &region;
    merge(index, std::exchange(region.edges[index], nullptr));
    if (analysis_.flow.blocks()[index].is_loop_header) open_loop(index, &region.edges[index]);
    parse_block(index);
  }
}

void Parser::parse_block(BlockIndex index) {
  compilation.thread.poll();
  block_ = &analysis_.flow.blocks()[index];
  is_last_use_ = analysis_.last_uses(index);
  const auto* origin = graph_.arena.make<NodeOrigin>(&method_, block_->start, caller_origin_);
  for (const Instruction instruction : analysis_.flow.instructions(*block_)) {
    graph_.origin = origin;  // A callee may have changed it.
    parse_instruction(instruction);
    if (!ir_.is_live()) return;
    // The graph will be dropped. Nothing follows the last block, so this must not go on to its end.
    if (compilation.is_over_budget()) return static_cast<void>(ir_.leave());
  }
  go_to(block_->end);
}

// --- Merges and loops

void Parser::merge(BlockIndex index, const Edge* edges) {
  std::span<Use> values = edges->values;
  if (edges->next == nullptr) {
    ir_.continue_in(edges->from);
  } else {
    size_t count = 0;
    for (const Edge* edge = edges; edge != nullptr; edge = edge->next) ++count;
    const std::span<Block*> blocks = graph_.arena.make_array<Block*>(count);
    const std::span<Use> inputs = graph_.arena.make_array<Use>(count);
    // The list is newest first.
    const auto fill = [&](auto array, auto element_of) {
      auto position = array.end();
      for (const Edge* edge = edges; edge != nullptr; edge = edge->next)
        *--position = element_of(*edge);
    };
    fill(blocks, [](const Edge& edge) { return edge.from; });
    ir_.join(blocks);
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] == nullptr) continue;
      fill(inputs, [&](const Edge& edge) { return edge.values[i]; });
      values[i] = ir_.phi(inputs);
    }
  }
  top_ = method_.max_locals + analysis_.flow.blocks()[index].stack_depth;
  held_locals_.for_each([&](uint32_t local) { slots_[local] = nullptr; });
  std::ranges::copy(analysis_.liveness().live_in(index).words(), held_locals_.words().begin());
  auto next = values.begin();
  for_each_slot([&](Use& slot, uint32_t /*number*/) { slot = *next++; });
  locks_.assign(next, values.end());
}

void Parser::open_loop(BlockIndex index, Edge* const* back_edges) {
  Node* entry = ir_.insert(graph_.new_node(Op::kLoopEntry, Type::kVoid));
  entry->state = new_state(analysis_.flow.blocks()[index].start, top_, Resume::kReexecute);
  const float entries = ir_.frequency();
  Block* preheader = ir_.leave();
  ir_.join(std::span{&preheader, 1});
  ir_.forget(Location::kAny);
  const auto executions = static_cast<float>(analysis_.executions_of(index));
  ir_.block()->frequency = executions == 0 ? entries * kUsualIterations
                                           : std::clamp(executions * frequency_per_count_, entries,
                                                        entries * kMostIterations);

  const std::span<Use> phis = graph_.arena.make_array<Use>(entry->state->slots.size());
  auto next = phis.begin();
  for_each_slot([&](Use& slot, uint32_t number) {
    Use& phi = *next++;
    const bool may_change =
        number >= method_.max_locals || analysis_.loop_of(index)->assigned_locals.contains(number);
    if (slot != nullptr && may_change)
      slot = phi = ir_.insert(graph_.new_node(Op::kPhi, slot->type, {slot}));
  });
  loops_ = graph_.arena.make<OpenLoop>(loops_, index, ir_.block(), entry, phis, back_edges);
}

void Parser::close_loop(const OpenLoop& loop) {
  if (*loop.back_edges == nullptr) {
    for (Node* phi : loop.header->phis()) Graph::replace(phi, phi->input(0));
    return Graph::remove(loop.entry);
  }
  merge(loop.index, *loop.back_edges);
  Node* poll = ir_.insert(graph_.new_node(Op::kPoll, Type::kVoid));
  poll->state = new_state(analysis_.flow.blocks()[loop.index].start, top_, Resume::kReexecute);
  graph_.jump(ir_.leave(), loop.header);
  auto next = loop.phis.begin();
  for_each_slot([&](const Use& slot, uint32_t /*number*/) {
    Node* phi = *next++;
    if (phi == nullptr) return;
    // A local that only a debugger keeps alive need not be defined on every path.
    graph_.add_input(phi, slot != nullptr && slot->type == phi->type ? slot.get() : phi);
  });
}

}  // namespace bromo::optimizer
