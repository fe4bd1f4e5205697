// A node of the tree of inlined calls: the method being compiled, or one call that is inlined.
#pragma once

#include "optimizer/analysis/method_analysis.h"
#include "optimizer/inlining/calling_context.h"

namespace bromo::optimizer {

struct Activation {
  // `caller` is at the call, or is null for the method being compiled.
  Activation(MethodAnalysis& analysis, const Activation* caller)
      : analysis{analysis},
        caller{caller},
        depth{caller == nullptr ? 0 : caller->depth + 1},
        context{analysis.hot_calls} {
    // A caller's paths say more than the method's own.
    const auto inherited =
        caller == nullptr ? std::nullopt : caller->context.inside(caller->bci, method());
    if (inherited && inherited->has_calls()) context = *inherited;
  }

  Method& method() const { return analysis.method; }
  // Whether the current instruction's call of `target` is on a hot path of the calling context.
  bool is_hot_call(Method& target) const { return context.inside(bci, target).has_value(); }
  // Whether the current instruction is in a loop of this activation, or of a caller.
  bool is_in_loop() const {
    return analysis.loop_of(block) != nullptr || (caller != nullptr && caller->is_in_loop());
  }

  MethodAnalysis& analysis;
  const Activation* const caller;
  const uint32_t depth;
  CallingContext context;
  // Of the instruction being parsed.
  BlockIndex block{};
  Bci bci{};
};

}  // namespace bromo::optimizer
