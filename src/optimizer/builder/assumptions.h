// What the code takes for granted about classes: that they stay loaded, and that the hierarchy
// stays as it is. The code is invalidated when either stops being true.
#pragma once

#include <string_view>

#include "optimizer/ir/graph.h"
#include "threads/thread.h"

namespace bromo::optimizer {

class Assumptions {
 public:
  Assumptions(Thread& thread, Graph& graph) : thread_{thread}, graph_{graph}, is_embedded_{graph} {}

  // The class as a constant. It also stays loaded for the rest of the compilation.
  Node* embed(Class& type);
  // Embeds a class that was found in a profile or a watched word, unless it is being unloaded.
  bool embed_if_alive(Class& type);
  void depend_on(uint32_t& word, uint32_t value);

  // The class of every object with these facts, or null.
  Class* exact_class(const Facts& facts);
  // Whether no class overrides the method.
  bool is_never_overridden(Method& method);

 private:
  Thread& thread_;
  Graph& graph_;
  NodeMap<bool> is_embedded_;
};

// What holds of a field or result that `user` declares with that type. It loads no class.
Facts declared_facts(const Class& user, std::string_view descriptor);

}  // namespace bromo::optimizer
