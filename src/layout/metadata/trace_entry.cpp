#include "layout/metadata/trace_entry.h"

#include "base/format.h"
#include "layout/metadata/loader.h"

namespace bromo {

int32_t line_of(TraceEntry entry) {
  const Method& method = *entry.method;
  if (method.is_native()) return kNativeLine;
  return method.code().line_number(method.pool(), entry.bci);
}

std::optional<std::string_view> source_file_of(const Class& type) {
  return type.attributes().source_file(type.pool());
}

std::string format_entry(TraceEntry entry) {
  const Class& holder = *entry.method->holder;
  std::string place;
  if (const Module& module = module_of(holder); module.is_named()) {
    place = module.name->text();
    if (module.version != nullptr) place += format("@{}", module.version->text());
    place += '/';
  }
  const int32_t line = line_of(entry);
  const auto file = source_file_of(holder);
  place += line == kNativeLine ? "Native Method" : file.value_or("Unknown Source");
  if (file && line >= 0) place += format(":{}", line);
  return format("{}.{}({})", holder.external_name(), entry.method->name->text(), place);
}

}  // namespace bromo
