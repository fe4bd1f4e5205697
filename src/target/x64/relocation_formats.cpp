#include "target/x64/relocation_formats.h"

#include "target/plain_words.h"

namespace bromo {
namespace {

template <typename Field>
Address read_relative(Address place) {
  return place + sizeof(Field) + static_cast<Address>(int64_t{read_word<Field>(place)});
}

template <typename Field>
void write_relative(Address place, Address target) {
  write_word<Field>(place, static_cast<int64_t>(target - (place + sizeof(Field))));
}

}  // namespace

uint64_t read_relocation(Address place, RelocationFormat format) {
  if (format == x64::kRelative32) return read_relative<int32_t>(place);
  if (format == x64::kRelative8) return read_relative<int8_t>(place);
  return read_plain_word(place, format);
}

void write_relocation(Address place, RelocationFormat format, uint64_t value) {
  if (format == x64::kRelative32) return write_relative<int32_t>(place, value);
  if (format == x64::kRelative8) return write_relative<int8_t>(place, value);
  write_plain_word(place, format, value);
}

}  // namespace bromo
