// The intrinsics of jdk.internal.misc.Unsafe. Each accessor takes the instance, a base, an offset
// and then values.
//
// An access gets the location of a field or of an array's elements if it can be proved to lie
// there; otherwise it may alias anything.
#include "classfile/descriptor.h"
#include "layout/objects/pinned_fields.h"
#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {
namespace {

const Field* find_field_at(const Class& type, int64_t offset, bool is_static) {
  for (const Class* holder = &type; holder != nullptr;
       holder = is_static ? nullptr : holder->super.get()) {
    for (const Field& field : holder->fields) {
      if (field.offset == offset && field.is_static() == is_static) return &field;
    }
  }
  return nullptr;
}

const Field* field_at(Node* base, const Class& type, int64_t offset) {
  const Class* mirrored = Invocation::mirrored(base);
  const Field* field = mirrored == nullptr ? nullptr : find_field_at(*mirrored, offset, true);
  return field != nullptr ? field : find_field_at(type, offset, false);
}

Ordering ordering_in(std::string_view name) {
  if (name.ends_with("Volatile")) return Ordering::kVolatile;
  return name.ends_with("Acquire") || name.ends_with("Release") || name.ends_with("Opaque")
             ? Ordering::kAcquireRelease
             : Ordering::kPlain;
}

// The real method turns a fault outside the heap into an InternalError.
void guard_against_faults(const Invocation& call) {
  Node* guard = call.ir.insert(call.graph.new_node(Op::kFaultGuard, Type::kVoid));
  guard->deopt_reason = DeoptReason::kIntrinsic;
  guard->state = call.parser.state_before();
}

// With a null base the offset is an address, so it must undo what null stands for in an access.
Node* window_base_if_null(const Invocation& call, Node* base) {
  return call.ir.select({Condition::kEqual, base, call.graph.null()},
                        call.graph.long_constant(static_cast<int64_t>(window_base)),
                        call.graph.long_constant(0));
}

}  // namespace

UnsafePlace locate_unsafe(const Invocation& call, Node* object, Node* offset, ValueKind kind,
                          Ordering ordering) {
  UnsafePlace place{
      {Location::kAny, 0, kind, 0, ordering, Access::barrier_for(kind)}, object, offset, {}};
  Facts base = call.ir.facts_of(place.base);
  // The base may be a heap buffer's array. Unless it is known not to be null, the access could be
  // anywhere.
  if (!base.non_null && base.klass != nullptr && base.klass->is_array() &&
      !call.parser.has_deoptimized(DeoptReason::kUnexpectedNull)) {
    call.parser.guard({Condition::kNotEqual, place.base, call.graph.null()},
                      DeoptReason::kUnexpectedNull);
    base.non_null = true;
  }
  if (place.base->is_null()) {
    place.access.location = Location::kOffHeap;
  } else if (!base.non_null && window_base != 0) {
    place.index = call.ir.binary(Op::kSub, place.index, window_base_if_null(call, place.base));
  }
  if (!base.non_null && kind != ValueKind::kReference) guard_against_faults(call);
  if (!base.non_null || base.klass == nullptr) return place;

  if (base.klass->is_array()) {
    const ValueKind element = base.klass->element_kind;
    if ((element == ValueKind::kReference) == (kind == ValueKind::kReference)) {
      place.access.location = elements_location(element);
    }
  } else if (place.index->is_constant()) {
    const Field* field = field_at(place.base, *base.klass, place.index->bits);
    if (field != nullptr && field->kind == kind && field->holder->kind != ClassKind::kReference) {
      place.access = Access::of_field(*field);
      place.access.ordering = ordering;
      place.index = call.graph.int_constant(0);
      if (kind == ValueKind::kReference)
        place.facts = call.assumptions.declared_facts(*field->holder, field->descriptor->text());
    }
  }
  return place;
}

