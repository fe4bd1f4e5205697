#include "inspect/hprof/dump_parser.h"

#include <algorithm>

#include "heapwalk/hprof/hprof_format.h"
#include "inspect/hprof/class_linking.h"
#include "inspect/io/terminal.h"

namespace bromo::inspect {
namespace {

namespace hprof = heapwalk::hprof;
using heapwalk::RootKind;

constexpr std::string_view kPrimitiveArrays[] = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};

class DumpParser {
 public:
  DumpParser(std::string_view file, std::string_view name, heapwalk::Caveats& caveats)
      : name_{name}, caveats_{caveats}, dump_{.file = file} {
    for (const std::string_view array : kPrimitiveArrays)
      dump_.classes.push_back({.name = array, .is_defined = true});
    dump_.objects.emplace_back();  // The super root.
  }

  std::optional<DumpContents> run() {
    ByteReader in{dump_.file};
    if (!read_header(in)) return std::nullopt;
    read_records(in);
    link_classes(dump_);
    drop_unusable_objects();
    if (damaged_records_ != 0) {
      caveats_.push_back(
          format("{} is damaged at byte {:L}. {:L} of its records are read only in part.", name_,
                 first_damage_, damaged_records_));
    }
    if (dump_.objects.size() == 1) return std::nullopt;
    return std::move(dump_);
  }

 private:
  size_t offset_of(const ByteReader& in) const { return in.rest().data() - dump_.file.data(); }
  Address take_id(ByteReader& in) const { return in.number(dump_.id_bytes); }

  std::string_view take_string(ByteReader& in) const {
    const auto found = strings_.find(take_id(in));
    return found == strings_.end() ? "?" : found->second;
  }

  bool read_header(ByteReader& in) {
    in.take(sizeof hprof::kMagic - 1);
    const std::string_view version = in.take(2);
    dump_.id_bytes = in.u4();
    in.u8();  // The time.
    using namespace std::string_view_literals;
    if (in.has_failed()) {
      caveats_.push_back(format("{} is cut short in its header.", name_));
    } else if ((version != "1\0"sv && version != "2\0"sv) ||
               (dump_.id_bytes != 4 && dump_.id_bytes != 8)) {
      caveats_.push_back(format("{} has an unknown version of the format.", name_));
    } else if (dump_.file.size() >> DumpedObject::kOffsetBits != 0) {
      caveats_.push_back(format("{} is larger than a terabyte.", name_));
    } else {
      return true;
    }
    return false;
  }

  void read_records(ByteReader& in) {
    bool has_ended = false;
    while (!in.is_at_end()) {
      const uint8_t tag = in.u1();
      in.u4();  // The time.
      const uint32_t length = in.u4();
      const bool is_cut = in.has_failed() || length > in.rest().size();
      ByteReader body{in.take(std::min<size_t>(length, in.rest().size()))};
      if (const auto damage = read_record(tag, body); damage && !is_cut) {
        if (damaged_records_++ == 0) first_damage_ = *damage;
      }
      has_ended = !is_cut && (has_ended || tag == hprof::kHeapDump || tag == hprof::kHeapDumpEnd);
    }
    if (!has_ended) {
      caveats_.push_back(
          format("{} is cut short after {:L} bytes, so objects and roots may be missing.", name_,
                 dump_.file.size()));
    }
  }

  // Gives the offset of what is damaged, if anything is.
  std::optional<size_t> read_record(uint8_t tag, ByteReader& in) {
    const size_t start = offset_of(in);
    switch (tag) {
      case hprof::kString: {
        const Address id = take_id(in);
        strings_[id] = in.rest();
        break;
      }
      case hprof::kLoadClass: read_class_name(in); break;
      case hprof::kStackFrame: read_frame(in); break;
      case hprof::kStackTrace: {
        const uint32_t serial = in.u4();
        in.u4();  // The thread.
        dump_.traces[serial] = in.take(in.u4() * dump_.id_bytes);
        break;
      }
      case hprof::kHeapDump:
      case hprof::kHeapDumpSegment: return read_parts(in);
      default: break;
    }
    return in.has_failed() ? std::optional{start} : std::nullopt;
  }

  TypeId type_with_id(Address id) {
    const auto [entry, is_new] = dump_.types_by_id.try_emplace(id, TypeId(dump_.classes.size()));
    if (is_new) {
      if (raw(entry->second) >> DumpedObject::kTypeBits != 0)
        fail("{} has too many classes", name_);
      dump_.classes.push_back({.name = "?", .id = id});
    }
    return entry->second;
  }

  void read_class_name(ByteReader& in) {
    const uint32_t serial = in.u4();
    const Address id = take_id(in);
    in.u4();  // Where it was loaded.
    dump_.classes[raw(type_with_id(id))].name = dump_.class_names[serial] = take_string(in);
  }

  void read_frame(ByteReader& in) {
    DumpedStackFrame& frame = dump_.frames[take_id(in)];
    frame.method = take_string(in);
    take_id(in);  // The descriptor.
    frame.source_file = take_string(in);
    frame.class_serial = in.u4();
    frame.line = static_cast<int32_t>(in.u4());
  }

