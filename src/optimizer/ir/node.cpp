// The effects of each operation.
#include "optimizer/ir/node.h"

#include <algorithm>

namespace bromo::optimizer {

Effects Node::effects() const {
  switch (op) {
    case Op::kLoad:
      return {access.location,
              access.ordering == Ordering::kPlain ? Location::kNone : Location::kAny};
    case Op::kStore:
      return {Location::kNone,
              access.ordering == Ordering::kPlain ? access.location : Location::kAny};
    case Op::kLoadVector:
    case Op::kGather: return {access.location, Location::kNone};
    case Op::kStoreVector:
    case Op::kScatter: return {Location::kNone, access.location};
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd:
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kSpinHint:
    case Op::kCall: return {Location::kAny, Location::kAny};
    case Op::kFence:
      return ordering == Ordering::kPlain ? Effects{} : Effects{Location::kAny, Location::kAny};
    case Op::kCallRuntime:
    case Op::kCallLeaf: return function->effects;
    default: return {};
  }
}

bool Node::is_splat() const {
  return op == Op::kVectorConstant && std::ranges::count(lanes, lanes[0]) == std::ssize(lanes);
}

bool Node::is_removable() const {
  if (op == Op::kLoad) return access.ordering == Ordering::kPlain;
  if (op == Op::kCallLeaf) return function->effects.writes == Location::kNone;
  return has(kPure | kRepeatable | kRemovable);
}

}  // namespace bromo::optimizer
