// Path splitting by simulation (Leopoldseder and others, CGO 2018). A merge forgets what each of
// its predecessors knew, so the code after it checks classes and loads fields again. This pass
// tries what the emitter would make of that code if only one predecessor led there, and gives the
// predecessor its own copy where the saving pays for the size.
#include <algorithm>

#include "optimizer/folding/emitter.h"
#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr float kMaxPathSize = 80;
constexpr float kMinShareOfMerge = 0.25F;
// A copy that adds a hundredth to the code must save this many hundredths of its work.
constexpr float kMinSavingPerGrowth = 0.5F;
constexpr float kMaxGrowthAtOnce = 0.15F;
// A smaller graph is taken to be this large, so that it may have a few copies.
constexpr float kLeastGraphSize = 400;

// In machine instructions, roughly.
float size_of(const Node& node) {
  if (node.is(Op::kPhi) || node.is(Op::kJump)) return 0;
  if (node.has(kTests)) return is_class_test(node.condition) ? 4 : 2;
  return node.is_safepoint() && !node.is(Op::kPoll) ? 8 : 1;
}

bool can_copy(const Block& block) {
  const Node& exit = *block.terminator();
  return !block.is_loop_header() &&
         (exit.is(Op::kBranch) || exit.is(Op::kReturn) ||
          (exit.is(Op::kJump) && !block.successors[0]->is_loop_header()));
}

// The duplicator copies such a block together with its branch.
bool is_empty_arm(const Block& block) {
  return block.first->is(Op::kJump) && block.predecessors[0]->successors.size() > 1;
}

// Blocks that follow each other, the first a merge, as a copy for one predecessor would run them.
struct Path {
  struct Step {
    Block* block;
    float frequency;
    size_t successor = 0;     // The way on.
    bool is_settled = false;  // The copy needs no other way.
  };

  Block* predecessor;
  ArenaVector<Step> steps;
  float size = 0;
  float profit = 0;  // The work saved, less the price of the size.
};

// Emits a path into a block that nothing reaches.
class Trial {
 public:
  Trial(Emitter& emitter, Block* predecessor) : emitter_{emitter}, values_{emitter.graph.arena} {
    Block* block = emitter.graph.new_block();
    block->predecessors.push_back(predecessor);
    block->set_dominator(predecessor);
    emitter.enter(block);
  }

  Path::Step run(Block* from, Block* block, float frequency) {
    const size_t index = block->predecessor_index(from);
    for (const Node* phi : block->phis()) values_.emplace_back(phi, value_of(phi->input(index)));
    Path::Step step{block, frequency};
    for (const Node* node : NodeRange{block->first_after_phis(), nullptr}) {
      if (node->has(kTerminator) ? settles_exit(step) : vanishes(*node)) {
        saving += frequency * size_of(*node);
      } else {
        size += size_of(*node);
      }
    }
    return step;
  }

  float size = 0;
  float saving = 0;

 private:
  Node* value_of(Node* node) const {
    const auto found = std::ranges::find(values_, node, &Value::first);
    return found == values_.end() ? node : found->second;
  }

  Test test_of(const Node& node) {
    return emitter_.canonical({node.condition, value_of(node.input(0)), value_of(node.input(1))});
  }

  bool vanishes(const Node& node) {
    if (node.is(Op::kGuard)) {
      const Test test = test_of(node);
      if (emitter_.decide(test)) return true;
      emitter_.learn(test);
      return false;
    }
    Node* copy = emitter_.graph.clone(node);
    for (Use& input : copy->inputs) input = value_of(input);
    Node* value = emitter_.emit(copy);
    values_.emplace_back(&node, value);
    return value->id < copy->id || value->has(kFloating);
  }

  bool settles_exit(Path::Step& step) {
    const Node& exit = *step.block->terminator();
    if (!exit.is(Op::kBranch)) return false;
    const Test test = test_of(exit);
    const std::optional<bool> outcome = emitter_.decide(test);
    const bool holds = outcome.value_or(step.block->successors[0]->probability >= 0.5F);
    emitter_.learn(holds ? test : !test);
    step.successor = holds ? 0 : 1;
    return step.is_settled = outcome.has_value();
  }

  using Value = std::pair<const Node*, Node*>;  // An original, and what stands for it.

  Emitter& emitter_;
  ArenaVector<Value> values_;
};

