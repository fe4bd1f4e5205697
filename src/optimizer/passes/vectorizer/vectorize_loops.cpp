// Loop vectorization: runs most iterations of a loop over primitive arrays or raw memory in
// batches, each lane of a vector doing what one iteration did.
//
// The batches go in front of the original loop, which does whatever they leave: the last
// iterations, those that take an early exit, or all if memory overlaps. So nothing after the loop
// changes.
//
// Invariant: the first inputs of the original's phis always hold the values at the emitter's
// position, so `emit_first_value` gives a value in the next iteration that is to run.
#include <algorithm>
#include <bit>

#include "optimizer/passes/loops/main_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/vectorizer/dependences.h"
#include "optimizer/passes/vectorizer/packing.h"
#include "optimizer/passes/vectorizer/vector_plan.h"

namespace bromo::optimizer {
namespace {

// How many iterations run between two polls.
constexpr int32_t kStripIterations = 16384;
constexpr float kLikely = 0.95F;

class Vectorizer {
 public:
  Vectorizer(Emitter& emitter, const Candidate& candidate, const VectorPlan& plan)
      : ir_{emitter}, candidate_{candidate}, plan_{plan} {
    for (Node* phi : loop_.header()->phis()) variables_.push_back(&phi->inputs[0]);
    variables_.push_back(&left_);
  }

  void run() {
    Block* before = loop_.preheader();
    Block* after = graph_.split_before(before->terminator());
    ir_.move_to_end(before);
    left_ = emit_independent_trips(ir_, body_, candidate_.streams, plan_.iterations, emit_trips());
    if_enough_left(plan_.iterations, [&] {
      if (plan_.aligned != nullptr)
        emit_masked_batch([&](const Strip& strip) { return gap(strip); });
      emit_strips();
    });
    if (plan_.masks_remainder) {
      if_enough_left(1, [&] { emit_masked_batch([&](const Strip&) { return left_.get(); }); });
    } else if (plan_.short_iterations != 0) {
      if_enough_left(plan_.short_iterations,
                     [&] { emit_strip(plan_.iterations, plan_.short_iterations, 1); });
    }
    go_to(after);
    set_remainder_trips(body_.counted, plan_.iterations);
  }

 private:
  // --- Control flow

  using Values = std::span<Node*>;

  Values current_values() const {
    const Values values = graph_.arena.make_array<Node*>(variables_.size());
    std::ranges::transform(variables_, values.begin(), &Use::get);
    return values;
  }

  Block* go_to(Block* block) {
    Graph::append(ir_.block(), graph_.new_node(Op::kJump, Type::kVoid));
    ir_.move_to_end(link_successor(ir_.block(), block));
    return block;
  }

  // Goes on where the test holds, and returns the block for where it does not.
  Block* fork(Test test, float probability) {
    Block* from = ir_.block();
    ir_.insert(graph_.new_node(Op::kBranch, Type::kVoid, {test.left, test.right}))->condition =
        test.condition;
    Block* if_true = link_successor(from, graph_.new_block());
    Block* if_false = link_successor(from, graph_.new_block());
    if_true->probability = probability;
    if_false->probability = 1 - probability;
    ir_.move_to_end(if_true);
    return if_false;
  }

  // Goes on in a block that the current one and `other` lead to.
  void join(Block* other) {
    Block* dominator = common_dominator(ir_.block(), other);
    Block* merge = go_to(graph_.new_block());
    graph_.jump(other, merge);
    merge->set_dominator(dominator);
  }

  Node* add_phi(Block* block, Node* first, Node* second) {
    Node* phi = Graph::prepend(block, graph_.new_node(Op::kPhi, first->type, {first, second}));
    phi->facts = Facts::of(first->type);
    return phi;
  }

  // Gives each variable a phi in the current block, whose second input is from `others`.
  void merge_variables(Values others) {
    size_t i = 0;
    for (Use* variable : variables_) *variable = add_phi(ir_.block(), *variable, others[i++]);
  }

  void if_enough_left(int32_t iterations, FunctionRef<void()> emit) {
    const Values skipping = current_values();
    Block* skipped =
        fork({Condition::kGreaterEqual, left_, graph_.int_constant(iterations)}, kLikely);
    emit();
    join(skipped);
    merge_variables(skipping);
  }

  // --- Progress

