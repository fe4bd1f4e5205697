#pragma once

#include <vector>

#include "base/units.h"

namespace bromo::inspect {

// A table that only its own kind of id can index.
template <typename Id, typename Element>
class IndexedVector : public std::vector<Element> {
 public:
  using std::vector<Element>::vector;

  decltype(auto) operator[](Id id) { return std::vector<Element>::operator[](raw(id)); }
  decltype(auto) operator[](Id id) const { return std::vector<Element>::operator[](raw(id)); }

  // The id of the next element to be added.
  Id end_id() const { return Id(this->size()); }
};

}  // namespace bromo::inspect
