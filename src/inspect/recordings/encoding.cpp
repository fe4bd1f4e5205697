#include "inspect/recordings/encoding.h"

#include "classfile/modified_utf8.h"

namespace bromo::inspect::jfr {

void skip_string(ByteReader& in) {
  switch (StringEncoding{in.u1()}) {
    case StringEncoding::kNull:
    case StringEncoding::kEmpty: return;
    case StringEncoding::kConstant: take_integer(in); return;
    case StringEncoding::kUtf8:
    case StringEncoding::kLatin1: in.take(take_count(in)); return;
    case StringEncoding::kUtf16:
      for (uint64_t count = take_count(in); count != 0; --count) take_integer(in);
      return;
  }
  in.fail();
}

std::string take_string(ByteReader& in) {
  ByteReader text = in;
  skip_string(in);
  const StringEncoding encoding{text.u1()};
  if (in.has_failed() || encoding < StringEncoding::kUtf8) return {};
  const uint64_t count = take_count(text);
  if (encoding == StringEncoding::kUtf8) return std::string{text.take(count)};
  std::u16string units(count, 0);
  for (char16_t& unit : units)
    unit = encoding == StringEncoding::kLatin1 ? text.u1() : take_integer(text);
  return classfile::to_modified_utf8(units);
}

// An event starts with its size, which counts itself.
std::optional<FramedEvent> take_event(std::string_view& events) {
  ByteReader in{events};
  const uint64_t size = take_integer(in);
  const TypeId type{take_integer(in)};
  const size_t header_bytes = events.size() - in.rest().size();
  if (in.has_failed() || size < header_bytes || size > events.size()) return std::nullopt;
  const FramedEvent event{type, events.substr(header_bytes, size - header_bytes)};
  events.remove_prefix(size);
  return event;
}

}  // namespace bromo::inspect::jfr
