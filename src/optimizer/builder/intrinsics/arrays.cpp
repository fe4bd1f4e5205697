// The intrinsics that make, copy and index arrays, and cloning.
#include "heap/barriers.h"
#include "heap/primitive_copy.h"
#include "linker/tables/well_known.h"
#include "optimizer/builder/intrinsics/invocation.h"
#include "threads/poll_interval.h"

namespace bromo::optimizer {
namespace {

// Up to these sizes, a copy of a constant length or a clone becomes loads and stores.
constexpr int64_t kMaxUnrolledElements = 8;
constexpr uint32_t kMaxClonedBytes = 128;

// The function that copies elements of `kind`. Its effects name only that kind of array.
const Function& copy_function(ValueKind kind) {
  static const auto functions = [] {
    std::array<Function, raw(ValueKind::kVoid)> all{};
    for (uint8_t each = raw(ValueKind::kBoolean); each < all.size(); ++each) {
      const Location elements = elements_location(ValueKind{each});
      all[each] =
          ValueKind{each} == ValueKind::kReference
              ? Function{"copy_references", address_of(heap::copy_references), {elements, elements}}
              : Function{"copy_primitives",
                         address_of(heap::copy_for_this_processor()),
                         {elements, elements}};
    }
    return all;
  }();
  return functions[raw(kind)];
}

// The ranges are in bounds, and every element may be stored.
void copy_elements(const Invocation& call, ValueKind kind, Node* from, Node* from_index, Node* to,
                   Node* to_index, Node* count) {
  FlowBuilder& ir = call.ir;
  const Access access = Access::of_element(kind == ValueKind::kBoolean ? ValueKind::kByte : kind);
  if (count->is_constant() && count->bits <= kMaxUnrolledElements) {
    Node* values[kMaxUnrolledElements];
    for (int64_t i = 0; i < count->bits; ++i)
      values[i] = ir.load(access, from, ir.binary_constant(Op::kAdd, from_index, i));
    for (int64_t i = 0; i < count->bits; ++i)
      ir.store(access, to, ir.binary_constant(Op::kAdd, to_index, i), values[i]);
    return;
  }
  Node* size = ir.unary(Op::kZeroExtend, Type::kLong, count);
  if (kind != ValueKind::kReference) size = ir.binary_constant(Op::kShl, size, size_log2(kind));
  call.parser.call_leaf(
      copy_function(kind), Type::kVoid,
      {ir.address(access, to, to_index), ir.address(access, from, from_index), size});
}

// Runs `copy` for a count that needs no poll. The real method takes any other count, a negative one
// too.
IntrinsicResult copy_if_short(const Invocation& call, ValueKind kind, Node* count,
                              FunctionRef<Node*()> copy) {
  const Test is_short{Condition::kBelowEqual, count,
                      call.graph.int_constant(kMaxBytesBetweenPolls >> size_log2(kind))};
  if (!call.parser.has_deoptimized(DeoptReason::kRange)) {
    call.parser.guard(is_short, DeoptReason::kRange);
    return copy();
  }
  call.return_if(is_short, 0.99F, copy);
  return kDeclined;
}

void require_range(const Invocation& call, Node* array, Node* start, Node* count) {
  call.require({Condition::kGreaterEqual, start, call.graph.int_constant(0)});
  call.require(
      {Condition::kBelowEqual, call.ir.binary(Op::kAdd, start, count), call.ir.length_of(array)});
}

IntrinsicResult array_copy(const Invocation& call) {
  Node* from = call[0];
  Node* to = call[2];
  Node* count = call[4];
  Class* type = call.type_of(to);
  if (type == nullptr || !type->is_array()) type = call.type_of(from);
  if (type == nullptr || !type->is_array()) return kDeclined;

  const ValueKind kind = type->element_kind;
  Node* family = call.assumptions.embed(
      kind == ValueKind::kReference ? *linker::well_known.object_array : *type);
  call.require_not_null(from);
  call.require_not_null(to);
  call.require({Condition::kIsInstance, to, family});
  if (from != to) call.require({Condition::kIsInstance, from, call.ir.class_of(to)});
  return copy_if_short(call, kind, count, [&] {
    require_range(call, from, call[1], count);
    require_range(call, to, call[3], count);
    copy_elements(call, kind, from, call[1], to, call[3], count);
    return nullptr;
  });
}

Node* clone_instance(const Invocation& call, Class& type) {
  Node* copy = call.parser.allocate_instance(type);
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.is_static()) continue;
      Access access = Access::of_field(field);
      access.ordering = Ordering::kPlain;
      call.ir.store(access, copy, nullptr, call.ir.load(access, call[0]));
    }
  }
  call.ir.emit(call.graph.new_publication_fence());
  return copy;
}

