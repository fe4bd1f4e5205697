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
  const Fork fork = call.ir.fork(is_short, 0.99F);
  if (fork.if_true != nullptr) {
    call.ir.continue_in(fork.if_true);
    call.parser.return_from_call(copy());
  }
  call.ir.continue_in(fork.if_false);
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

IntrinsicResult new_array(const Invocation& call) {
  Class* component = Invocation::mirrored(call[0]);
  Class* type = component == nullptr ? nullptr : call.view.array_class_of(*component);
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

// A char in a string's bytes. The callers of getChar and putChar have checked the index.
constexpr Access kUtf16Char{elements_location(ValueKind::kByte),
                            kArrayElementsOffset,
                            ValueKind::kChar,
                            1,
                            Ordering::kPlain,
                            Barrier::kNone};

IntrinsicResult get_char(const Invocation& call) {
  call.require_not_null(call[0]);
  return call.ir.load(kUtf16Char, call[0], call[1]);
}

IntrinsicResult put_char(const Invocation& call) {
  call.require_not_null(call[0]);
  call.ir.store(kUtf16Char, call[0], call[1], call[2]);
  return kDone;
}

// Whether the two arrays, of that length from 1 to 16, hold the same. Whole words of an array can
// be read, but the padding may hold its hash.
Node* short_bytes_equal(const Invocation& call, Node* length) {
  constexpr Access kWord{elements_location(ValueKind::kByte),
                         kArrayElementsOffset,
                         ValueKind::kLong,
                         0,
                         Ordering::kPlain,
                         Barrier::kNone};
  FlowBuilder& ir = call.ir;
  const auto difference_at = [&](Node* index) {
    Node* ours = ir.load(kWord, call[0], index);
    return ir.binary(Op::kXor, ours, ir.load(kWord, call[1], index));
  };
  Node* zero = call.graph.int_constant(0);
  Node* last_word = ir.binary_constant(Op::kAnd, ir.binary_constant(Op::kAdd, length, -1), 8);
  Node* padding_bits = ir.binary_constant(Op::kMul, length, -8);
  Node* in_last = ir.binary(Op::kShl, difference_at(last_word), padding_bits);
  Node* in_first = ir.select({Condition::kEqual, last_word, zero}, in_last, difference_at(zero));
  return ir.boolean(
      {Condition::kEqual, ir.binary(Op::kOr, in_first, in_last), call.graph.long_constant(0)});
}

// Most strings that are compared differ in length or are short, and so need no call.
IntrinsicResult string_bytes_equal(const Invocation& call) {
  FlowBuilder& ir = call.ir;
  const auto return_if = [&](Test test, float probability, FunctionRef<Node*()> result) {
    const Fork fork = ir.fork(test, probability);
    if (fork.if_true != nullptr) {
      ir.continue_in(fork.if_true);
      call.parser.return_from_call(result());
    }
    ir.continue_in(fork.if_false);
  };
  call.require_not_null(call[0]);
  call.require_not_null(call[1]);
  Node* length = ir.length_of(call[1]);
  return_if({Condition::kNotEqual, ir.length_of(call[0]), length}, 0.3F,
            [&] { return call.graph.int_constant(0); });
  return_if(
      {Condition::kBelow, ir.binary_constant(Op::kAdd, length, -1), call.graph.int_constant(16)},
      0.8F, [&] { return short_bytes_equal(call, length); });
  return call_leaf_method(call, *codegen::find_leaf_method(call.method));
}

}  // namespace

std::span<const GraphIntrinsic> array_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kArrayCopy, array_copy},
      {Intrinsic::kClone, clone},
      {Intrinsic::kNewArray, new_array},
      {Intrinsic::kArrayLength, array_length},
      {Intrinsic::kCheckIndex, check_index},
      {Intrinsic::kGetUtf16Char, get_char},
      {Intrinsic::kPutUtf16Char, put_char},
      {Intrinsic::kStringBytesEqual, string_bytes_equal, false},
  };
  return kTable;
}

}  // namespace bromo::optimizer
