// The intrinsics that read, compare and search a string's bytes. Short strings need no call.
#include "optimizer/builder/intrinsics/invocation.h"
#include "optimizer/folding/vector_emitter.h"
#include "optimizer/ir/vector_support.h"

namespace bromo::optimizer {
namespace {

IntrinsicResult call_own_leaf(const Invocation& call) {
  return call_leaf_method(call, *codegen::find_leaf_method(call.method));
}

// --- Characters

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

// --- Comparing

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

// Most strings that are compared differ in length or are short.
IntrinsicResult string_bytes_equal(const Invocation& call) {
  FlowBuilder& ir = call.ir;
  call.require_not_null(call[0]);
  call.require_not_null(call[1]);
  Node* length = ir.length_of(call[1]);
  call.return_if({Condition::kNotEqual, ir.length_of(call[0]), length}, 0.3F,
                 [&] { return call.graph.int_constant(0); });
  call.return_if(
      {Condition::kBelow, ir.binary_constant(Op::kAdd, length, -1), call.graph.int_constant(16)},
      0.8F, [&] { return short_bytes_equal(call, length); });
  return call_own_leaf(call);
}

// --- Searching

constexpr Type kWindow = vector_of(ValueKind::kByte, 16);
constexpr int64_t kLongestWord = 4;

bool can_search_in_line(const Invocation& call) {
  return !call.parser.has_deoptimized(DeoptReason::kIntrinsic) &&
         has_vector_operation(Op::kBroadcast, kWindow) &&
         has_vector_operation(Op::kCompareLanes, mask_for(kWindow), kWindow) &&
         has_vector_operation(Op::kMaskToBits, Type::kLong, mask_for(kWindow));
}

// Looks for the bytes of `word` in one vector of the text, and leaves the rest to the leaf
// function. Near the text's end the vector starts before `from`, perhaps in the array's header, so
// that it stays within the object.
IntrinsicResult search(const Invocation& call, Node* from, Node* end, Arguments word) {
  static_assert(kArrayElementsOffset == 8);
  FlowBuilder& ir = call.ir;
  VectorEmitter vectors{ir};
  Node* text = call[0];
  Node* not_found = call.graph.int_constant(-1);
  call.require({Condition::kBelowEqual, end, ir.length_of(text)});
  call.require({Condition::kGreaterEqual, from, call.graph.int_constant(0)});
  call.return_if({Condition::kGreaterEqual, from, end}, 0.01F, [&] { return not_found; });

  // `start` counts from the object's address, and the others from its first element.
  Node* last_start = ir.binary_constant(Op::kAnd, ir.binary_constant(Op::kAdd, end, -1), -8);
  Node* first = ir.binary(Op::kMin, from, ir.binary_constant(Op::kAdd, last_start, -8));
  Node* start = ir.binary_constant(Op::kAdd, first, 8);
  Node* window = vectors.load(
      kWindow, Access::at(elements_location(ValueKind::kByte), 0, ValueKind::kByte), text, start);
  Node* matches = call.graph.long_constant(-1);
  int64_t distance = 0;
  for (Node* byte : word) {
    Node* equal = vectors.compare(Condition::kEqual, window, vectors.broadcast(kWindow, byte));
    matches = ir.binary(Op::kAnd, matches,
                        ir.binary_constant(Op::kUshr, vectors.bits_of(equal), distance++));
  }
  Node* place = ir.unary(Op::kTrailingZeros, Type::kInt,
                         ir.binary(Op::kUshr, matches, ir.binary(Op::kSub, from, first)));
  Node* count = ir.binary(Op::kSub, end, from);
  const Test is_settled{Condition::kLessEqual, ir.binary(Op::kMin, place, count),
                        call.graph.int_constant(lane_count(kWindow))};
  call.return_if(is_settled, 0.7F, [&] {
    const Test fits{Condition::kLessEqual, ir.binary_constant(Op::kAdd, place, distance), count};
    return ir.select(fits, ir.binary(Op::kAdd, from, place), not_found);
  });
  return call_own_leaf(call);
}

IntrinsicResult index_of_char(const Invocation& call) {
  if (!can_search_in_line(call)) return call_own_leaf(call);
  call.require_not_null(call[0]);
  Node* wanted = call[1];
  return search(call, call[2], call[3], {&wanted, 1});
}

bool is_short_word(const Node* length) {
  return length->is_constant() && length->bits > 0 && length->bits <= kLongestWord;
}

IntrinsicResult search_for_word(const Invocation& call, Node* from, Node* end, Node* word,
                                Node* length) {
  call.require({Condition::kLessEqual, length, call.ir.length_of(word)});
  Node* bytes[kLongestWord];
  for (int64_t i = 0; i < length->bits; ++i)
    bytes[i] = call.ir.load(Access::of_element(ValueKind::kByte), word, call.graph.int_constant(i));
  return search(call, from, end, std::span{bytes}.first(length->bits));
}

IntrinsicResult index_of_word(const Invocation& call) {
  if (!can_search_in_line(call) || !call[1]->is(Op::kObject)) return call_own_leaf(call);
  Node* length = call.ir.length_of(call[1]);
  if (!is_short_word(length)) return call_own_leaf(call);
  call.require_not_null(call[0]);
  return search_for_word(call, call.graph.int_constant(0), call.ir.length_of(call[0]), call[1],
                         length);
}

IntrinsicResult index_of_word_from(const Invocation& call) {
  if (!can_search_in_line(call) || !is_short_word(call[3])) return call_own_leaf(call);
  call.require_not_null(call[0]);
  call.require_not_null(call[2]);
  return search_for_word(call, call[4], call[1], call[2], call[3]);
}

}  // namespace

std::span<const GraphIntrinsic> string_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kGetUtf16Char, get_char},
      {Intrinsic::kPutUtf16Char, put_char},
      {Intrinsic::kStringBytesEqual, string_bytes_equal, false},
      {Intrinsic::kIndexOfLatin1Char, index_of_char, false},
      {Intrinsic::kIndexOfLatin1, index_of_word, false},
      {Intrinsic::kIndexOfLatin1From, index_of_word_from, false},
  };
  return kTable;
}

}  // namespace bromo::optimizer
