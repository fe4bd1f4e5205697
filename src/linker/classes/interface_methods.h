// The maximally-specific methods of a class's superinterfaces (JVMS 5.4.3.3).
#pragma once

#include <span>
#include <vector>

#include "layout/metadata/method.h"

namespace bromo::linker {

// Adds `method` to `found`, the methods with its signature, and drops the ones that it redeclares.
// Methods must come in the order of ClassLinkage::all_interfaces.
void add_more_specific(std::vector<Method*>& found, Method& method);

// An index for many searches in one class, which would otherwise each go through all its
// interfaces.
class InterfaceMethods {
 public:
  explicit InterfaceMethods(const Class& type) : type_{type} {}

  // Returns the maximally-specific methods with the signature of `method`, abstract ones too, in
  // the order of their interfaces.
  std::span<Method* const> maximally_specific(const Method& method);

 private:
  void collect();

  const Class& type_;
  std::vector<Method*> by_signature_;  // Empty until the first search.
};

}  // namespace bromo::linker
