#include "layout/frames/activation_values.h"

#include <algorithm>

#include "layout/frames/value_reader.h"

namespace bromo {
namespace {

using In = ValueLocation::In;

std::vector<SlotValue> template_values(const Frame& frame, uint32_t count) {
  std::vector<SlotValue> values;
  for (uint32_t slot = 0; slot < count; ++slot) values.push_back({frame.slot(slot)});
  visit_references(frame, [&](Ref& reference) {
    const size_t slot = (address_of(&frame.slot(0)) - address_of(&reference)) / kSlotBytes;
    if (slot < count) values[slot].is_reference = true;
  });
  return values;
}

SlotValue optimized_value(const Frame& frame, const SiteDescription& site, ValueLocation location) {
  const auto index = static_cast<size_t>(location.payload);
  if (location.in == In::kNowhere) return {.is_dead = true};
  if (location.in == In::kVirtualObject) {
    return {.is_reference = true, .removed = site.virtual_objects.at(index).type};
  }
  const bool is_reference =
      location.in == In::kConstantTable ||
      (location.in == In::kStack && std::ranges::count(site.reference_words, index) != 0) ||
      (location.in == In::kRegister && (frame.site->reference_registers >> index & 1) != 0);
  return {read_location(frame, location), is_reference};
}

}  // namespace

size_t first_value_of(const Code& code, const Scope& scope) {
  size_t first = 0;
  for (uint32_t outer = scope.caller; outer != Scope::kOutermost;
       outer = code.scopes[outer].caller) {
    first += code.scopes[outer].method->max_locals + code.scopes[outer].stack_depth;
  }
  return first;
}

std::vector<SlotValue> values_of_activation(const Frame& frame, const Scope* scope,
                                            uint32_t count) {
  if (scope == nullptr) return template_values(frame, count);
  const SiteDescription site = SiteDescription::decode(*frame.code, *frame.site);
  const size_t first = first_value_of(*frame.code, *scope);
  std::vector<SlotValue> values;
  values.reserve(count);
  for (uint32_t slot = 0; slot < count; ++slot) {
    values.push_back(optimized_value(frame, site, site.values.at(first + slot)));
  }
  return values;
}

}  // namespace bromo
