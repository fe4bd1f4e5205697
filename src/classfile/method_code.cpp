// Looking up a method's debugging tables. Each may be split over several attributes.
#include "classfile/method_code.h"

namespace bromo::classfile {

int32_t MethodCode::line_number(const ConstantPool& pool, Bci bci) const {
  int32_t line = -1;
  Bci nearest{};
  for (const Attribute attribute : attributes().all()) {
    if (pool.utf8(attribute.name) != "LineNumberTable") continue;
    for (const LineNumber row : Table<LineNumber>::at(attribute.body.data())) {
      if (row.start == bci) return row.line;
      if (row.start < bci && row.start >= nearest) {
        nearest = row.start;
        line = row.line;
      }
    }
  }
  return line;
}

std::optional<std::string_view> MethodCode::local_name(const ConstantPool& pool, uint32_t local,
                                                       Bci bci) const {
  for (const Attribute attribute : attributes().all()) {
    if (pool.utf8(attribute.name) != "LocalVariableTable") continue;
    for (const LocalVariable row : Table<LocalVariable>::at(attribute.body.data())) {
      if (row.local == local && row.start <= bci && bci < row.end) return pool.utf8(row.name);
    }
  }
  return std::nullopt;
}

}  // namespace bromo::classfile
