// A batch is judged by emitting it into a block that nothing leads to, so no second description of
// the vectorizer can disagree with the first.
#include "optimizer/passes/vectorizer/vector_plan.h"

#include <algorithm>
#include <bit>

#include "optimizer/ir/vector_support.h"
#include "optimizer/passes/vectorizer/dependences.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

constexpr uint32_t kLeastVectorBytes = 16;
// With so many lanes a batch has all the forms that it has with more.
constexpr int32_t kProbedLanes = 16;
// How many whole batches the loop has to have on average. An early exit wastes one.
constexpr float kMinBatches = 2;
constexpr float kMinBatchesWithExits = 4;
constexpr float kMinBatchesToAlign = 12;
constexpr int32_t kMaxCopies = 4;
constexpr float kMaxCostOfCopies = 64;
// Masked accesses are slow on some processors whose vectors are narrower.
constexpr uint32_t kMaskedVectorBytes = 64;

struct Trial {
  bool is_expressible = false;
  bool is_supported = true;
  uint32_t widest = 0;  // The bytes of the longest vector.
  float cost = 0;       // In simple instructions.
};

bool is_supported(const Node& node) {
  switch (node.op) {
    case Op::kLoadVector: return node.inputs.size() == 2 || has_masked_access(node.type);
    case Op::kStoreVector: return node.inputs.size() == 3 || has_masked_access(node.input(2)->type);
    case Op::kGather:
    case Op::kPermute:
    case Op::kBlend: return has_vector_operation(node.op, node.type);
    default:
      return has_vector_operation(node.op, node.type,
                                  node.input(is_shift_or_rotation(node.op) ? 1 : 0)->type);
  }
}

float cost_of(const Node& node) {
  switch (node.op) {
    // These leave the loop, or are no instruction.
    case Op::kBroadcast:
    case Op::kBitCast: return 0;
    case Op::kGather: return 3 * static_cast<float>(lane_count(node.type));
    default: return vector_operation_cost(node.op, node.type);
  }
}

Trial try_batch(Emitter& emitter, const Candidate& candidate, int32_t iterations, bool is_masked) {
  Graph& graph = emitter.graph;
  Block* preheader = candidate.body.loop.preheader();
  Block* block = graph.new_block();
  block->order = preheader->order;
  block->set_dominator(preheader);
  emitter.move_to_end(block);
  Node* unknown = emitter.insert(graph.new_node(Op::kPhi, Type::kInt));
  unknown->facts = Facts::of(Type::kInt);
  const Batch batch{
      .iterations = iterations, .done = unknown, .count = is_masked ? unknown : nullptr};
  PartialResults results{emitter};
  Trial trial;
  trial.is_expressible = emit_batch(emitter, Strip{emitter, candidate}, batch, results,
                                    [&](Test /*test*/) { ++trial.cost; });
  for (const auto [reduction, vector] : results.parts) {
    trial.is_supported &= has_vector_operation(reduction->op, vector->type);
    ++trial.cost;
  }
  for (const Node* node : block->nodes()) {
    if (!node->works_on_lanes() && !node->is_vector_access()) continue;
    const Type type = node->is(Op::kStoreVector) ? node->input(2)->type : node->type;
    if (has_lanes(type)) trial.widest = std::max(trial.widest, vector_bytes(type));
    for (const Node* input : node->inputs) {
      if (has_lanes(input->type)) trial.widest = std::max(trial.widest, vector_bytes(input->type));
    }
    trial.is_supported &= trial.widest <= target_description().vector_bytes && is_supported(*node);
    trial.cost += cost_of(*node);
  }
  for (const auto [reduction, vector] : results.parts)
    trial.widest = std::max(trial.widest, vector_bytes(vector->type));
  trial.is_supported &= trial.is_expressible && trial.widest <= target_description().vector_bytes;
  return trial;
}

bool pays(const Candidate& candidate, const Trial& trial, int32_t iterations) {
  // Two nodes of an iteration are the counter's, which unrolling would save too.
  return trial.is_supported &&
         trial.cost < (candidate.body.cost - 2) * static_cast<float>(iterations) * 0.75F;
}

// The lanes of a masked batch are its first iterations, and the elements that they lie over.
bool can_mask_batches(const Candidate& candidate) {
  const auto is_in_order = [&](const Stream& stream) {
    return stream.shape != Stream::Shape::kLinear ||
           (stream.step > 0 && stream.stride() == candidate.packed);
  };
  return target_description().vector_bytes == kMaskedVectorBytes && !candidate.body.has_exits &&
         !candidate.streams.may_fault_between_stores() &&
         std::ranges::all_of(candidate.streams.all(), is_in_order);
}

// An access across two cache lines costs most if it is long, and if it is a store.
const Stream* stream_to_align(const Streams& streams) {
  const Stream& stream = std::ranges::max(
      streams.all(), {}, [](const Stream& each) { return std::pair{each.step, each.is_store()}; });
  return &streams.all()[streams.index_of(stream.lowest())];
}

void plan_remainder(Emitter& emitter, const Candidate& candidate, VectorPlan& plan) {
  if (plan.iterations <= 4) return;
  plan.masks_remainder = can_mask_batches(candidate) &&
                         try_batch(emitter, candidate, plan.iterations, true).is_supported;
  if (plan.masks_remainder) return;
  const int32_t iterations = std::max(plan.iterations / 4, 4);
  if (pays(candidate, try_batch(emitter, candidate, iterations, false), iterations))
    plan.short_iterations = iterations;
}

}  // namespace

std::optional<VectorPlan> VectorPlan::of(Emitter& emitter, const Candidate& candidate) {
  const LoopBody& body = candidate.body;
  const float trips = average_trips(body.loop);
  const float least_batches = body.has_exits ? kMinBatchesWithExits : kMinBatches;
  if (trips < least_batches) return std::nullopt;
  const auto probed = static_cast<int32_t>(kProbedLanes / candidate.packed);
  const Trial probe = try_batch(emitter, candidate, probed, false);
  if (!probe.is_expressible || probe.widest == 0) return std::nullopt;

  const uint32_t bytes_per_iteration = probe.widest / probed;
  auto iterations = static_cast<int32_t>(target_description().vector_bytes / bytes_per_iteration);
  for (; iterations * bytes_per_iteration >= kLeastVectorBytes; iterations /= 2) {
    const float batches = trips / static_cast<float>(iterations);
    if (batches < least_batches) continue;
    // Shorter batches would each wait for the stores of the one before.
    if (has_certain_dependence(candidate.streams, iterations)) break;
    const Trial trial = try_batch(emitter, candidate, iterations, false);
    if (!pays(candidate, trial, iterations)) continue;

    VectorPlan plan{iterations};
    const float room = std::min(kMaxCostOfCopies / trial.cost, batches / kMinBatches);
    if (!body.has_exits) {
      plan.copies = static_cast<int32_t>(
          std::bit_floor(static_cast<uint32_t>(std::clamp<float>(room, 1, kMaxCopies))));
    }
    plan_remainder(emitter, candidate, plan);
    if (plan.masks_remainder && batches >= kMinBatchesToAlign)
      plan.aligned = stream_to_align(candidate.streams);
    return plan;
  }
  return std::nullopt;
}

}  // namespace bromo::optimizer