  // How many more tests of the counter will pass, up to the most that an int holds.
  Node* emit_trips() {
    const CountedLoop& counted = body_.counted;
    Node* first = ir_.convert(Type::kLong, emit_first_value(ir_, loop_, counted.tested));
    Node* stop = counted.stop(ir_);
    Node* distance =
        counted.counts_up() ? ir_.binary(Op::kSub, stop, first) : ir_.binary(Op::kSub, first, stop);
    const int32_t stride = std::abs(counted.stride);
    Node* padded = ir_.binary_constant(Op::kAdd, distance, stride - 1);
    Node* trips = ir_.binary_constant(Op::kDiv, ir_.binary_constant(Op::kMax, padded, 0), stride);
    return ir_.convert(Type::kInt, ir_.binary_constant(Op::kMin, trips, INT32_MAX));
  }

  Node* induction_after(Node* phi, Node* iterations) {
    return ir_.binary(Op::kAdd, phi->input(0),
                      ir_.binary(Op::kMul, iterations, increment_of(loop_, phi)));
  }

  void advance(Node* iterations, PartialResults& results) {
    for (Node* phi : body_.inductions) phi->inputs[0] = induction_after(phi, iterations);
    for (const Reduction& reduction : body_.reductions)
      reduction.phi->inputs[0] = results.emit_total(reduction, reduction.phi->input(0));
    left_ = ir_.binary(Op::kSub, left_, iterations);
  }

  // The state at the loop's header after so many more iterations, of which no reduction knows.
  FrameState* state_after(Node* iterations) {
    return graph_.substituted(*body_.poll->state, [&](Node* value) {
      Node* phi = body_.phi_that_takes(value);
      if (phi == nullptr) return value;
      return ir_.convert(
          value->type, body_.is_induction(phi) ? induction_after(phi, iterations) : phi->input(0));
    });
  }

  // After a fault the interpreter runs on, meets the fault itself and reports it. A strip that only
  // reads may start again.
  FrameState* fault_state(Node* done, int32_t offset) {
    if (!body_.may_fault) return nullptr;
    return state_after(body_.has_stores ? ir_.binary_constant(Op::kAdd, done, offset) : zero_);
  }

  // --- Batches

  // The iterations up to the next boundary of the aligned stream's vectors.
  Node* gap(const Strip& strip) {
    const Stream& stream = *plan_.aligned;
    Node* address = ir_.binary_constant(Op::kAdd, strip.starts[stream.anchor], stream.distance);
    Node* bytes = ir_.unary(Op::kNeg, Type::kInt, ir_.convert(Type::kInt, address));
    return ir_.binary_constant(
        Op::kAnd, ir_.binary_constant(Op::kShr, bytes, std::countr_zero<uint32_t>(stream.step)),
        plan_.iterations - 1);
  }

  void emit_masked_batch(FunctionRef<Node*(const Strip&)> emit_count) {
    const Strip strip{ir_, candidate_};
    Node* count = emit_count(strip);
    PartialResults results{ir_};
    emit_batch(ir_, strip, {plan_.iterations, zero_, 0, count, fault_state(zero_, 0)}, results,
               [](Test /*test*/) {});
    advance(count, results);
  }

  void emit_strips() {
    if (is_sure_to_end_soon(loop_) && !needs_scalar_totals()) {
      emit_strip(kStripIterations, plan_.iterations, plan_.copies);
      return;
    }
    Block* header = go_to(graph_.new_block());
    merge_variables(current_values());
    const Values phis = current_values();
    Node* done = emit_strip(kStripIterations, plan_.iterations, plan_.copies);
    Node* whole = graph_.int_constant(needs_scalar_totals() ? plan_.iterations : kStripIterations);
    Block* finished = fork({Condition::kEqual, done, whole}, 1 - kLikely);
    Node* poll = graph_.clone(*body_.poll);
    poll->state = state_after(zero_);
    ir_.insert(poll);
    for (size_t i = 0; i < phis.size(); ++i) phis[i]->inputs[1] = *variables_[i];
    graph_.jump(ir_.block(), header);
    ir_.move_to_end(finished);
  }

  // Whether a fault's state needs the reductions up to each batch, so that a strip has only one.
  bool needs_scalar_totals() const {
    return body_.may_fault && body_.has_stores && !body_.reductions.empty();
  }

