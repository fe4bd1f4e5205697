// How classes, methods and code are named in messages and logs.
#include <algorithm>

#include "base/format.h"
#include "classfile/descriptor.h"
#include "layout/code/code.h"

namespace bromo {

std::string Class::external_name() const {
  std::string text = classfile::dotted_name(name->text());
  const Class* element = this;
  while (element->component != nullptr) element = element->component;
  if (const size_t suffix = text.rfind('+'); element->is_hidden && suffix != std::string::npos) {
    text[suffix] = '/';
  }
  return text;
}

std::string Method::full_name() const {
  return format("{}.{}{}", holder->external_name(), name->text(), descriptor->text());
}

bool Method::matches(std::string_view pattern) const {
  if (pattern.empty() || pattern == "*") return !pattern.empty();
  const std::string text = full_name();
  while (!pattern.empty()) {
    const std::string_view word = pattern.substr(0, pattern.find(','));
    if (!word.empty() && text.find(word) != std::string::npos) return true;
    pattern.remove_prefix(std::min(word.size() + 1, pattern.size()));
  }
  return false;
}

std::string Code::display_name() const {
  if (method == nullptr) return {name.data(), name.size()};
  if (kind == CodeKind::kBaseline) return format("{} [baseline]", method->full_name());
  if (kind == CodeKind::kNativeWrapper) return format("{} [native]", method->full_name());
  if (osr_bci != kNotOsr) return format("{} [optimized from {}]", method->full_name(), osr_bci);
  if (tier == Tier::kProfiling) return format("{} [optimized, profiling]", method->full_name());
  if (tier == Tier::kTop) return format("{} [optimized, top tier]", method->full_name());
  return format("{} [optimized]", method->full_name());
}

}  // namespace bromo
