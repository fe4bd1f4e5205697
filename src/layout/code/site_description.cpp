// A description is a run of variable-length numbers: the reference words, the elided locks, the
// values and the virtual objects, each list after its length. What collections and unwinding read
// comes first.
#include "layout/code/site_description.h"

#include <algorithm>

#include "layout/metadata/class.h"

namespace bromo {
namespace {

using In = ValueLocation::In;

// A location is one number, with the payload above the kind. A constant may need all 64 bits, so
// it follows in a number of its own.
constexpr uint32_t kKindBits = 3;

class Writer {
 public:
  explicit Writer(std::vector<uint8_t>& bytes) : bytes_{bytes} {}

  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<uint8_t>(value | 0x80));
    bytes_.push_back(static_cast<uint8_t>(value));
  }

  void location(ValueLocation value) {
    const auto payload = static_cast<uint64_t>(value.payload);
    number((value.in == In::kConstant ? 0 : payload << kKindBits) | raw(value.in));
    if (value.in == In::kConstant) number(payload);
  }

 private:
  std::vector<uint8_t>& bytes_;
};

class Reader {
 public:
  Reader(const Code& code, const Site& site) : next_{code.descriptions.data() + site.description} {}

  uint64_t number() { return read_number(next_); }

  uint32_t small_number() { return static_cast<uint32_t>(number()); }

  ValueLocation location() {
    const uint64_t first = number();
    const auto in = static_cast<In>(first & ((1 << kKindBits) - 1));
    return {in, static_cast<int64_t>(in == In::kConstant ? number() : first >> kKindBits)};
  }

 private:
  const uint8_t* next_;
};

void write_object(Writer& writer, const VirtualObject& object, std::vector<Link<Class>>& classes) {
  const size_t index =
      std::ranges::find(classes, object.type.get(), &Link<Class>::get) - classes.begin();
  if (index == classes.size()) classes.push_back(object.type);
  writer.number(index);
  writer.number(static_cast<uint32_t>(object.length));
  writer.number(object.is_cached_box ? 1 : 0);
  writer.number(object.fields.size());
  for (const VirtualObject::FieldValue& field : object.fields) {
    writer.number(field.offset);
    writer.number(raw(field.kind));
    writer.location(field.value);
  }
}

void list_lanes(VirtualObject& array) {
  const auto [offset, lane_kind, first] = array.fields.front();
  const ValueKind element = array.type->element_kind;
  const In in = element == ValueKind::kBoolean ? In::kMaskLane : In::kLane;
  array.fields.clear();
  for (uint32_t lane = 0; lane < static_cast<uint32_t>(array.length); ++lane) {
    array.fields.push_back({offset + lane * size_in_bytes(element),
                            element,
                            {in, first.payload - int64_t{lane} * size_in_bytes(lane_kind)}});
  }
}

void read_object(Reader& reader, const Code& code, VirtualObject& object) {
  object.type = code.classes[reader.small_number()];
  object.length = static_cast<int32_t>(reader.number());
  object.is_cached_box = reader.number() != 0;
  object.fields.resize(reader.number());
  for (VirtualObject::FieldValue& field : object.fields) {
    field = {reader.small_number(), static_cast<ValueKind>(reader.number()), reader.location()};
  }
  if (!object.fields.empty() && object.fields.front().value.in == In::kLane) list_lanes(object);
}

}  // namespace

void SiteDescription::clear() {
  reference_words.clear();
  values.clear();
  virtual_objects.clear();
  elided_locks.clear();
}

void SiteDescription::encode(std::vector<uint8_t>& bytes, std::vector<Link<Class>>& classes) const {
  Writer writer{bytes};
  writer.number(reference_words.size());
  for (const uint32_t word : reference_words) writer.number(word);
  writer.number(elided_locks.size());
  for (const ElidedLock& lock : elided_locks) {
    writer.number(lock.position);
    writer.location(lock.object);
  }
  writer.number(values.size());
  for (const ValueLocation value : values) writer.location(value);
  writer.number(virtual_objects.size());
  for (const VirtualObject& object : virtual_objects) write_object(writer, object, classes);
}

SiteDescription SiteDescription::decode(const Code& code, const Site& site) {
  Reader reader{code, site};
  SiteDescription result;
  result.reference_words.resize(reader.number());
  for (uint32_t& word : result.reference_words) word = reader.small_number();
  result.elided_locks.resize(reader.number());
  for (ElidedLock& lock : result.elided_locks) lock = {reader.small_number(), reader.location()};
  for (uint32_t left = reader.small_number(); left != 0; --left) {
    const ValueLocation value = reader.location();
    if (value.in == In::kNowhere) {
      result.values.resize(result.values.size() + 1 + value.payload);
    } else {
      result.values.push_back(value);
    }
  }
  result.virtual_objects.resize(reader.number());
  for (VirtualObject& object : result.virtual_objects) read_object(reader, code, object);
  return result;
}

uint32_t elided_lock_count(const Code& code, const Site& site) {
  Reader reader{code, site};
  for (uint32_t left = reader.small_number(); left != 0; --left) reader.number();
  return reader.small_number();
}

uint32_t held_lock_count(const Code& code, const Site& site) {
  uint32_t count = 0;
  for (uint32_t index = site.scope; index != Scope::kOutermost; index = code.scopes[index].caller)
    count += code.scopes[index].lock_count;
  return count == 0 ? 0 : count - elided_lock_count(code, site);
}

}  // namespace bromo
