#include "optimizer/builder/activation_profile.h"

#include "base/digest.h"

namespace bromo::optimizer {
namespace {

constexpr float kEvidencePerExpectedCount = 2;
// Knowing a receiver lets a whole call be inlined.
constexpr float kImportanceOfClasses = 8;

void count_class(ContextClasses* record, uint32_t object) {
  if (object == 0) return store_relaxed(record->saw_null, 1);
  record->count(class_of(Ref::from_bits(object)).id());
}

const Function kCountClass{"count_class", address_of(count_class), {.writes = Location::kOffHeap}};

// The nodes that fill the profile must not change what is inlined.
class Overhead : Immovable {
 public:
  explicit Overhead(Compilation& compilation)
      : compilation_{compilation}, nodes_before_{compilation.graph.node_count()} {}
  ~Overhead() { compilation_.inlining.discount(compilation_.graph.node_count() - nodes_before_); }

 private:
  Compilation& compilation_;
  uint32_t nodes_before_;
};

EdgeCount edge_of(const ContextCounts* record, uint32_t way) {
  if (record == nullptr) return {};
  const uint64_t count = load_relaxed(record->ways[way]);
  return {count, count + load_relaxed(record->ways[1 - way])};
}

}  // namespace

ActivationProfile::ActivationProfile(Compilation& compilation, MethodAnalysis& analysis,
                                     const ActivationProfile* caller, Bci call_bci)
    : compilation_{compilation},
      shared_{analysis.profiles},
      context_{caller == nullptr || compilation.plan.tier == Tier::kStandard
                   ? 0
                   : caller->key_of(Subject::kCallee, call_bci, Link{&analysis.method}.bits())} {}

uint32_t ActivationProfile::key_of(Subject subject, Bci bci, uint32_t detail) const {
  return static_cast<uint32_t>(digest_numbers(uint64_t{context_} << 32 | detail,
                                              uint64_t{raw(subject)} << 32 | uint32_t{bci}));
}

// Profiling code rules out nothing more than standard code does, so that it lives to see it all.
uint64_t ActivationProfile::least_evidence() const {
  return is_profiling() ? UINT64_MAX : compilation_.plan.least_evidence;
}

ContextCounts* ActivationProfile::counts(Subject subject, Bci bci, uint32_t detail) const {
  if (compilation_.plan.tier == Tier::kStandard) return nullptr;
  return compilation_.contexts.counts(key_of(subject, bci, detail));
}

void ActivationProfile::note_use(const void* record, float importance) const {
  compilation_.contexts.note_use(importance * compilation_.ir.frequency(), record != nullptr);
}

// Returns the counter's old value.
Node* ActivationProfile::add_to_counter(const void* counter, int32_t amount) {
  constexpr Access kCounter = Access::at(Location::kOffHeap, 0, ValueKind::kInt);
  FlowBuilder& ir = compilation_.ir;
  Node* address = ir.graph.long_constant(static_cast<int64_t>(address_of(counter)));
  Node* old = ir.load(kCounter, ir.graph.null(), address);
  ir.store(kCounter, ir.graph.null(), address, ir.binary_constant(Op::kAdd, old, amount));
  return old;
}

void ActivationProfile::count(ContextCounts* record, uint32_t way) {
  if (record == nullptr || !is_profiling()) return;
  const Overhead overhead{compilation_};
  add_to_counter(&record->ways[way], 1);
}

void ActivationProfile::count_event(FunctionRef<FrameState*()> state) {
  if (!is_profiling()) return;
  const Overhead overhead{compilation_};
  Graph& graph = compilation_.graph;
  Node* left = add_to_counter(&context_profile_of(*graph.method)->events_left, -1);
  compilation_.ir.guard({Condition::kGreater, left, graph.int_constant(0)}, DeoptReason::kNone,
                        state);
}

// --- Branches

ActivationProfile::Branch ActivationProfile::branch(Bci bci) const {
  for (const bool way : {true, false}) {
    if (shared_.is_unreached(bci, shared_.branch_count(bci, way)))
      return {shared_.branch_count(bci, true).probability(), way, nullptr};
  }
  ContextCounts* record = counts(Subject::kBranch, bci);
  const EdgeCount taken = edge_of(record, 1);
  note_use(record, 1);
  if (!trusts(taken.total)) return {shared_.branch_count(bci, true).probability(), {}, record};
  // A way that is rare in all contexts may well be missing from this one by chance.
  const bool way = taken.count == 0;
  const float expected =
      static_cast<float>(taken.total) * shared_.branch_count(bci, way).probability();
  if (edge_of(record, way ? 1 : 0).count == 0 &&
      expected * kEvidencePerExpectedCount >= static_cast<float>(least_evidence()) &&
      taken.total >= least_evidence() && !shared_.has_deoptimized(bci, DeoptReason::kUnreached)) {
    return {taken.probability(), way, nullptr};
  }
  return {taken.probability(), {}, record};
}

ContextCounts* ActivationProfile::switch_arm(Bci bci, Bci target) const {
  return counts(Subject::kSwitchArm, bci, target);
}

// --- Loops. Way 0 counts the entries, and way 1 the back edge.

std::optional<float> ActivationProfile::enter_loop(Bci header) {
  ContextCounts* record = counts(Subject::kLoop, header);
  count(record, 0);
  const EdgeCount entries = edge_of(record, 0);
  if (entries.count == 0 || !trusts(entries.total)) return std::nullopt;
  return static_cast<float>(entries.total) / static_cast<float>(entries.count);
}

void ActivationProfile::repeat_loop(Bci header, FunctionRef<FrameState*()> state) {
  count(counts(Subject::kLoop, header), 1);
  count_event(state);
}

// --- Classes

SeenClasses ActivationProfile::classes(Bci bci, Node* object) {
  const SeenClasses shared = shared_.classes(bci);
  if (compilation_.plan.tier == Tier::kStandard || (shared.only() != nullptr && !shared.saw_null) ||
      compilation_.ir.facts_of(object).is_exact) {
    return shared;
  }
  ContextClasses* record = compilation_.contexts.classes(key_of(Subject::kClasses, bci));
  SeenClasses seen;
  if (record != nullptr) {
    seen = shared_.classes(bci, record->rows, load_relaxed(record->others), least_evidence());
    seen.saw_null = load_relaxed(record->saw_null) != 0;
  }
  if (record != nullptr && is_profiling()) {
    const Overhead overhead{compilation_};
    Graph& graph = compilation_.graph;
    Node* address = graph.long_constant(static_cast<int64_t>(address_of(record)));
    Node* call = graph.new_node(Op::kCallLeaf, Type::kVoid, {address, object});
    call->function = &kCountClass;
    compilation_.ir.emit(call);
  }
  note_use(record, kImportanceOfClasses);
  if (!trusts(seen.executions)) return shared;
  seen.is_of_context = true;
  if (seen.is_complete || !shared.is_complete) return seen;
  // The method's own profile still knows all that is possible.
  seen.saw_null = shared.saw_null;
  seen.complete_with(shared);
  return seen;
}

}  // namespace bromo::optimizer
