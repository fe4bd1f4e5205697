// A call that may have several targets first tests for the receivers of its calling context, and
// then for those that the method's profile has seen, most frequent first. What is left is a real
// virtual call, or a deoptimization if no other receiver was ever seen.
#include "optimizer/builder/intrinsics.h"
#include "optimizer/builder/parser.h"

namespace bromo::optimizer {
namespace {

// A rarer target does not pay for the test that the others then fail.
constexpr float kMinTargetShare = 0.15F;
// The share of a site's calls that its context's hot calls are taken to have.
constexpr float kHotCallShare = 0.995F;

float chance(float share, float remaining) {
  return std::clamp(share / std::max(remaining, 0.001F), 0.001F, 0.999F);
}

Node* load_vtable_slot(Emitter& ir, Node* type, uint32_t index) {
  const auto load_link = [&](Node* from, size_t offset) {
    return ir.load(Access::at(Location::kImmutable, offset, ValueKind::kInt), from);
  };
  return load_link(Class::is_near_slot(index) ? type : load_link(type, offsetof(Class, far_vtable)),
                   Class::slot_offset(index));
}

}  // namespace

// The profile's receivers that can occur here. A profile that all callers share may name others,
// and a profile from an earlier run may name classes that are not linked yet.
SeenClasses Parser::possible_receivers(const Call& call, const SeenClasses& seen) {
  const Class& required =
      call.required_type != nullptr ? *call.required_type : *call.method->holder;
  SeenClasses possible{.is_complete = seen.is_complete};
  float total = 1;
  for (const SeenClasses::Row& row : seen.rows()) {
    const Test test{Condition::kHasClass, call.arguments[0], graph_.class_constant(*row.type)};
    if (row.type->is_subtype_of(required) && VmView::has_dispatch_tables(*row.type) &&
        ir_.decide(test) != false && compilation.assumptions.embed_if_alive(*row.type)) {
      possible.storage[possible.size++] = row;
    } else {
      total -= row.share;
    }
  }
  for (SeenClasses::Row& row : possible.storage) row.share = chance(row.share, total);
  return possible;
}

// Whether the call runs `target` for each subclass of the target's holder that does not override
// it.
bool Parser::is_inherited(const Call& call, const Method& target) {
  const Class& holder = *target.holder;
  return !holder.is_interface() && !target.is_abstract() &&
         target.dispatch_index != kNoDispatchIndex &&
         holder.is_subtype_of(call.required_type != nullptr ? *call.required_type
                                                            : *call.method->holder) &&
         select_method(holder, *call.method, call.dispatch) == &target &&
         holder.vtable_slot(target.dispatch_index) == &target;
}

// Calls `target` if the receiver inherits it. Control stays where that test has failed.
void Parser::call_if_selected(const Call& call, Method& target, float probability) {
  Node* receiver = call.arguments[0];
  Node* holder = compilation.assumptions.embed(*target.holder);
  ArenaVector<Exit> others{graph_.arena};
  const auto require = [&](Test test) { ir_.divert_unless(test, probability, others); };
  const bool is_only_version = compilation.assumptions.is_never_overridden(target);
  if (is_only_version || call.dispatch == Dispatch::kInterface)
    require({Condition::kIsInstance, receiver, holder});
  if (!is_only_version) {
    // A method that overrides a package-private one may have a second slot of its own.
    const uint32_t slot =
        (call.dispatch == Dispatch::kVirtual ? *call.method : target).dispatch_index;
    require({Condition::kEqual, load_vtable_slot(ir_, ir_.class_of(receiver), slot),
             load_vtable_slot(ir_, holder, slot)});
    ir_.known.learn(receiver, Facts::instance_of(target.holder), ir_.block());
  }
  call_directly(target, call.arguments);
  ir_.join(std::span<const Exit>{others});
}

// A sample shows what is usual, not what is possible. So control stays where all tests have failed.
void Parser::call_by_context(const Call& call) {
  const Class& required =
      call.required_type != nullptr ? *call.required_type : *call.method->holder;
  float untested = 0;
  activation_.context.for_each_call(bci(),
                                    [&](const runtime::ContextCall& /*hot*/) { ++untested; });
  activation_.context.for_each_call(bci(), [&](const runtime::ContextCall& hot) {
    const float probability = kHotCallShare / untested--;
    const bool holder_is_receiver = Facts::instance_of(hot.callee->holder).is_exact;
    Class* type = holder_is_receiver ? hot.callee->holder.get() : hot.receiver;
    if (type == nullptr) {
      if (is_inherited(call, *hot.callee)) call_if_selected(call, *hot.callee, probability);
    } else if (type->is_subtype_of(required)) {
      const Fork fork = ir_.fork(
          {Condition::kHasClass, call.arguments[0], graph_.class_constant(*type)}, probability);
      ir_.continue_in(fork.if_true);
      call_directly(*select_method(*type, *call.method, call.dispatch), call.arguments);
      ir_.continue_in(fork.if_false);
    }
  });
}

void Parser::call_by_profile(const Call& call, const SeenClasses& profiled) {
  if (!ir_.is_live()) return;
  Node* receiver = call.arguments[0];
  const SeenClasses seen = possible_receivers(call, profiled);
  const auto target_of = [&](const Class& type) -> Method& {
    return *select_method(type, *call.method, call.dispatch);
  };
  const auto pays_for_test = [&](Method& target, float probability) {
    return probability >= kMinTargetShare &&
           (has_intrinsic(target) ||
            compilation.inlining.refusal({activation_, target.current(), call.arguments,
                                          ir_.frequency() * probability}) == nullptr);
  };

  bool covers_all = seen.is_complete;
  float remaining = 1;
  const Method* inherited = nullptr;
  for (const SeenClasses::Row& row : seen.rows()) {
    Method& target = target_of(*row.type);
    if (&target == inherited || !ir_.is_live()) continue;
    // The classes that found no row are taken to have targets in the same proportions.
    float listed = 0;
    float same_target = 0;
    for (const SeenClasses::Row& other : seen.rows()) {
      listed += other.share;
      if (&target_of(*other.type) == &target) same_target += other.share;
    }
    const float target_chance = chance(same_target / listed, remaining);
    if (!seen.is_complete && (same_target > row.share || target.holder != row.type) &&
        is_inherited(call, target) && pays_for_test(target, target_chance)) {
      call_if_selected(call, target, std::min(target_chance, 0.95F));
      inherited = &target;
      remaining -= same_target / listed;
      continue;
    }

    const Test test{Condition::kHasClass, receiver, graph_.class_constant(*row.type)};
    const float probability = chance(row.share, remaining);
    if (covers_all && &row == &seen.rows().back() &&
        (seen.size > 1 || call.dispatch == Dispatch::kInterface || pays_for_test(target, 1))) {
      guard(test, DeoptReason::kUnexpectedType);
      return call_directly(target, call.arguments);
    }
    if (!pays_for_test(target, probability)) {
      covers_all = false;
      continue;
    }
    const Fork fork = ir_.fork(test, probability);
    ir_.continue_in(fork.if_true);
    call_directly(target, call.arguments);
    ir_.continue_in(fork.if_false);
    remaining -= row.share;
  }
  // Finding the method of an interface checks for that interface.
  if (call.dispatch != Dispatch::kInterface || call.required_type != call.method->holder) {
    check_receiver(receiver, call.required_type);
  }
  emit_call(*call.method, call.dispatch, call.arguments);
}

}  // namespace bromo::optimizer
