// Turns a chunk's stack traces, threads and classes into entries of a StackTree, each only once.
#pragma once

#include <map>

#include "inspect/recordings/timeline.h"
#include "inspect/recordings/value.h"

namespace bromo::inspect::jfr {

// In source notation.
std::string name_of_class(Value type);

class StackNames {
 public:
  explicit StackNames(pages::StackTree& tree) : tree_{tree} {}

  StackIndex stack(Value trace);
  // With one more frame, such as "new byte[]". The prefix is a literal.
  StackIndex stack(Value trace, const char* prefix, Value type);
  NameIndex thread(Value thread);

 private:
  // Nothing for a hidden one, such as a lambda's adapter.
  std::optional<NameIndex> method(Value method);

  pages::StackTree& tree_;
  // By the constants' identities.
  std::unordered_map<const void*, StackIndex> stacks_;
  std::unordered_map<const void*, std::optional<NameIndex>> methods_;
  std::unordered_map<const void*, NameIndex> threads_;
  std::map<std::pair<const void*, std::string_view>, NameIndex> classes_;
};

}  // namespace bromo::inspect::jfr
