// Armv8's axiomatic memory model, over the instructions that JavaMasm emits. An outcome is allowed
// if some order of each location's writes meets the model's three conditions; all are tried.
//
// It leaves out every dependency that a test does not state, which can only allow more.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

using Emit = FunctionRef<void(JavaMasm&)>;

// The accesses and barriers of a sequence's fast path, by mnemonic and in order.
std::vector<std::string> memory_instructions(Emit emit);

// What one access does in the outcome. Locations start as 0, and no two writes store one value.
struct Access {
  static constexpr int kPrivate = -1;

  int location = kPrivate;
  std::optional<int> read;
  std::optional<int> written;
  bool depends_on_last_read = false;  // By its address.
};

class ModelThread {
 public:
  struct Event {
    enum class Kind : uint8_t { kRead, kWrite, kLoadFence, kStoreFence, kFullFence };

    Kind kind;
    int location = Access::kPrivate;
    int value = 0;
    bool is_ordered = false;  // A read acquires, and a write releases.
    bool depends_on_last_read = false;
    bool ends_update = false;  // With the read before it.
    bool is_one_instruction = false;
  };

  // Appends a sequence. `accesses` has one for each of its loads, stores and updates.
  ModelThread& run(Emit emit, std::vector<Access> accesses);

  std::vector<Event> events;
};

bool is_allowed(const std::vector<ModelThread>& threads);

}  // namespace bromo::codegen
