// A loop's header gets a phi for each local that the loop assigns. The edges that reach a block
// after it was parsed are its back edges, and are joined to it when the activation is done.
#include "optimizer/builder/block_order.h"

#include <algorithm>

#include "optimizer/builder/vector_classes.h"

namespace bromo::optimizer {
namespace {

// Trips of a loop: what is taken if its profile does not tell, and the most that is believed.
constexpr float kUsualIterations = 10;
constexpr float kMostIterations = 100;

}  // namespace

BlockOrder::BlockOrder(Compilation& compilation, MethodAnalysis& analysis,
                       ActivationProfile& profile, AbstractFrame& frame)
    : compilation_{compilation},
      graph_{compilation.graph},
      ir_{compilation.ir},
      analysis_{analysis},
      profile_{profile},
      frame_{frame},
      frequency_per_count_{ir_.frequency() /
                           static_cast<float>(std::max(profiled_calls(analysis.method), 1U))} {}

// --- Regions

BlockOrder::Region* BlockOrder::new_region(Region* outer, const BytecodeLoop* loop) {
  return graph_.arena.make<Region>(outer, loop, analysis_.flow.make_table<Edge*>(graph_.arena));
}

// Goes into the side entry's region of each loop around `to` that control from `from` enters
// elsewhere than at the header.
BlockOrder::Region* BlockOrder::region_inside(Region* region, const BytecodeLoop* from,
                                              const BytecodeLoop* to, BlockIndex target) {
  if (to == nullptr || to->contains(from)) return region;
  region = region_inside(region, from, to->parent, target);
  if (to->header == target) return region;
  if (region->side_entries.empty())
    region->side_entries = analysis_.flow.make_table<Region*>(graph_.arena);
  Region*& inner = region->side_entries[to->header];
  if (inner == nullptr) inner = new_region(region, to);
  return inner;
}

BlockIndex BlockOrder::index_of(Bci target) const {
  return analysis_.flow.target_of(analysis_.flow.blocks()[current_block_], target);
}

void BlockOrder::go_to(Bci target, std::span<const Use> stack) {
  if (ir_.is_live()) add_edge(index_of(target), stack);
}

void BlockOrder::add_edge(BlockIndex index, std::span<const Use> stack) {
  Block* from = ir_.leave();
  if (from == nullptr) return;
  const BytecodeLoop* loop = analysis_.loop_of(index);
  Region* region = region_;
  while (region->loop != nullptr &&
         (region->loop->header == index || !region->loop->contains(loop))) {
    region = region->outer;
  }
  Edge*& waiting = region_inside(region, current_loop_, loop, index)->waiting_edges[index];
  waiting = graph_.arena.make<Edge>(waiting, from,
                                    frame_.save(analysis_.liveness().live_in(index), stack),
                                    leave_loops(loop, from->frequency));
}

bool BlockOrder::is_loop_test(Bci leaving, Bci staying) const {
  return current_loop_ != nullptr &&
         !current_loop_->contains(analysis_.loop_of(index_of(leaving))) &&
         (current_loop_->header == current_block_ || current_loop_->header == index_of(staying));
}

// Returns the outermost loop that control leaves on its way into `to`.
const BytecodeLoop* BlockOrder::leave_loops(const BytecodeLoop* to, float frequency) {
  const BytecodeLoop* left = nullptr;
  for (const BytecodeLoop* loop = current_loop_;
       !loop_flows_.empty() && loop != nullptr && !loop->contains(to); loop = loop->parent) {
    loop_flows_[loop->header].exits += frequency;
    left = loop;
  }
  return left;
}

// A loop is left as often as it is entered, whatever was believed of its trips. Otherwise all that
// follows a long loop would look cold.
void BlockOrder::balance_exits(const Edge* edges) {
  for (const Edge* edge = edges; edge != nullptr; edge = edge->next) {
    if (edge->left_loop == nullptr) continue;
    const auto [entries, exits] = loop_flows_[edge->left_loop->header];
    if (entries > 0 && exits > 0) edge->from->frequency *= entries / exits;
  }
}

void BlockOrder::run(BlockIndex start, ParseBlock parse_block) {
  region_ = new_region(nullptr, nullptr);
  add_edge(start, frame_.stack());
  run_region(*region_, parse_block);
  for (const OpenLoop* loop = open_loops_; loop != nullptr; loop = loop->next) close_loop(*loop);
}

// All that enters a loop from outside comes before the loop's header, so a side entry's region is
// complete by then.
void BlockOrder::run_region(Region& region, ParseBlock parse_block) {
  for (const BlockIndex index : analysis_.flow.reverse_postorder()) {
    if (!region.side_entries.empty() && region.side_entries[index] != nullptr)
      run_region(*region.side_entries[index], parse_block);
    Edge*& waiting = region.waiting_edges[index];
    if (waiting == nullptr) continue;
    if (compilation_.is_over_budget()) return;
    region_ = &region;
    current_block_ = index;
    current_loop_ = analysis_.loop_of(index);
    merge(index, std::exchange(waiting, nullptr));
    if (analysis_.flow.blocks()[index].is_loop_header) open_loop(index, &waiting);
    parse_block(index);
  }
}

// --- Merges and loops

void BlockOrder::merge(BlockIndex index, const Edge* edges) {
  balance_exits(edges);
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
  frame_.restore(analysis_.liveness().live_in(index), analysis_.flow.blocks()[index].stack_depth,
                 values);
}

FrameState* BlockOrder::state_at_header(BlockIndex index) const {
  return frame_.new_state(analysis_.flow.blocks()[index].start, frame_.stack_depth(),
                          Resume::kReexecute);
}

void BlockOrder::open_loop(BlockIndex index, Edge* const* back_edges) {
  const std::optional<float> trips = profile_.enter_loop(analysis_.flow.blocks()[index].start);
  Node* entry = ir_.insert(graph_.new_node(Op::kLoopEntry, Type::kVoid));
  entry->state = state_at_header(index);
  const float entries = ir_.frequency();
  if (loop_flows_.empty()) loop_flows_ = analysis_.flow.make_table<LoopFlow>(graph_.arena);
  loop_flows_[index] = {entries, 0};
  Block* preheader = ir_.leave();
  ir_.join(std::span{&preheader, 1});
  ir_.forget(Location::kAny);
  const auto executions = static_cast<float>(analysis_.executions_of(index));
  ir_.block()->frequency = trips             ? entries * *trips
                           : executions == 0 ? entries * kUsualIterations
                                             : std::clamp(executions * frequency_per_count_,
                                                          entries, entries * kMostIterations);

  const std::span<Use> phis = graph_.arena.make_array<Use>(entry->state->slots.size());
  auto next = phis.begin();
  frame_.for_each_slot([&](Use& slot, uint32_t number) {
    Use& phi = *next++;
    const bool may_change = number >= analysis_.method.max_locals ||
                            analysis_.loop_of(index)->assigned_locals.contains(number);
    if (slot == nullptr || !may_change) return;
    Class* species = expected_vector_class(index, slot);
    slot = phi = ir_.insert(graph_.new_node(Op::kPhi, slot->type, {slot}));
    if (species != nullptr) phi->facts = Facts::exactly(*species);
  });
  open_loops_ =
      graph_.arena.make<OpenLoop>(open_loops_, index, ir_.block(), entry, phis, back_edges);
}

// A variable that holds a vector is taken to keep its species all through a loop. Only then can the
// loop's calls be bound, and the vector do without its box.
Class* BlockOrder::expected_vector_class(BlockIndex header, Node* value) {
  Class* type = value->type == Type::kRef ? exact_vector_class(ir_.facts_of(value)) : nullptr;
  const bool has_failed =
      type != nullptr && analysis_.profiles.has_deoptimized(analysis_.flow.blocks()[header].start,
                                                            DeoptReason::kUnexpectedType);
  return has_failed ? nullptr : type;
}

// Checks the side of the phi that its species is not known from. `next` comes round the loop.
void BlockOrder::keep_vector_class(const OpenLoop& loop, Node* phi, Node* next, FrameState* state) {
  const auto new_guard = [&](Node* value, FrameState* at) {
    const Test test{Condition::kHasClass, value, compilation_.assumptions.embed(*phi->facts.klass)};
    return graph_.new_guard(test, DeoptReason::kUnexpectedType, at);
  };
  if (exact_vector_class(phi->facts) != nullptr) {
    ir_.insert(new_guard(next, state));
  } else if (Class* species = expected_vector_class(loop.index, next)) {
    if (phi->input(0)->is_null()) return;
    phi->facts = Facts::exactly(*species);
    Graph::insert_before(loop.entry, new_guard(phi->input(0), loop.entry->state));
  }
}

void BlockOrder::close_loop(const OpenLoop& loop) {
  if (*loop.back_edges == nullptr) {
    for (Node* phi : loop.header->phis()) Graph::replace(phi, phi->input(0));
    return Graph::remove(loop.entry);
  }
  merge(loop.index, *loop.back_edges);
  profile_.repeat_loop(analysis_.flow.blocks()[loop.index].start,
                       [&] { return state_at_header(loop.index); });
  FrameState* state = state_at_header(loop.index);
  auto next = loop.phis.begin();
  frame_.for_each_slot([&](const Use& slot, uint32_t /*number*/) {
    Node* phi = *next++;
    if (phi == nullptr) return;
    // A local that only a debugger keeps alive need not be defined on every path.
    graph_.add_input(phi, slot != nullptr && slot->type == phi->type ? slot.get() : phi);
    if (phi->type == Type::kRef) keep_vector_class(loop, phi, phi->input(1), state);
  });
  ir_.insert(graph_.new_node(Op::kPoll, Type::kVoid))->state = state;
  graph_.jump(ir_.leave(), loop.header);
}

}  // namespace bromo::optimizer
