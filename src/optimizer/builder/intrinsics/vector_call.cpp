#include "optimizer/builder/intrinsics/vector_call.h"

#include "linker/tables/well_known.h"
#include "optimizer/builder/vector_classes.h"

namespace bromo::optimizer {

int64_t bits_of_number(Type vector, double number) {
  switch (lane_kind(vector)) {
    case ValueKind::kFloat: return std::bit_cast<int32_t>(static_cast<float>(number));
    case ValueKind::kDouble: return std::bit_cast<int64_t>(number);
    default: return static_cast<int64_t>(number);
  }
}

std::optional<Species> VectorCall::species(size_t class_argument, size_t element_argument) const {
  Class* type = mirrored(arguments[class_argument]);
  const Class* element = mirrored(arguments[element_argument]);
  const int64_t length = code(element_argument + 1);
  if (type == nullptr || element == nullptr || length <= 0 || payload_field(*type) == nullptr ||
      length * size_in_bytes(element->element_kind) > kMaxVectorBytes) {
    return std::nullopt;
  }
  const Type vector = vector_of(element->element_kind, static_cast<uint32_t>(length));
  if (lane_count(vector) != length || !has_vector_operation(Op::kLoadVector, vector))
    return std::nullopt;
  return Species{type, is_mask_class(*type) ? mask_for(vector) : vector};
}

bool VectorCall::is_static_value(const Node* object, Class& holder, std::string_view name) const {
  return std::ranges::any_of(holder.fields, [&](const Field& field) {
    return field.is_static() && field.name->text() == name &&
           ir.load(Access::of_field(field), constants.mirror_of(holder)) == object;
  });
}

// A program's own constants stay in memory, since the application cache keeps no data in code.
Node* VectorCall::unbox(const Species& species, size_t argument) const {
  Node* object = arguments[argument];
  const Test has_class{Condition::kHasClass, object, assumptions.embed(*species.klass)};
  const std::optional<bool> outcome = ir.decide(ir.canonical(has_class));
  if (outcome == false || (!outcome && parser.has_deoptimized(DeoptReason::kUnexpectedType)))
    return nullptr;
  parser.guard(has_class, DeoptReason::kUnexpectedType);
  if (object->is(Op::kObject) && view.is_initialized(*species.klass)) {
    if (is_static_value(object, *species.klass, "IOTA")) return lane_numbers(species.type);
    if (is_static_value(object, *species.klass, "ZERO")) return vectors.splat(species.type, 0);
  }
  Node* node = graph.new_node(Op::kUnboxVector, species.type, {object});
  node->payload = payload_field(*species.klass);
  return ir.emit(node);
}

Node* VectorCall::unbox_mask(Type vector, size_t class_argument, size_t argument) const {
  if (arguments[argument]->is_null()) return vectors.splat(mask_for(vector), -1);
  Class* type = mirrored(arguments[class_argument]);
  return type == nullptr ? nullptr : unbox({type, mask_for(vector)}, argument);
}

IntrinsicResult VectorCall::box(const Species& species, Node* value) const {
  const ValueKind element = is_mask(species.type) ? ValueKind::kBoolean : lane_kind(species.type);
  Class* array = view.array_class_of(linker::primitive_class(element));
  if (value == nullptr || array == nullptr || !view.is_initialized(*species.klass))
    return kDeclined;
  Node* node =
      graph.new_node(Op::kBoxVector, Type::kRef,
                     {assumptions.embed(*species.klass), assumptions.embed(*array), value});
  node->payload = payload_field(*species.klass);
  node->facts = Facts::exactly(*species.klass);
  node->state = parser.state_before();
  parser.compilation.has_vector_boxes = true;
  return ir.emit(node);
}

Node* VectorCall::lane_from_bits(Type vector, Node* bits) const {
  bits = ir.convert(lane_type(integer_vector_for(vector)), bits);
  return has_floating_lanes(vector) ? ir.unary(Op::kBitCast, lane_type(vector), bits) : bits;
}

Node* VectorCall::bits_of_lane(Node* lane) const {
  if (is_floating(lane->type))
    lane = ir.unary(Op::kBitCast, is_wide(lane->type) ? Type::kLong : Type::kInt, lane);
  return ir.convert(Type::kLong, lane);
}

Node* VectorCall::lane_numbers(Type type) const {
  return vectors.constant(type, [&](uint32_t lane) { return bits_of_number(type, lane); });
}

}  // namespace bromo::optimizer
