#include "linker/classes/interface_methods.h"

#include <algorithm>

#include "linker/tables/linkage.h"

namespace bromo::linker {
namespace {

uint64_t signature_of(const Method* method) {
  return uint64_t{method->name.bits()} << 32 | method->descriptor.bits();
}

struct Declaration {
  uint64_t signature;
  size_t order;
  Method* method;

  auto operator<=>(const Declaration&) const = default;
};

}  // namespace

void add_more_specific(std::vector<Method*>& found, Method& method) {
  // Superinterfaces come first, so only earlier finds can be less specific.
  std::erase_if(found, [&](Method* other) { return method.holder->is_subtype_of(*other->holder); });
  found.push_back(&method);
}

void InterfaceMethods::collect() {
  std::vector<Declaration> all;
  for (const Class* interface : type_.linkage->all_interfaces) {
    for (Method& method : interface->methods) {
      if (method.dispatch_index != kNoDispatchIndex)
        all.push_back({signature_of(&method), all.size(), &method});
    }
  }
  std::ranges::sort(all);
  by_signature_.reserve(all.size());
  std::vector<Method*> alike;
  for (size_t index = 0; index < all.size(); ++index) {
    add_more_specific(alike, *all[index].method);
    if (index + 1 < all.size() && all[index + 1].signature == all[index].signature) continue;
    by_signature_.insert(by_signature_.end(), alike.begin(), alike.end());
    alike.clear();
  }
}

std::span<Method* const> InterfaceMethods::maximally_specific(const Method& method) {
  if (by_signature_.empty()) collect();
  return std::ranges::equal_range(by_signature_, signature_of(&method), {}, signature_of);
}

}  // namespace bromo::linker
