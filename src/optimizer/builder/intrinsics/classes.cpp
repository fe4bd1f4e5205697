// The intrinsics by which java.lang.Class answers questions about a type, constant or not.
#include "optimizer/builder/intrinsics.h"
#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {
namespace {

int32_t has_secondary_super(Link<Class> subtype, Link<Class> type) {
  return subtype->find_secondary(*type) != nullptr ? 1 : 0;
}

const Function kHasSecondarySuper{"has_secondary_super", address_of(has_secondary_super), {}};

Node* class_of_mirror(const Invocation& call, Node* mirror) {
  Class* type = Invocation::mirrored(mirror);
  return type != nullptr ? call.assumptions.embed(*type) : call.ir.load(kClassOfMirror, mirror);
}

Node* load_member(const Invocation& call, Node* type, size_t offset, ValueKind kind) {
  return call.ir.load(Access::at(Location::kImmutable, offset, kind), type);
}

IntrinsicResult is_instance(const Invocation& call) {
  Class* type = Invocation::mirrored(call[0]);
  if (type != nullptr && !type->is_interface() && !type->is_primitive()) {
    if (Class* only = call.assumptions.exact_class(Facts::instance_of(type)))
      return call.ir.boolean({Condition::kHasClass, call[1], call.assumptions.embed(*only)});
  }
  return call.ir.boolean({Condition::kIsInstance, call[1], class_of_mirror(call, call[0])});
}

IntrinsicResult cast(const Invocation& call) {
  call.require({Condition::kIsCastable, call[1], class_of_mirror(call, call[0])});
  return call[1];
}

// Emits what Class::is_subtype_of does.
Node* is_subtype(const Invocation& call, Node* subtype, Node* type) {
  FlowBuilder& ir = call.ir;
  Node* depth = type->is(Op::kClass)
                    ? call.graph.int_constant(type->klass->depth)
                    : load_member(call, type, offsetof(Class, depth), ValueKind::kBoolean);
  ArenaVector<Exit> secondary{call.graph.arena};
  ir.divert_unless({Condition::kNotEqual, depth, call.graph.int_constant(kDisplaySize)}, 0.7F,
                   secondary);
  Access display = Access::at(Location::kImmutable, offsetof(Class, display), ValueKind::kInt);
  display.scale = size_log2(ValueKind::kInt);
  Node* is_in_display = ir.boolean({Condition::kEqual, ir.load(display, subtype, depth), type});
  return ir.join_with_others(is_in_display, secondary, [&] {
    Node* found = call.parser.call_leaf(kHasSecondarySuper, Type::kInt, {subtype, type});
    found->facts = Facts::range(0, 1);
    return found;
  });
}

IntrinsicResult is_assignable_from(const Invocation& call) {
  Node* type = class_of_mirror(call, call[0]);
  // `type.isAssignableFrom(object.getClass())`, with which reflection checks each receiver.
  if (call[1]->is(Op::kLoad) && call[1]->access == kMirrorOfClass &&
      call[1]->input(0)->is(Op::kLoadClass)) {
    return call.ir.boolean({Condition::kIsInstance, call[1]->input(0)->input(0), type});
  }
  call.require_not_null(call[1]);
  Node* subtype = class_of_mirror(call, call[1]);
  if (!type->is(Op::kClass) || !subtype->is(Op::kClass)) return is_subtype(call, subtype, type);
  return call.graph.int_constant(subtype->klass->is_subtype_of(*type->klass) ? 1 : 0);
}

IntrinsicResult superclass(const Invocation& call) {
  FlowBuilder& ir = call.ir;
  Node* zero = call.graph.int_constant(0);
  Node* type = class_of_mirror(call, call[0]);
  Node* super = load_member(call, type, offsetof(Class, super), ValueKind::kInt);
  Node* flags = load_member(call, type, offsetof(Class, access), ValueKind::kChar);
  ArenaVector<Exit> has_none{call.graph.arena};
  ir.divert_unless({Condition::kNotEqual, super, zero}, 0.8F, has_none);
  ir.divert_unless(
      {Condition::kEqual, ir.binary_constant(Op::kAnd, flags, AccessFlags::kInterface), zero}, 0.9F,
      has_none);
  Facts mirror = call.assumptions.declared_facts(*call.method.holder, "Ljava/lang/Class;");
  mirror.non_null = true;
  return ir.join_with_others(ir.load(kMirrorOfClass, super, nullptr, mirror), has_none,
                             [&] { return call.graph.null(); });
}

IntrinsicResult is_hidden(const Invocation& call) {
  if (const Class* type = Invocation::mirrored(call[0]))
    return call.graph.int_constant(type->is_hidden ? 1 : 0);
  return call.ir.boolean(
      {Condition::kNotEqual,
       load_class_flag(call.ir, class_of_mirror(call, call[0]), is_hidden_flag()),
       call.graph.int_constant(0)});
}

}  // namespace

Node* load_class_flag(Emitter& ir, Node* type, ClassFlag flag) {
  Node* flags = ir.load(Access::at(Location::kImmutable, flag.offset, ValueKind::kBoolean), type);
  return ir.binary_constant(Op::kAnd, flags, flag.mask);
}

std::span<const GraphIntrinsic> class_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kIsInstance, is_instance},
      {Intrinsic::kCast, cast},
      {Intrinsic::kIsAssignableFrom, is_assignable_from},
      {Intrinsic::kSuperclass, superclass},
      {Intrinsic::kIsHidden, is_hidden},
  };
  return kTable;
}

}  // namespace bromo::optimizer
