#include "classfile/verify/stack_map_listing.h"

#include "classfile/verify/stack_map_format.h"

namespace bromo::classfile {
namespace {

std::string list_type(ByteReader& reader) {
  constexpr const char* kPlainTypes[] = {"Top",  "Integer",          "Float", "Double", "Long",
                                         "Null", "UninitializedThis"};
  constexpr uint8_t kObjectTag = 7;
  constexpr uint8_t kUninitializedTag = 8;
  const uint8_t tag = reader.u1();
  if (tag < std::size(kPlainTypes)) return kPlainTypes[tag];
  if (tag == kObjectTag) return bromo::format("Object[#{}]", reader.u2());
  if (tag == kUninitializedTag) return bromo::format("Uninitialized[#{}]", reader.u2());
  return bromo::format("BAD:{}", tag);
}

std::string list_types(ByteReader& reader, uint32_t count) {
  std::string text;
  for (; count > 0 && !reader.is_truncated(); --count) {
    text += list_type(reader) + (count > 1 ? "," : "");
  }
  return text;
}

std::string list_frame(ByteReader& reader, uint8_t type, Bci bci) {
  if (type == kFullFrame) {
    const std::string locals = list_types(reader, reader.u2());
    return bromo::format("full_frame(@{},{{{}}},{{{}}})", bci, locals,
                         list_types(reader, reader.u2()));
  }
  if (type > kSameExtended) {
    return bromo::format("append_frame(@{},{})", bci, list_types(reader, type - kSameExtended));
  }
  if (type == kSameExtended) return bromo::format("same_frame_extended(@{})", bci);
  if (type > kOneStackItemExtended)
    return bromo::format("chop_frame(@{},{})", bci, kSameExtended - type);
  if (type == kOneStackItemExtended) {
    return bromo::format("same_locals_1_stack_item_extended(@{},{})", bci, list_type(reader));
  }
  if (type >= kReservedFrame) return bromo::format("reserved_frame({})", type);
  if (type < kOneStackItem) return bromo::format("same_frame(@{})", bci);
  return bromo::format("same_locals_1_stack_item_frame(@{},{})", bci, list_type(reader));
}

}  // namespace

std::string list_stack_map(std::span<const uint8_t> table) {
  ByteReader reader{table};
  std::string text;
  Bci earliest{};
  for (uint32_t left = reader.u2(); left > 0; --left) {
    const uint8_t type = reader.u1();
    const Bci bci = earliest + read_offset_delta(reader, type);
    const std::string frame = list_frame(reader, type, bci);
    if (reader.is_truncated()) break;
    text += bromo::format("    {}\n", frame);
    earliest = bci + 1;
  }
  return text;
}

}  // namespace bromo::classfile
