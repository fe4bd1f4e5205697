// The objects whose fields a report holds. A page has room for only a few of a heap's.
#pragma once

#include <span>

#include "inspect/analyses/dominator_tree.h"

namespace bromo::inspect {

struct BrowsedField {
  std::string name;
  std::string value;
  Address address;  // Of the object that the field refers to, or 0.
  size_t retained_bytes;
};

struct BrowsedObject {
  Address address;
  std::string description;
  size_t bytes;
  size_t retained_bytes;
  std::vector<BrowsedField> fields;  // Or elements, without the null ones.
  size_t omitted_elements;
};

// An object that the page names, and how much memory it stands for there.
struct Landmark {
  Address address;
  size_t bytes;
};

// The landmarks and what they lead to, as far as there is room: large and near objects first.
std::vector<BrowsedObject> choose_objects(const DominatorTree& tree,
                                          std::span<const Landmark> landmarks);

}  // namespace bromo::inspect
