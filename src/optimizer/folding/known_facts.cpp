#include "optimizer/folding/known_facts.h"

#include "optimizer/folding/ranges.h"

namespace bromo::optimizer {
namespace {

// Limits on the time that one question takes.
constexpr size_t kMaxCasesSearched = 256;
constexpr int kMaxRecordsSearched = 48;
constexpr int kMaxOperandDepth = 2;

// The ways in which two integers may compare, as a set.
enum Outcome : uint8_t { kLeftLess = 1, kSame = 2, kLeftGreater = 4, kAnyOutcome = 7 };

unsigned outcomes_of(Condition condition) {
  switch (condition) {
    case Condition::kEqual: return kSame;
    case Condition::kNotEqual: return kLeftLess | kLeftGreater;
    case Condition::kLess:
    case Condition::kBelow: return kLeftLess;
    case Condition::kLessEqual:
    case Condition::kBelowEqual: return kLeftLess | kSame;
    case Condition::kGreater:
    case Condition::kAbove: return kLeftGreater;
    default: return kLeftGreater | kSame;
  }
}

template <typename Integer>
unsigned possible_outcomes(Integer left_min, Integer left_max, Integer right_min,
                           Integer right_max) {
  return (left_min < right_max ? kLeftLess : 0) | (left_max > right_min ? kLeftGreater : 0) |
         (left_min <= right_max && right_min <= left_max ? kSame : 0);
}

unsigned possible_unsigned_outcomes(const Facts& left, const Facts& right) {
  const auto low = [](const Facts& f) -> uint64_t { return (f.min ^ f.max) < 0 ? 0 : f.min; };
  const auto high = [](const Facts& f) -> uint64_t { return (f.min ^ f.max) < 0 ? -1 : f.max; };
  return possible_outcomes(low(left), high(left), low(right), high(right));
}

// What `left condition right` says of the integer `left`.
Facts range_from(Condition condition, const Facts& left, const Facts& right) {
  const int64_t below_max = right.max == INT64_MIN ? right.max : right.max - 1;
  const int64_t above_min = right.min == INT64_MAX ? right.min : right.min + 1;
  const bool both_natural = left.min >= 0 && right.min >= 0;
  switch (condition) {
    case Condition::kEqual: return right;
    case Condition::kNotEqual:
      if (right.min != right.max || left.min == left.max) return {};
      return Facts::range(left.min == right.min ? above_min : left.min,
                          left.max == right.max ? below_max : left.max);
    case Condition::kLess: return Facts::range(INT64_MIN, below_max);
    case Condition::kLessEqual: return Facts::range(INT64_MIN, right.max);
    case Condition::kGreater: return Facts::range(above_min, INT64_MAX);
    case Condition::kGreaterEqual: return Facts::range(right.min, INT64_MAX);
    case Condition::kBelow:
      return right.min >= 0 && right.max > 0 ? Facts::range(0, below_max) : Facts{};
    case Condition::kBelowEqual: return right.min >= 0 ? Facts::range(0, right.max) : Facts{};
    case Condition::kAbove: return both_natural ? Facts::range(above_min, INT64_MAX) : Facts{};
    default: return both_natural ? Facts::range(right.min, INT64_MAX) : Facts{};
  }
}

Facts facts_from_class_test(Test test) {
  Class* type = test.right->is(Op::kClass) ? test.right->klass : nullptr;
  Facts facts;
  if (test.condition == Condition::kHasClass) return Facts::exactly(*type);
  if (test.condition == Condition::kIsInstance || test.condition == Condition::kIsCastable) {
    facts = Facts::instance_of(type);
  }
  facts.non_null =
      test.condition == Condition::kIsInstance || test.condition == Condition::kIsNotCastable;
  return facts;
}

// Whether an object with these facts may be an instance of `type`.
bool may_be_instance(const Facts& facts, const Class& type) {
  const Class* known = facts.klass;
  if (known == nullptr || known->is_subtype_of(type)) return true;
  if (facts.is_exact) return false;
  if (type.is_subtype_of(*known)) return true;
  if (known->is_array() || type.is_array()) {
    return known->kind == ClassKind::kReferenceArray && type.kind == ClassKind::kReferenceArray;
  }
  return (known->is_interface() && !type.is_final()) || type.is_interface();
}

bool may_be_same_object(const Facts& first, const Facts& second) {
  if (first.klass == nullptr || second.klass == nullptr) return true;
  return may_be_instance(first, *second.klass) && may_be_instance(second, *first.klass);
}

bool is_older_than_any_allocation(const Node* value) {
  return value->is(Op::kParameter) || value->is(Op::kObject);
}

}  // namespace

template <typename Visit>
void KnownFacts::find_record(Node* value, const Block* block, Visit visit) {
  if (value->has(kFloating)) return;
  int budget = kMaxRecordsSearched;
  for (const Record* record = records_[value]; record != nullptr && budget-- > 0;
       record = record->older) {
    if (record->block->dominates(block) && visit(*record)) return;
  }
}

// --- Learning

void KnownFacts::learn(Node* value, const Facts& facts, Block* block) {
  if (value->has(kFloating)) return;
  const Facts before = recorded_facts(value, block);
  const Facts after = before.intersected(facts);
  if (after == before) return;
  records_[value] = graph_.arena.make<Record>(records_[value], block, after, Condition{}, nullptr);
}

void KnownFacts::record(Test test, Block* block) {
  Node* value = test.left;
  if (value->has(kFloating)) return;
  if (value->is_array_length() && !value->input(0)->has(kFloating)) {
    CheckedLength*& newest = checked_lengths_[value->input(0)];
    newest = graph_.arena.make<CheckedLength>(newest, block, value);
  }
  Facts facts = facts_at(value, block);
  if (is_class_test(test.condition)) {
    facts = facts.intersected(facts_from_class_test(test));
  } else if (is_integral(value->type)) {
    facts = facts.intersected(range_from(test.condition, facts, facts_at(test.right, block)));
  } else if (value->type == Type::kRef && test.condition == Condition::kEqual) {
    facts = facts.intersected(facts_at(test.right, block));
  } else if (test.right->is_null()) {
    facts.non_null = true;
  }
  records_[value] =
      graph_.arena.make<Record>(records_[value], block, facts, test.condition, test.right);
}

void KnownFacts::learn(Test test, Block* block) {
  record(test, block);
  if (!is_class_test(test.condition))
    record({swapped(test.condition), test.right, test.left}, block);
}

void KnownFacts::learn_from_edge(Block* block) {
  if (block->predecessors.size() != 1) return;
  const Block* from = block->predecessors[0];
  const Node& terminator = *from->terminator();
  if (terminator.is(Op::kBranch)) {
    learn(block == from->successors[0] ? Test::of(terminator) : !Test::of(terminator), block);
  } else if (terminator.is(Op::kSwitch) && block != from->successors[0] &&
             terminator.cases.size() <= kMaxCasesSearched) {
    std::optional<Facts> keys;
    for (const SwitchCase& entry : terminator.cases) {
      if (from->successors[entry.successor] != block) continue;
      keys = Facts::range(keys ? keys->min : entry.key, entry.key);
    }
    if (keys) learn(terminator.input(0), *keys, block);
  }
}

void KnownFacts::learn_all() {
  for (Block* block : graph_.blocks()) {
    learn_from_edge(block);
    for (const Node* node : block->nodes()) {
      if (node->is(Op::kGuard)) learn(Test::of(*node), block);
    }
  }
}

// --- Questions

Node* KnownFacts::checked_length_of(Node* array, const Block* block) {
  int budget = kMaxRecordsSearched;
  for (const CheckedLength* check = checked_lengths_[array]; check != nullptr && budget-- > 0;
       check = check->older) {
    if (check->block->dominates(block)) return check->length;
  }
  return nullptr;
}

// The newest record is enough, as a record includes the facts of those that held when it was made.
Facts KnownFacts::recorded_facts(Node* value, const Block* block) {
  Facts facts = value->facts;
  find_record(value, block, [&](const Record& record) {
    facts = facts.intersected(record.facts);
    return true;
  });
  return facts;
}

Facts KnownFacts::facts_at(Node* value, const Block* block, int depth) {
  const Facts facts = recorded_facts(value, block);
  if (depth == 0 || !is_integral(value->type) || !value->has(kPure | kRepeatable) ||
      !is_integral(value->input(0)->type) || value->is(Op::kSelect)) {
    return facts;
  }
  const Facts right =
      value->inputs.size() > 1 ? facts_at(value->input(1), block, depth - 1) : Facts{};
  return facts.intersected(
      result_range(*value, facts_at(value->input(0), block, depth - 1), right));
}

Facts KnownFacts::facts_at(Node* value, const Block* block) {
  return facts_at(value, block, kMaxOperandDepth);
}

std::optional<bool> KnownFacts::decide_by_same_test(Test test, const Block* block) {
  std::optional<bool> outcome;
  const Condition opposite = (!test).condition;
  find_record(test.left, block, [&](const Record& record) {
    if (record.other != test.right) return false;
    if (record.condition == test.condition) outcome = true;
    if (record.condition == opposite) outcome = false;
    return outcome.has_value();
  });
  return outcome;
}

// The condition is not negated.
std::optional<bool> KnownFacts::decide_class_test(Test test, const Block* block) {
  const bool null_passes = test.condition == Condition::kIsCastable;
  if (test.left->is_null()) return null_passes;
  const Facts facts = facts_at(test.left, block);
  if (test.right->is(Op::kClass)) {
    Class& type = *test.right->klass;
    bool object_passes = facts.is_instance_of(type) || type.super == nullptr;
    bool object_may_pass = may_be_instance(facts, type);
    if (type.is_primitive()) object_passes = object_may_pass = false;
    if (type.is_interface()) object_passes = facts.is_instance_of(type);
    if (test.condition == Condition::kHasClass) {
      object_passes = facts.is_exact && facts.klass == &type;
      object_may_pass = may_be_same_object(facts, Facts::exactly(type));
    }
    if (object_passes && (null_passes || facts.non_null)) return true;
    if (!object_may_pass && (!null_passes || facts.non_null)) return false;
  }
  if (test.condition != Condition::kHasClass) {
    // kIsInstance and kIsCastable differ only for null.
    const Condition sibling = null_passes ? Condition::kIsInstance : Condition::kIsCastable;
    const std::optional<bool> outcome =
        decide_by_same_test({sibling, test.left, test.right}, block);
    if (outcome && (facts.non_null || *outcome == null_passes)) return outcome;
  }
  return decide_by_same_test(test, block);
}

// The test is kEqual, of references.
std::optional<bool> KnownFacts::decide_identity(Test test, const Block* block) {
  Node* left = test.left;
  Node* right = test.right;
  if (left == right) return true;
  if (left->has(kFloating) && right->has(kFloating)) return false;
  if (left->is_allocation() && (right->is_allocation() || is_older_than_any_allocation(right))) {
    return false;
  }
  if (right->is_allocation() && is_older_than_any_allocation(left)) return false;
  const Facts left_facts = facts_at(left, block);
  const Facts right_facts = facts_at(right, block);
  if ((left_facts.non_null || right_facts.non_null) &&
      (left->is_null() || right->is_null() || !may_be_same_object(left_facts, right_facts))) {
    return false;
  }
  return decide_by_same_test(test, block);
}

// Whether the index is in bounds by its form: masked or reduced by the length, as in hash tables
// and ring buffers, or the last element's.
bool KnownFacts::is_index_by_construction(Node* index, Node* length, const Block* block) {
  const auto is_last_index = [&](const Node* value) {
    return value->is(Op::kAdd) && value->input(0) == length && value->input(1)->is_constant(-1);
  };
  if (facts_at(length, block).min <= 0) return false;
  if (index->is(Op::kAnd)) return is_last_index(index->input(0)) || is_last_index(index->input(1));
  if (index->is(Op::kRem) && index->input(1) == length) {
    return facts_at(index->input(0), block).min >= 0;
  }
  return is_last_index(index);
}

std::optional<bool> KnownFacts::decide_order(Test test, const Block* block) {
  const Facts left = facts_at(test.left, block);
  const Facts right = facts_at(test.right, block);
  const bool wants_unsigned = is_unsigned(test.condition);
  const bool orders_agree = left.min >= 0 && right.min >= 0;
  unsigned possible = wants_unsigned ? possible_unsigned_outcomes(left, right)
                                     : possible_outcomes(left.min, left.max, right.min, right.max);
  if (test.left == test.right) possible = kSame;
  find_record(test.left, block, [&](const Record& record) {
    if (record.other != test.right) return false;
    if (orders_agree || is_equality(record.condition) || is_equality(test.condition) ||
        is_unsigned(record.condition) == wants_unsigned) {
      const unsigned recorded = outcomes_of(record.condition);
      // An unsigned order says only "same or not" about the signed one.
      const bool is_other_order = is_equality(test.condition) && !is_equality(record.condition) &&
                                  is_unsigned(record.condition) && !orders_agree;
      possible &= is_other_order ? recorded | kLeftLess | kLeftGreater : recorded;
    }
    return false;
  });
  if (wants_unsigned && is_index_by_construction(test.left, test.right, block))
    possible = kLeftLess;
  const unsigned passing = outcomes_of(test.condition);
  if ((possible & ~passing) == 0) return true;
  if ((possible & passing) == 0) return false;
  return std::nullopt;
}

std::optional<bool> KnownFacts::decide(Test test, const Block* block) {
  const Type type = test.left->type;
  if (test.left->is(Op::kClass) && test.right->is(Op::kClass) && is_equality(test.condition)) {
    return (test.left == test.right) == (test.condition == Condition::kEqual);
  }
  if (is_integral(type)) return decide_order(test, block);
  if (is_floating(type)) return decide_by_same_test(test, block);
  const bool is_negative = is_negated(test.condition);
  if (is_negative) test = !test;
  const std::optional<bool> outcome =
      is_class_test(test.condition) ? decide_class_test(test, block) : decide_identity(test, block);
  return outcome ? std::optional{*outcome != is_negative} : outcome;
}

bool KnownFacts::is_safe_at(const Node& node, const Block* block, Typing typing) {
  if (node.has(kPure)) return true;
  if (node.has(kTests)) return !node.tests_non_null || facts_at(node.input(0), block).non_null;
  if (node.is(Op::kLoadClass)) return facts_at(node.input(0), block).non_null;
  if (node.is(Op::kUnboxVector)) {
    const Facts box = facts_at(node.input(0), block);
    return box.non_null && box.is_exact;
  }
  if (node.has(kRepeatable)) {
    return is_floating(node.type) ||
           decide({Condition::kNotEqual, node.input(1), graph_.constant(node.type, 0)}, block) ==
               true;
  }
  if (!node.is(Op::kLoad)) return false;

  Node* base = node.input(0);
  // Through a link or an address, only the thread's fields and those of an object's class are safe
  // to read.
  if (base->type != Type::kRef) return base->is(Op::kThread) || base->is(Op::kLoadClass);
  const Facts facts = facts_at(base, block);
  const bool is_verified = typing == Typing::kVerified;
  if (!facts.non_null) return false;
  const Class* array =
      facts.klass != nullptr && facts.klass->is_array() ? facts.klass.get() : nullptr;
  if (node.is_array_length()) return is_verified || array != nullptr;
  if (const Field* field = field_of(node.access.location)) {
    return field->is_static() ? base->is(Op::kObject)
                              : is_verified || facts.is_instance_of(*field->holder);
  }
  const bool has_elements =
      array != nullptr && node.access.location == elements_location(array->element_kind);
  if (!node.access.is_whole_element() || !(is_verified || has_elements)) return false;
  Node* length = base->is(Op::kNewArray) ? base->input(1) : checked_length_of(base, block);
  return length != nullptr && decide({Condition::kBelow, node.input(1), length}, block) == true;
}

}  // namespace bromo::optimizer
