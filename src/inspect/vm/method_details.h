// How a method is being run: its tier, what is inlined in it, its code and its reference maps.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::inspect {

struct CodeDetails {
  std::string name;
  Address start;
  size_t bytes;
  std::vector<std::string> inlined;  // A tree, two spaces for each level.
  std::string listing;               // With each site's scopes and references.
};

// The slots of an interpreted or baseline frame that hold references before a call.
struct CallMap {
  Bci bci;
  int32_t line;
  std::vector<uint32_t> slots;
};

struct MethodDetails {
  std::string name;
  std::string tier;  // Of its next call.
  uint32_t deoptimizations;
  std::vector<CallMap> maps;
  std::vector<CodeDetails> code;
};

// `pattern` is "name", "Class.name" or "package.Class.name", with or without a descriptor.
std::vector<MethodDetails> read_methods(heapwalk::Snapshot& snapshot, std::string_view pattern);

}  // namespace bromo::inspect
