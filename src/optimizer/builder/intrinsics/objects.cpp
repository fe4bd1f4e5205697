// The intrinsics of Object, Thread, references and the clocks, and those by which method handles
// ask the compiler.
#include "base/os/os.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "layout/objects/constant_hashes.h"
#include "layout/objects/pinned_fields.h"
#include "linker/classes/members.h"
#include "optimizer/builder/intrinsics/invocation.h"
#include "runtime/frames/stack_trace.h"

namespace bromo::optimizer {
namespace {

int32_t hash_or_zero(uint32_t object) {
  return object == 0 ? 0 : heap::identity_hash(Ref::from_bits(object));
}
int32_t compare_referent(uint32_t reference, uint32_t object) {
  return heap::refers_to(Ref::from_bits(reference), Ref::from_bits(object)) ? 1 : 0;
}
int64_t wall_clock_millis() { return os::wall_clock_nanos() / os::kNanosPerMilli; }

const Function kIdentityHash{"identity_hash", address_of(hash_or_zero), {}};
const Function kRefersTo{"refers_to", address_of(compare_referent), {.reads = Location::kAny}};
const Function kNanoTime{"nano_time", address_of(os::monotonic_nanos), kAllEffects};
const Function kTimeMillis{"time_millis", address_of(wall_clock_millis), kAllEffects};

// --- Objects and classes

IntrinsicResult get_class(const Invocation& call) {
  Facts mirror = call.assumptions.declared_facts(*call.method.holder, "Ljava/lang/Class;");
  mirror.non_null = true;
  return call.ir.load(kMirrorOfClass, call.ir.class_of(call[0]), nullptr, mirror);
}

constexpr Facts kHashes = Facts::range(0, INT32_MAX);

Node* compute_hash(const Invocation& call) {
  Node* hash = call.parser.call_leaf(kIdentityHash, Type::kInt, {call[0]});
  hash->facts = kHashes;
  return hash;
}

// Not even a constant object's hash is folded, as it differs in every run.
IntrinsicResult identity_hash(const Invocation& call) {
  if (call[0]->is_allocation() || hashes_are_constant()) return compute_hash(call);
  FlowBuilder& ir = call.ir;
  ArenaVector<Exit> others{call.graph.arena};
  const auto require = [&](Test test) { ir.divert_unless(test, 0.9F, others); };

  // A plain instance that has moved keeps its hash behind its fields.
  require({Condition::kNotEqual, call[0], call.graph.null()});
  Node* header = ir.load(Access::at(Location::kAny, 0, ValueKind::kInt), call[0]);
  require({Condition::kNotEqual,
           ir.binary_constant(Op::kAnd, header, Header::HashBits::encode(HashState::kStored)),
           call.graph.int_constant(0)});
  Node* type = ir.class_of(call[0]);
  require({Condition::kEqual,
           ir.load(Access::at(Location::kImmutable, offsetof(Class, kind), ValueKind::kByte), type),
           call.graph.int_constant(raw(ClassKind::kInstance))});
  Node* end =
      ir.load(Access::at(Location::kImmutable, offsetof(Class, fields_end), ValueKind::kInt), type,
              nullptr, Facts::range(0, INT32_MAX / 2));
  Node* offset = ir.binary_constant(
      Op::kAnd, ir.binary_constant(Op::kAdd, end, sizeof(int32_t) - 1), -int64_t{sizeof(int32_t)});
  Node* stored =
      ir.load(Access::at(Location::kImmutable, 0, ValueKind::kInt), call[0], offset, kHashes);
  return ir.join_with_others(stored, others, [&] { return compute_hash(call); });
}

IntrinsicResult caller_class(const Invocation& call) {
  const Activation& asker = call.parser.activation();
  const Activation* scope = asker.method().is_caller_sensitive ? asker.caller : nullptr;
  while (scope != nullptr && runtime::is_reflection_frame(scope->method())) scope = scope->caller;
  return scope == nullptr ? kDeclined : call.constants.mirror_of(*scope->method().holder);
}

// --- Threads and references

// A load of the thread's field may be reused like any other: only a call or a monitor lets a
// virtual thread move, and both count as writing everything.
template <size_t kOffset>
IntrinsicResult thread_field(const Invocation& call) {
  const std::string_view descriptor = call.method.descriptor->text().substr(2);
  Facts facts = call.assumptions.declared_facts(*call.method.holder, descriptor);
  facts.non_null = descriptor[0] != '[';
  return call.ir.load(Access::at(Location::kThread, kOffset, ValueKind::kReference),
                      call.graph.thread(), nullptr, facts);
}

template <const Function& kClock>
IntrinsicResult read_clock(const Invocation& call) {
  return call.parser.call_leaf(kClock, Type::kLong, {});
}

IntrinsicResult get_referent(const Invocation& call) {
  Access referent = Access::of_field(
      *linker::find_declared_field(*call.method.holder, "referent", "Ljava/lang/Object;"));
  referent.barrier = Barrier::kWeak;
  return call.ir.load(referent, call[0]);
}

// During a collection the collector compares. A referent that is not kept alive must not get into a
// frame, as it could if an inline comparison were moved past a safepoint.
IntrinsicResult refers_to(const Invocation& call) {
  Access barriers =
      Access::at(Location::kThread, offsetof(ThreadRecord, barriers), ValueKind::kByte);
  Access referent = Access::at(Location::kAny, kReferenceReferentOffset, ValueKind::kReference);
  barriers.barrier = referent.barrier = Barrier::kPeek;
  FlowBuilder& ir = call.ir;
  const Fork is_idle = ir.fork(
      {Condition::kEqual, ir.load(barriers, call.graph.thread()), call.graph.int_constant(0)},
      0.99F);
  ir.continue_in(is_idle.if_true);
  Node* directly = ir.boolean({Condition::kEqual, ir.load(referent, call[0]), call[1]});
  const Exit idle{ir.leave(), directly};
  ir.continue_in(is_idle.if_false);
  Node* by_collector = call.parser.call_leaf(kRefersTo, Type::kInt, {call[0], call[1]});
  by_collector->facts = Facts::range(0, 1);
  return ir.join(std::array{idle, Exit{ir.leave(), by_collector}});
}

// The store has no barrier, which would keep the old referent alive.
IntrinsicResult clear_referent(const Invocation& call) {
  call.ir.store(Access::at(Location::kAny, kReferenceReferentOffset, ValueKind::kReference),
                call[0], nullptr, call.graph.null());
  return kDone;
}

IntrinsicResult keep_alive(const Invocation& call) {
  if (!call[0]->has(kFloating))
    call.ir.emit(call.graph.new_node(Op::kKeepAlive, Type::kVoid, call.arguments));
  return kDone;
}

// --- Method handles

IntrinsicResult is_compile_constant(const Invocation& call) {
  return call.graph.int_constant(call[0]->has(kFloating) ? 1 : 0);
}

// Many handles share a lambda form and its profile, so each guardWithTest counts for itself. The
// real method runs again after a failed speculation, and corrects the counts.
IntrinsicResult profile_boolean(const Invocation& call) {
  const Ref counters = call.constants.object_of(call[1]);
  if (counters.is_null()) return kDeclined;
  const std::span<int32_t> counts = heap::elements<int32_t>(counters);
  const bool saw_false = load_relaxed(counts[0]) != 0;
  const bool saw_true = load_relaxed(counts[1]) != 0;
  if (saw_false == saw_true) return call[0];
  call.parser.guard(
      {saw_true ? Condition::kNotEqual : Condition::kEqual, call[0], call.graph.int_constant(0)},
      DeoptReason::kUnreached);
  return call.graph.int_constant(saw_true ? 1 : 0);
}

}  // namespace

std::span<const GraphIntrinsic> object_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kGetClass, get_class},
      {Intrinsic::kIdentityHash, identity_hash},
      {Intrinsic::kCallerClass, caller_class},
      {Intrinsic::kNanoTime, read_clock<kNanoTime>},
      {Intrinsic::kTimeMillis, read_clock<kTimeMillis>},
      {Intrinsic::kCurrentThread, thread_field<offsetof(ThreadRecord, current_thread)>},
      {Intrinsic::kCarrierThread, thread_field<offsetof(ThreadRecord, carrier_thread)>},
      {Intrinsic::kScopedValueCache, thread_field<offsetof(ThreadRecord, scoped_value_cache)>},
      {Intrinsic::kGetReferent, get_referent},
      {Intrinsic::kRefersTo, refers_to},
      {Intrinsic::kClearReferent, clear_referent},
      {Intrinsic::kReachabilityFence, keep_alive},
      {Intrinsic::kIsCompileConstant, is_compile_constant},
      {Intrinsic::kProfileBoolean, profile_boolean},
  };
  return kTable;
}

}  // namespace bromo::optimizer