  // Runs whole batches, of at most so many iterations in all. Returns how many it has done.
  Node* emit_strip(int32_t most, int32_t iterations, int32_t copies) {
    const Strip strip{ir_, candidate_};
    if (needs_scalar_totals()) most = iterations;
    Node* count = ir_.binary_constant(Op::kMin, left_, most);
    PartialResults totals{ir_};
    Node* done = zero_;
    float trips = std::min(trips_, static_cast<float>(most)) / static_cast<float>(iterations);
    if (copies > 1 && !needs_scalar_totals()) {
      done = emit_loop(strip, {iterations, done}, copies, count, trips, totals);
      trips = static_cast<float>(copies) / 2;
    }
    done = emit_loop(strip, {iterations, done}, 1, count, trips, totals);
    advance(done, totals);
    return done;
  }

  // Runs `copies` batches at a time, from `batch` on, while they fit the strip's `count`.
  Node* emit_loop(const Strip& strip, Batch batch, int32_t copies, Node* count, float batches,
                  PartialResults& totals) {
    const int32_t step = copies * batch.iterations;
    Node* last_start = ir_.binary_constant(Op::kAdd, count, -step);
    Block* preheader = ir_.block();
    Block* header = go_to(graph_.new_block());
    header->is_unrolled = true;
    batch.done = add_phi(header, batch.done, batch.done);
    batch.done->facts = Facts::range(0, kStripIterations);
    const float trips = batches / static_cast<float>(copies);
    ArenaVector<Block*> exits(
        1, fork({Condition::kLessEqual, batch.done, last_start}, trips / (trips + 1)),
        graph_.arena);

    PartialResults results{ir_};
    for (; batch.offset < step; batch.offset += batch.iterations) {
      batch.fault_state = fault_state(batch.done, batch.offset);
      emit_batch(ir_, strip, batch, results,
                 [&](Test test) { exits.push_back(fork(!test, 1 - 0.25F / (trips + 1))); });
    }
    for (const auto [reduction, vector] : results.parts) {
      Node*& total = totals.part(*reduction, vector->type);
      total = add_phi(header, total, total);
      total->inputs[1] = ir_.binary(reduction->op, total, vector);
    }
    batch.done->inputs[1] = ir_.binary_constant(Op::kAdd, batch.done, step);
    graph_.jump(ir_.block(), header);
    hoist_invariants(ir_.block(), preheader);

    ir_.move_to_end(exits[0]);
    for (Block* exit : std::span{exits}.subspan(1)) join(exit);
    return batch.done;
  }

  // From the blocks that lead from the preheader to `block`, which are newer than all others.
  static void hoist_invariants(const Block* block, Block* preheader) {
    if (block == preheader) return;
    hoist_invariants(block->predecessors[0], preheader);
    const auto is_invariant = [&](const Node* input) {
      return input->block == nullptr || input->block->id <= preheader->id;
    };
    for (Node* node : block->nodes()) {
      if (!node->has(kPure) || !std::ranges::all_of(node->inputs, is_invariant)) continue;
      Graph::remove(node);
      Graph::insert_before(preheader->terminator(), node);
    }
  }

  Emitter& ir_;
  Graph& graph_ = ir_.graph;
  const Candidate& candidate_;
  const LoopBody& body_ = candidate_.body;
  const Loop& loop_ = body_.loop;
  const VectorPlan& plan_;
  const float trips_ = average_trips(loop_);
  Node* const zero_ = graph_.int_constant(0);
  Use left_;  // How many more iterations may run in batches.
  // What changes as batches run: the first inputs of the original's phis, and `left_`.
  ArenaVector<Use*> variables_{graph_.arena};
};

}  // namespace

bool vectorize_loops(Graph& graph) {
  if (graph.loops().empty()) return false;
  NodeMap<uint32_t> positions{graph};
  std::optional<Emitter> emitter;
  bool has_changed = false;
  for (const Loop* loop : graph.loops()) {
    const auto counted = loop->is_innermost ? CountedLoop::of(*loop) : std::nullopt;
    if (!counted) continue;
    LoopBody body{graph.arena, *counted, positions};
    Streams streams{graph.arena, body};
    if (!body.analyze() || !streams.analyze()) continue;
    if (!emitter) emitter.emplace(graph);
    const Candidate candidate{body, streams, packed_elements(body, streams)};
    if (const auto plan = VectorPlan::of(*emitter, candidate)) {
      Vectorizer{*emitter, candidate, *plan}.run();
      has_changed = true;
    }
  }
  if (emitter) graph.analyze();
  return has_changed;
}

}  // namespace bromo::optimizer