namespace {

// The kind of the accessor's first value, which follows the base and the offset.
ValueKind value_kind(const Method& method) {
  return kind_of_descriptor(
      method.descriptor->text()[std::string_view{"(Ljava/lang/Object;J"}.size()]);
}

// The accessors that also take a byte order are left to their Java code, which calls the others.
IntrinsicResult get(const Invocation& call) {
  if (call.arguments.size() != 3) return kDeclined;
  const ValueKind kind = call.method.result_kind;
  UnsafePlace place = locate_unsafe(call, call[1], call[2], kind, ordering_in(call.name()));
  // An unknown field may be a referent.
  if (kind == ValueKind::kReference && place.access.location == Location::kAny)
    place.access.barrier = Barrier::kWeak;
  Node* value = call.ir.load(place.access, place.base, place.index, place.facts);
  return kind == ValueKind::kBoolean
             ? call.ir.boolean({Condition::kNotEqual, value, call.graph.int_constant(0)})
             : value;
}

IntrinsicResult put(const Invocation& call) {
  if (call.arguments.size() != 4) return kDeclined;
  const ValueKind kind = value_kind(call.method);
  const UnsafePlace place = locate_unsafe(call, call[1], call[2], kind, ordering_in(call.name()));
  call.ir.store(place.access, place.base, place.index,
                kind == ValueKind::kBoolean ? call.ir.narrow(kind, call[3]) : call[3]);
  return kDone;
}

// Only ints, longs and references have atomic nodes. The library builds the other kinds from those.
template <Op kOp>
IntrinsicResult atomic(const Invocation& call) {
  const ValueKind kind = value_kind(call.method);
  if (kind != ValueKind::kInt && kind != ValueKind::kLong && kind != ValueKind::kReference)
    return kDeclined;
  const UnsafePlace place = locate_unsafe(call, call[1], call[2], kind, Ordering::kVolatile);
  Node* node =
      call.graph.new_node(kOp, type_of(call.method.result_kind), call.arguments.subspan(1));
  node->inputs[1] = place.index;
  node->access = place.access;
  if (kOp == Op::kCompareAndSet) node->facts = Facts::range(0, 1);
  return call.ir.emit(node);
}

template <Ordering kOrdering>
IntrinsicResult fence(const Invocation& call) {
  Node* node = call.graph.new_node(Op::kFence, Type::kVoid);
  node->ordering = kOrdering;
  call.ir.emit(node);
  return kDone;
}

IntrinsicResult spin_hint(const Invocation& call) {
  call.ir.emit(call.graph.new_node(Op::kSpinHint, Type::kVoid));
  return kDone;
}

IntrinsicResult allocate_instance(const Invocation& call) {
  Class* type = Invocation::mirrored(call[1]);
  if (type == nullptr || type->kind != ClassKind::kInstance || type->is_abstract() ||
      type->is_interface() || !call.view.is_initialized(*type)) {
    return kDeclined;
  }
  return call.parser.allocate_instance(*type);
}

IntrinsicResult should_be_initialized(const Invocation& call) {
  Class* type = Invocation::mirrored(call[1]);
  return type != nullptr && call.view.is_initialized(*type) ? call.graph.int_constant(0)
                                                            : kDeclined;
}

}  // namespace

std::span<const GraphIntrinsic> unsafe_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kUnsafeGet, get},
      {Intrinsic::kUnsafePut, put},
      {Intrinsic::kCompareAndSet, atomic<Op::kCompareAndSet>},
      {Intrinsic::kCompareAndExchange, atomic<Op::kCompareAndExchange>},
      {Intrinsic::kGetAndAdd, atomic<Op::kFetchAdd>},
      {Intrinsic::kGetAndSet, atomic<Op::kExchange>},
      {Intrinsic::kOrderingFence, fence<Ordering::kAcquireRelease>},
      {Intrinsic::kFullFence, fence<Ordering::kVolatile>},
      {Intrinsic::kSpinHint, spin_hint},
      {Intrinsic::kAllocateInstance, allocate_instance},
      {Intrinsic::kShouldBeInitialized, should_be_initialized},
  };
  return kTable;
}

}  // namespace bromo::optimizer
