// The tables of all installed code. Private to this layer.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "base/mutex.h"
#include "base/number_hash.h"
#include "layout/code/code.h"

namespace bromo::code {

using CodeByLink = tsl::robin_map<uint32_t, std::vector<Code*>, NumberHash>;

struct Registry {
  // Guards these tables, the watched words, and the entry and code links of every method. With the
  // world stopped no thread holds it.
  Mutex mutex;
  std::vector<Code*> all;
  std::vector<Code*> with_movable_constants;
  // During marking: the code among the first `suspected_count` of `all` whose referents are not yet
  // known to be live.
  std::vector<Code*> suspects;
  size_t suspected_count = 0;
  CodeByLink dependents;      // By the watched word.
  CodeByLink direct_callers;  // By the callee.

  static constexpr size_t kRecentCount = 16;
  Code* recent[kRecentCount] = {};
  size_t install_count = 0;
};

Registry& registry();

// Returns the code's block to the code space. The code is no longer in any of the registry's
// tables.
void free_code(Code& code);

}  // namespace bromo::code
