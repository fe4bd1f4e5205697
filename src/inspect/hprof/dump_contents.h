// An index of an HPROF file. Names and the objects' data stay in the file.
#pragma once

#include <deque>
#include <unordered_map>

#include "heapwalk/objects/memory.h"
#include "inspect/analyses/object_graph.h"
#include "inspect/io/byte_reader.h"

namespace bromo::inspect {

struct DumpedField {
  std::string_view name;
  heapwalk::Value value;  // An instance field has only the kind.
};

struct DumpedClass {
  std::string_view name;  // With slashes.
  Address id = 0;         // Of its mirror, if that is in the dump.
  Address super_id = 0;
  Address loader = 0;
  std::vector<DumpedField> fields;  // Its own instance fields.
  // What the mirror itself refers to is here too, with a name in angle brackets.
  std::vector<DumpedField> statics;
  bool is_defined = false;  // Otherwise it is only mentioned.
  bool has_objects = false;
  std::optional<uint32_t> instance_data;  // The bytes of each in the file, unless they are arrays.

  // `link_classes` fills in the rest.
  const DumpedClass* super = nullptr;
  uint32_t own_data = 0;  // An instance's data has each class's fields before its superclass's.
  std::vector<uint32_t> reference_offsets;  // In its own part of that data.
  std::optional<uint32_t> referent_offset;  // Only java.lang.ref.Reference has one.
  size_t primitive_bytes = 0;               // These two count inherited fields too.
  size_t reference_count = 0;
  bool is_weak = false;  // Its instances do not keep their referents alive.
};

struct DumpedObject {
  static constexpr int kOffsetBits = 40;
  static constexpr int kTypeBits = 23;

  Address id;
  uint64_t offset : kOffsetBits;  // Of its part of the file.
  uint64_t type : kTypeBits;      // Of a mirror, the class that it stands for.
  uint64_t is_mirror : 1;
};

struct DumpedRoot {
  Address object;
  heapwalk::RootKind kind;
  uint32_t thread = 0;  // A serial number, or 0.
  uint32_t detail = 0;  // The depth of a frame, or the serial number of a thread's stack trace.
};

struct DumpedStackFrame {
  std::string_view method;
  std::string_view source_file;
  uint32_t class_serial;
  int32_t line;
};

// An instance or an array, as it lies in the file.
struct ObjectPart {
  Address id;
  Address class_id;  // A primitive array has none.
  std::optional<ValueKind> element_kind;
  uint32_t length;  // Of an array.
  std::string_view data;
};

struct DumpContents {
  const DumpedClass& class_at(TypeId type) const { return classes[raw(type)]; }
  ObjectPart part_of(const DumpedObject& object) const;
  heapwalk::Value take_value(ByteReader& data, ValueKind kind) const;

  std::string_view file;
  size_t id_bytes;
  std::deque<DumpedClass> classes;  // By TypeId.
  TypeId mirror_type;               // java.lang.Class.
  std::unordered_map<Address, TypeId> types_by_id;
  // By id. Each has a class that fits its data.
  IndexedVector<Vertex, DumpedObject> objects;
  std::vector<DumpedRoot> roots;

  std::unordered_map<uint32_t, std::string_view> class_names;  // By serial number.
  std::unordered_map<Address, DumpedStackFrame> frames;
  std::unordered_map<uint32_t, std::string_view> traces;  // The ids of each one's frames.
};

// `tag` has been taken from `in`, and is that of an instance or an array.
ObjectPart take_object_part(ByteReader& in, uint8_t tag, size_t id_bytes);
// `in` fails unless it has the number of a type.
ValueKind take_kind(ByteReader& in);

}  // namespace bromo::inspect
