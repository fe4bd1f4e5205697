// Where an activation lies on the hot paths that sampling has found (runtime's call_contexts.h).
#pragma once

#include <algorithm>
#include <optional>

#include "runtime/call_contexts.h"

namespace bromo::optimizer {

class CallingContext {
 public:
  // The context at the root of a method's own paths, of which there may be none.
  explicit CallingContext(std::span<const runtime::ContextCall> calls) : calls_{calls} {}

  // Visits the hot calls that the activation makes at `bci`.
  void for_each_call(Bci bci, auto visit) const {
    for (const runtime::ContextCall& call : calls_) {
      if (call.caller == position_ && call.bci == bci) visit(call);
    }
  }

  // The callee's context, if that call is on a path.
  std::optional<CallingContext> inside(Bci bci, Method& callee) const {
    std::optional<CallingContext> found;
    for_each_call(bci, [&](const runtime::ContextCall& call) {
      if (!found && call.callee == &callee.original()) {
        found.emplace(calls_).position_ = static_cast<uint16_t>(&call - calls_.data());
      }
    });
    return found;
  }

  bool has_calls() const {
    return std::ranges::count(calls_, position_, &runtime::ContextCall::caller) != 0;
  }

 private:
  std::span<const runtime::ContextCall> calls_;
  uint16_t position_ = runtime::ContextCall::kRoot;
};

}  // namespace bromo::optimizer