  // A part has no length of its own, so nothing after a damaged one can be found.
  std::optional<size_t> read_parts(ByteReader& in) {
    constexpr size_t kObjectsPerNote = 1 << 18;
    while (!in.is_at_end()) {
      const size_t start = offset_of(in);
      if (dump_.objects.size() % kObjectsPerNote == 0)
        show_progress("Reading the dump", start, dump_.file.size());
      switch (const uint8_t tag = in.u1()) {
        case hprof::kClassDump: read_class(in); break;
        case hprof::kInstanceDump:
        case hprof::kObjectArrayDump:
        case hprof::kPrimitiveArrayDump: read_object(in, tag, start); break;
        default: read_root(in, tag);
      }
      if (in.has_failed()) return start;
    }
    return std::nullopt;
  }

  void read_root(ByteReader& in, uint8_t tag) {
    DumpedRoot root{take_id(in), RootKind::kTable};
    switch (tag) {
      case hprof::kRootUnknown: break;
      case hprof::kRootJniGlobal: take_id(in); break;
      case hprof::kRootStickyClass: root.kind = RootKind::kClass; break;
      case hprof::kRootMonitor: root.kind = RootKind::kMonitor; break;
      case hprof::kRootNativeStack:
      case hprof::kRootThreadBlock: root = {root.object, RootKind::kHandle, in.u4()}; break;
      case hprof::kRootJniLocal: root = {root.object, RootKind::kHandle, in.u4(), in.u4()}; break;
      case hprof::kRootJavaFrame: root = {root.object, RootKind::kFrame, in.u4(), in.u4()}; break;
      case hprof::kRootThread: root = {root.object, RootKind::kThread, in.u4(), in.u4()}; break;
      default: in.fail();
    }
    if (!in.has_failed()) dump_.roots.push_back(root);
  }

  void read_class(ByteReader& in) {
    DumpedClass type{.id = take_id(in), .is_defined = true};
    in.u4();  // Where it was loaded.
    type.super_id = take_id(in);
    type.loader = take_id(in);
    const std::pair<std::string_view, Address> of_mirror[] = {{"<classLoader>", type.loader},
                                                              {"<signers>", take_id(in)},
                                                              {"<protectionDomain>", take_id(in)}};
    in.take(2 * dump_.id_bytes +
            sizeof(uint32_t));  // Two reserved ids, and a size that varies in meaning.
    for (uint16_t constants = in.u2(); constants != 0 && !in.has_failed(); --constants) {
      in.u2();
      dump_.take_value(in, take_kind(in));
    }
    for (uint16_t count = in.u2(); count != 0 && !in.has_failed(); --count)
      type.statics.push_back({take_string(in), dump_.take_value(in, take_kind(in))});
    for (uint16_t count = in.u2(); count != 0 && !in.has_failed(); --count)
      type.fields.push_back({take_string(in), {take_kind(in)}});
    if (in.has_failed()) return;

    for (const auto& [name, id] : of_mirror) {
      if (id != 0 && std::ranges::count(type.statics, name, &DumpedField::name) == 0)
        type.statics.push_back({name, {ValueKind::kReference, id}});
    }
    const TypeId index = type_with_id(type.id);
    DumpedClass& mentioned = dump_.classes[raw(index)];
    type.name = mentioned.name;
    type.has_objects = mentioned.has_objects;
    type.instance_data = mentioned.instance_data;
    mentioned = std::move(type);
    add_object({mentioned.id, 0, raw(index), true});
  }

  void read_object(ByteReader& in, uint8_t tag, size_t offset) {
    const ObjectPart part = take_object_part(in, tag, dump_.id_bytes);
    if (in.has_failed()) return;
    const TypeId type = tag == hprof::kPrimitiveArrayDump
                            ? TypeId(raw(*part.element_kind) - raw(ValueKind::kBoolean))
                            : type_with_id(part.class_id);
    DumpedClass& mentioned = dump_.classes[raw(type)];
    const auto data = part.element_kind ? std::nullopt : std::optional<uint32_t>{part.data.size()};
    if (!std::exchange(mentioned.has_objects, true)) mentioned.instance_data = data;
    if (mentioned.instance_data != data) return in.fail();
    add_object({part.id, offset, raw(type), false});
  }

  void add_object(DumpedObject object) {
    if (dump_.objects.size() == UINT32_MAX - 1) fail("{} has too many objects", name_);
    if (object.id != 0) dump_.objects.push_back(object);
  }

  void drop_unusable_objects() {
    auto& objects = dump_.objects;
    const size_t classless = std::erase_if(objects, [&](const DumpedObject& object) {
      return !object.is_mirror && !dump_.classes[object.type].is_defined;
    });
    if (classless != 0)
      caveats_.push_back(format(
          "{:L} objects are left out, because their classes are missing or damaged.", classless));
    std::ranges::sort(objects, {}, &DumpedObject::id);
    objects.erase(std::ranges::unique(objects, {}, &DumpedObject::id).begin(), objects.end());
  }

  std::string_view name_;
  heapwalk::Caveats& caveats_;
  DumpContents dump_;
  std::unordered_map<Address, std::string_view> strings_;
  size_t damaged_records_ = 0;
  size_t first_damage_ = 0;
};

}  // namespace

std::optional<DumpContents> parse_dump(std::string_view file, std::string_view name,
                                       heapwalk::Caveats& caveats) {
  return DumpParser{file, name, caveats}.run();
}

}  // namespace bromo::inspect
