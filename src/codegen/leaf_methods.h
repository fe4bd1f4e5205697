// Library methods whose common cases need neither a frame nor a safepoint, as C++ functions.
#pragma once

#include <string_view>

#include "layout/method.h"

namespace bromo::codegen {

struct LeafResult {
  uint64_t bits;
  bool is_done;  // If not, nothing has happened, and the real method runs.
};

struct LeafMethod {
  // It really takes one parameter for each of the method's argument slots, at most six.
  using Function = LeafResult();

  std::string_view holder;
  std::string_view name;
  Function* function;
};

// Null if there is none.
const LeafMethod* find_leaf_method(const Method& method);

}  // namespace bromo::codegen