IntrinsicResult clone(const Invocation& call) {
  Node* original = call[0];
  Class* type = call.type_of(original);
  if (type != nullptr && type->is_array()) {
    call.require({Condition::kHasClass, original, call.assumptions.embed(*type)});
    Node* length = call.ir.length_of(original);
    return copy_if_short(call, type->element_kind, length, [&] {
      Node* copy = call.parser.allocate_array(*type, length);
      Node* zero = call.graph.int_constant(0);
      copy_elements(call, type->element_kind, original, zero, copy, zero, length);
      return copy;
    });
  }
  type = call.assumptions.exact_class(call.ir.facts_of(original));
  if (type == nullptr || type->kind != ClassKind::kInstance || type->has_finalizer ||
      type->instance_size() > kMaxClonedBytes ||
      !type->is_subtype_of(*linker::well_known.cloneable)) {
    return kDeclined;
  }
  return clone_instance(call, *type);
}

// The real method takes primitive elements, and makes an array class that does not exist yet.
IntrinsicResult new_array_of_any_class(const Invocation& call) {
  FlowBuilder& ir = call.ir;
  Node* zero = call.graph.int_constant(0);
  call.require_not_null(call[0]);
  call.require({Condition::kGreaterEqual, call[1], zero});
  Node* type = ir.load(Access::at(Location::kAny, offsetof(Class, array_class), ValueKind::kInt),
                       ir.load(kClassOfMirror, call[0]));
  ArenaVector<Exit> others{call.graph.arena};
  ir.divert_unless({Condition::kNotEqual, type, zero}, 0.999F, others);
  Node* kind =
      ir.load(Access::at(Location::kImmutable, offsetof(Class, kind), ValueKind::kByte), type);
  ir.divert_unless(
      {Condition::kEqual, kind, call.graph.int_constant(raw(ClassKind::kReferenceArray))}, 0.9F,
      others);
  Node* array = call.graph.new_node(Op::kNewArray, Type::kRef, {type, call[1]});
  array->facts = Facts::instance_of(linker::well_known.object_array);
  array->facts.non_null = true;
  array->state = call.parser.state_before();
  call.parser.return_from_call(ir.emit(array));
  ir.join(others);
  return kDeclined;
}

IntrinsicResult new_array(const Invocation& call) {
  Class* component = Invocation::mirrored(call[0]);
  if (component == nullptr) return new_array_of_any_class(call);
  Class* type = call.view.array_class_of(*component);
  if (type == nullptr) return kDeclined;
  call.require({Condition::kGreaterEqual, call[1], call.graph.int_constant(0)});
  return call.parser.allocate_array(*type, call[1]);
}

IntrinsicResult array_length(const Invocation& call) {
  const Class* type = call.type_of(call[0]);
  if (type == nullptr || !type->is_array()) return kDeclined;
  call.require_not_null(call[0]);
  return call.ir.length_of(call[0]);
}

// Objects.checkIndex becomes a range check, which the loop passes know how to remove.
IntrinsicResult check_index(const Invocation& call) {
  call.require({Condition::kGreaterEqual, call[1], call.graph.constant(call[1]->type, 0)});
  call.require({Condition::kBelow, call[0], call[1]});
  return call[0];
}

}  // namespace

std::span<const GraphIntrinsic> array_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kArrayCopy, array_copy},   {Intrinsic::kClone, clone},
      {Intrinsic::kNewArray, new_array},     {Intrinsic::kArrayLength, array_length},
      {Intrinsic::kCheckIndex, check_index},
  };
  return kTable;
}

}  // namespace bromo::optimizer