// Follows the likeliest way from the predecessor, and returns the start of it that pays best.
// `price` is the work that an instruction more must save.
Path best_path_from(Block* predecessor, Emitter& emitter, float price) {
  Path path{predecessor, ArenaVector<Path::Step>{emitter.graph.arena}};
  Trial trial{emitter, predecessor};
  size_t best_length = 0;
  float frequency = predecessor->frequency;
  for (Block *from = predecessor, *block = from->successors[0];
       can_copy(*block) && trial.size < kMaxPathSize && 2 * frequency >= predecessor->frequency;) {
    const Path::Step step = trial.run(from, block, frequency);
    if (!is_empty_arm(*block)) path.steps.push_back(step);
    if (const float profit = trial.saving - price * trial.size; profit > path.profit) {
      path.profit = profit;
      path.size = trial.size;
      best_length = path.steps.size();
    }
    if (block->successors.empty()) break;
    from = std::exchange(block, block->successors[step.successor]);
    if (from->successors.size() > 1 && !step.is_settled) frequency *= block->probability;
  }
  path.steps.resize(best_length);
  return path;
}

// Lets the emitter know what holds at the end of each block.
void learn_graph(Emitter& emitter) {
  for (Block* block : emitter.graph.blocks()) {
    emitter.enter(block);
    if (block->is_loop_header()) emitter.forget_writes_of(*block->loop);
    for (Node* node : block->nodes()) {
      emitter.move_before(node);
      if (node->is(Op::kGuard)) emitter.learn(Test::of(*node));
      emitter.simplify(node);
    }
  }
}

// Returns paths that share no block, as many as the graph's growth allows.
ArenaVector<Path> plan_paths(Graph& graph) {
  float size = kLeastGraphSize;
  float work = 0;
  for (const Block* block : graph.blocks()) {
    for (const Node* node : block->nodes()) {
      size += size_of(*node);
      work += size_of(*node) * block->frequency;
    }
  }
  const float price = kMinSavingPerGrowth * work / size;

  Emitter emitter{graph};
  learn_graph(emitter);
  ArenaVector<Path> paths{graph.arena};
  for (const Block* merge : graph.blocks()) {
    if (merge->predecessors.size() < 2) continue;
    for (Block* predecessor : merge->predecessors) {
      if (predecessor->frequency < std::max(price, kMinShareOfMerge * merge->frequency)) continue;
      Path path = best_path_from(predecessor, emitter, price);
      if (!path.steps.empty()) paths.push_back(std::move(path));
    }
  }
  graph.analyze();  // Drops the trials' blocks.

  std::ranges::sort(paths, std::greater{}, &Path::profit);
  BlockMap<bool> is_taken{graph};
  float room = kMaxGrowthAtOnce * size;
  std::erase_if(paths, [&](const Path& path) {
    const auto overlaps = [&](const Path::Step& step) { return is_taken[step.block]; };
    if (room < 0 || is_taken[path.predecessor] || std::ranges::any_of(path.steps, overlaps))
      return true;
    is_taken[path.predecessor] = true;
    for (const Path::Step& step : path.steps) is_taken[step.block] = true;
    room -= path.size;
    return false;
  });
  return paths;
}

// A step's block may have been split since it was planned, so each is found by the way to it.
void copy_path(Duplicator& duplicator, const Path& path, Block* from) {
  for (const Path::Step& step : path.steps) {
    Block* merge = from->successors[0];
    const bool has_arms = merge->successors.size() > 1;
    const auto settled = step.is_settled ? std::optional{step.successor} : std::nullopt;
    from = duplicator.copy_for(merge, from, settled);
    if (has_arms) from = from->successors[step.is_settled ? 0 : step.successor];
  }
}

}  // namespace

bool split_paths(Graph& graph) {
  const ArenaVector<Path> paths = plan_paths(graph);
  if (paths.empty()) return false;
  ArenaVector<const Node*> jumps{graph.arena};  // Each ends its predecessor, even once it is split.
  for (const Path& path : paths) {
    jumps.push_back(path.predecessor->terminator());
    for (const Path::Step& step : path.steps) {
      if (step.is_settled) discount_copy(step.block, step.successor, step.frequency);
    }
  }
  Duplicator duplicator{graph};
  for (size_t i = 0; i < paths.size(); ++i) copy_path(duplicator, paths[i], jumps[i]->block);
  duplicator.finish();
  return true;
}

}  // namespace bromo::optimizer
