// What the code takes for granted about classes: that they stay loaded, that the hierarchy stays
// as it is, and that fields are not rewritten. The code is invalidated when that stops being true.
#pragma once

#include <string_view>

#include "optimizer/ir/graph.h"
#include "optimizer/view/vm_view.h"

namespace bromo::optimizer {

class Assumptions {
 public:
  Assumptions(VmView& view, Graph& graph, Tier tier)
      : view_{view}, graph_{graph}, tier_{tier}, is_embedded_{graph} {}

  // Returns the class as a constant, and keeps it loaded for the rest of the compilation.
  Node* embed(Class& type);
  // Makes the code die with the method's class, or with the method's version of that class.
  void embed(Method& method);
  // Embeds a class that was found in a profile, unless it is being unloaded.
  bool embed_if_alive(Class& type);

  // The class of every object with these facts, or null.
  Class* exact_class(const Facts& facts);
  // Whether no class overrides the method.
  bool is_never_overridden(Method& method);
  // Whether nothing but its initialisers writes the field. A program that is starting writes many
  // for the first time, so standard code does not assume it.
  bool is_only_initialized(const Field& field);
  // What holds of a field or result that `user` declares with that type.
  Facts declared_facts(Class& user, std::string_view descriptor);

 private:
  VmView& view_;
  Graph& graph_;
  Tier tier_;
  NodeMap<bool> is_embedded_;
};

}  // namespace bromo::optimizer
