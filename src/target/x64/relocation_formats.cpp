#include "target/x64/relocation_formats.h"

#include <cstring>
#include <utility>

#include "base/check.h"
#include "base/window.h"

namespace bromo {
namespace {

template <typename Field>
Field read_field(Address place) {
  Field field;
  std::memcpy(&field, at_address<void>(place), sizeof field);
  return field;
}

template <typename Field>
void write_field(Address place, auto value) {
  if (!std::in_range<Field>(value))
    fatal("an operand of {} does not fit in {} bits", value, 8 * sizeof(Field));
  const auto field = static_cast<Field>(value);
  std::memcpy(at_address<void>(place), &field, sizeof field);
}

template <typename Field>
Address read_relative(Address place) {
  return place + sizeof(Field) + static_cast<Address>(int64_t{read_field<Field>(place)});
}

template <typename Field>
void write_relative(Address place, Address target) {
  write_field<Field>(place, static_cast<int64_t>(target - (place + sizeof(Field))));
}

}  // namespace

uint64_t read_relocation(Address place, RelocationFormat format) {
  if (format == x64::kRelative32) return read_relative<int32_t>(place);
  if (format == x64::kRelative8) return read_relative<int8_t>(place);
  if (format == RelocationFormat::kWord64) return read_field<uint64_t>(place);
  return read_field<uint32_t>(place) + (format == RelocationFormat::kWord32 ? 0 : window_base);
}

void write_relocation(Address place, RelocationFormat format, uint64_t value) {
  if (format == x64::kRelative32) return write_relative<int32_t>(place, value);
  if (format == x64::kRelative8) return write_relative<int8_t>(place, value);
  if (format == RelocationFormat::kWord64) return write_field<uint64_t>(place, value);
  if (format == RelocationFormat::kWord32) return write_field<uint32_t>(place, value);
  write_field<int32_t>(place, value - window_base);  // An instruction extends the sign.
}

}  // namespace bromo
