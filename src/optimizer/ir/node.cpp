// The effects of each operation, and the names of the IR's enumerations.
#include "optimizer/ir/node.h"

namespace bromo::optimizer {

Effects Node::effects() const {
  switch (op) {
    case Op::kLoad:
      return {access.location,
              access.ordering == Ordering::kPlain ? Location::kNone : Location::kAny};
    case Op::kStore:
      return {Location::kNone,
              access.ordering == Ordering::kPlain ? access.location : Location::kAny};
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd:
    case Op::kVectorLoop:
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kCall: return {Location::kAny, Location::kAny};
    case Op::kFence:
      return number == raw(Ordering::kPlain) ? Effects{} : Effects{Location::kAny, Location::kAny};
    case Op::kCallRuntime:
    case Op::kCallLeaf: return function->effects;
    default: return {};
  }
}

bool Node::is_removable() const {
  if (op == Op::kLoad) return access.ordering == Ordering::kPlain;
  if (op == Op::kCallLeaf) return function->effects.writes == Location::kNone;
  return has(kPure | kRepeatable | kRemovable);
}

const char* name(Condition condition) {
  constexpr const char* kNames[] = {"eq",          "ne",
                                    "lt",          "ge",
                                    "gt",          "le",
                                    "below",       "above_eq",
                                    "above",       "below_eq",
                                    "has_class",   "lacks_class",
                                    "is_instance", "is_not_instance",
                                    "is_castable", "is_not_castable"};
  return kNames[raw(condition)];
}

const char* name(Type type) {
  constexpr const char* kNames[] = {"void", "int", "long", "float", "double", "ref"};
  return kNames[raw(type)];
}

}  // namespace bromo::optimizer
