// The records come in the order that readers expect: strings, classes, stacks, and then the heap
// with its classes first.
#include "heapwalk/hprof/hprof.h"

#include <tsl/robin_map.h>

#include "base/format.h"
#include "heapwalk/hprof/hprof_format.h"
#include "heapwalk/hprof/hprof_stream.h"
#include "heapwalk/objects/values.h"
#include "heapwalk/objects/vm_object_reader.h"

namespace bromo::heapwalk {
namespace {

using enum hprof::Record;
using enum hprof::Part;
using Id = uint64_t;

constexpr uint32_t kEmptyTrace = 1;  // The threads' follow.

uint8_t type_code(ValueKind kind) {
  return kind == ValueKind::kReference ? hprof::kReferenceType : raw(kind);
}
size_t dumped_size(ValueKind kind) { return hprof::dumped_size(kind, sizeof(Id)); }

// It has a class dump. The format has no classes for primitive types, only their mirrors.
bool is_class_object(Ref object) {
  return class_of(object).kind == ClassKind::kMirror && !class_from_mirror(object).is_primitive();
}

class HprofWriter {
 public:
  HprofWriter(Snapshot& snapshot, const ObjectSet& objects, OutputFile& file, int gzip_level)
      : snapshot_{snapshot},
        heap_{snapshot.heap},
        objects_{objects},
        file_{file},
        out_{file, gzip_level},
        classes_(heap_.classes.id_limit()) {}

  void write() {
    out_.put_bytes(format("{}2{}", hprof::kMagic, '\0'));
    out_.put(uint32_t{sizeof(Id)});
    out_.put(static_cast<uint64_t>(os::wall_clock_nanos() / os::kNanosPerMilli));

    std::vector<Ref> mirrors;
    size_t object_count = 0;
    objects_.for_each([&](Ref object) {
      ++object_count;
      if (is_class_object(object)) mirrors.push_back(object);
    });
    for (const Ref mirror : mirrors) declare_class(mirror);
    write_stacks();
    for (const Ref mirror : mirrors) write_class(mirror);
    // A reader looks up the thread of each frame's root as it comes to it.
    for (const bool of_threads : {true, false}) {
      for (const Root& root : snapshot_.roots) {
        if ((root.kind == RootKind::kThread) == of_threads) write_root(root);
      }
    }
    write_objects(object_count);
    out_.begin_record(kHeapDumpEnd, 0);
    out_.finish();
  }

 private:
  struct Slot {
    uint32_t offset;
    ValueKind kind;
  };

  struct DumpedClass {
    Id id = 0;
    uint32_t serial = 0;
    uint32_t instance_bytes = 0;
    std::vector<Slot> slots;  // In the order of an instance dump: its own fields come first.
  };

  // The string is written when it is first asked for, which must not be inside another record.
  Id string_id(std::string_view text) {
    const auto [entry, is_new] = strings_.try_emplace(std::string{text}, strings_.size() + 1);
    if (is_new) {
      out_.begin_record(kString, sizeof(Id) + text.size());
      out_.put(entry->second);
      out_.put_bytes(text);
    }
    return entry->second;
  }

  Id object_id(Ref reference) {
    if (objects_.covers(reference) && objects_.contains(reference)) return reference.address();
    const Ref object = reference.is_null() ? Ref{} : heap_.resolve(reference);
    return !object.is_null() && objects_.contains(object) ? object.address() : 0;
  }

  DumpedClass& dumped(const Class& type) { return classes_[raw(type.id())]; }

  void put_value(Ref object, size_t offset, ValueKind kind) {
    if (kind == ValueKind::kReference) return out_.put(object_id(object.field<Ref>(offset)));
    switch (size_log2(kind)) {
      case 0: return out_.put(object.field<uint8_t>(offset));
      case 1: return out_.put(object.field<uint16_t>(offset));
      case 2: return out_.put(object.field<uint32_t>(offset));
      default: return out_.put(object.field<uint64_t>(offset));
    }
  }

  // --- Classes

  // A class dump has no place for what the mirror itself refers to, so that poses as static.
  template <typename Visit>
  static void for_each_static(Ref mirror, Visit visit) {
    for (const Field& field : class_from_mirror(mirror).fields) {
      if (field.is_static()) visit(field, std::string{field.name->text()});
    }
    for_each_instance_field(class_of(mirror), [&](const Field& field) {
      if (field.kind != ValueKind::kReference || mirror.field<Ref>(field.offset).is_null()) return;
      const std::string_view name = field.name->text();
      visit(field, field.is_injected ? std::string{name} : format("<{}>", name));
    });
  }

  void declare_class(Ref mirror) {
    const Class& type = class_from_mirror(mirror);
    DumpedClass& entry = dumped(type);
    entry = {mirror.address(), ++class_count_};
    for (const Class* each = &type; each != nullptr; each = each->super) {
      for (const Field& field : each->fields) {
        if (field.is_static()) continue;
        string_id(field.name->text());
        entry.slots.push_back({field.offset, field.kind});
        entry.instance_bytes += dumped_size(field.kind);
      }
    }
    for_each_static(mirror, [&](const Field&, const std::string& name) { string_id(name); });

    const Id name = string_id(type.name->text());
    out_.begin_record(kLoadClass, 2 * sizeof(uint32_t) + 2 * sizeof(Id));
    out_.put(entry.serial);
    out_.put(entry.id);
    out_.put(kEmptyTrace);
    out_.put(name);
  }

  void write_class(Ref mirror) {
    const Class& type = class_from_mirror(mirror);
    const auto is_instance_field = [](const Field& field) { return !field.is_static(); };
    const size_t field_count = std::ranges::count_if(type.fields, is_instance_field);
    uint16_t static_count = 0;
    size_t bytes = 7 * sizeof(Id) + 2 * sizeof(uint32_t) + 3 * sizeof(uint16_t) +
                   field_count * (sizeof(Id) + 1);
    for_each_static(mirror, [&](const Field& field, const std::string&) {
      ++static_count;
      bytes += sizeof(Id) + 1 + dumped_size(field.kind);
    });

    out_.begin_part(kClassDump, bytes);
    out_.put(Id{mirror.address()});
    out_.put(kEmptyTrace);
    out_.put(type.super == nullptr ? Id{0} : dumped(*type.super).id);
    VmObjectReader reader{heap_};
    for (const char* name : {"classLoader", "signers", "protectionDomain"}) {
      out_.put(object_id(reader.ref_field(mirror, name)));
    }
    out_.put(Id{0});  // These two are reserved.
    out_.put(Id{0});
    out_.put(dumped(type).instance_bytes);
    out_.put(uint16_t{0});  // No constants.
    out_.put(static_count);
    for_each_static(mirror, [&](const Field& field, const std::string& name) {
      out_.put(string_id(name));
      out_.put(type_code(field.kind));
      put_value(mirror, field.offset, field.kind);
    });
    out_.put(static_cast<uint16_t>(field_count));
    for (const Field& field : type.fields) {
      if (field.is_static()) continue;
      out_.put(string_id(field.name->text()));
      out_.put(type_code(field.kind));
    }
  }

  // --- Threads and roots

  Id write_frame(TraceEntry place) {
    const Method& method = *place.method;
    const Id names[] = {string_id(method.name->text()), string_id(method.descriptor->text()),
                        string_id(source_file_of(*method.holder).value_or("Unknown Source"))};
    out_.begin_record(kStackFrame, 4 * sizeof(Id) + 2 * sizeof(uint32_t));
    out_.put(++frame_count_);
    for (const Id name : names) out_.put(name);
    out_.put(dumped(*method.holder).serial);
    out_.put(
        static_cast<uint32_t>(method.is_native() ? hprof::kLineOfNativeMethod : line_of(place)));
    return frame_count_;
  }

  void write_trace(uint32_t serial, uint32_t thread, std::span<const Id> frames) {
    out_.begin_record(kStackTrace, 3 * sizeof(uint32_t) + frames.size_bytes());
    out_.put(serial);
    out_.put(thread);
    out_.put(static_cast<uint32_t>(frames.size()));
    for (const Id frame : frames) out_.put(frame);
  }

  void write_stacks() {
    write_trace(kEmptyTrace, 0, {});
    for (uint32_t serial = 1; serial <= snapshot_.threads.size(); ++serial) {
      const ThreadView& thread = snapshot_.threads[serial - 1];
      if (thread.object.is_null()) continue;
      std::vector<Id> frames;
      for (const StackEntry& entry : thread.stack) frames.push_back(write_frame(entry.place));
      write_trace(kEmptyTrace + serial, serial, frames);
    }
  }

  void write_root(const Root& root) {
    const auto put_root = [&](hprof::Part tag, auto... details) {
      out_.begin_part(tag, (sizeof(Id) + ... + sizeof details));
      out_.put(Id{root.object.address()});
      (out_.put(details), ...);
    };
    if (root.kind == RootKind::kClass) {
      return put_root(is_class_object(root.object) ? kRootStickyClass : kRootUnknown);
    }
    if (root.kind == RootKind::kTable) return put_root(kRootJniGlobal, Id{0});
    if (snapshot_.threads[root.owner].object.is_null()) return put_root(kRootUnknown);
    const uint32_t thread = root.owner + 1;
    switch (root.kind) {
      case RootKind::kThread: return put_root(kRootThread, thread, kEmptyTrace + thread);
      case RootKind::kMonitor: return put_root(kRootMonitor);
      case RootKind::kHandle: return put_root(kRootJniLocal, thread, hprof::kNoFrame);
      default: return put_root(kRootJavaFrame, thread, root.depth);
    }
  }

  // --- Objects

  void write_objects(size_t total) {
    constexpr size_t kObjectsPerNote = 256 * kKiB;
    size_t done = 0;
    size_t classless_count = 0;
    objects_.for_each([&](Ref object) {
      if (++done % kObjectsPerNote == 0) snapshot_.memory.note_progress("Writing", done, total);
      if (!file_.status() || is_class_object(object)) return;
      const Class& type = class_of(object);
      if (dumped(type).id == 0) {
        ++classless_count;
      } else if (type.is_array()) {
        write_array(object, type);
      } else {
        write_instance(object, dumped(type));
      }
    });
    if (classless_count != 0) {
      snapshot_.caveats.push_back(
          format("{} objects are left out, because their classes are missing.", classless_count));
    }
  }

  void write_instance(Ref object, const DumpedClass& type) {
    out_.begin_part(kInstanceDump, 2 * sizeof(Id) + 2 * sizeof(uint32_t) + type.instance_bytes);
    out_.put(Id{object.address()});
    out_.put(kEmptyTrace);
    out_.put(type.id);
    out_.put(type.instance_bytes);
    for (const Slot slot : type.slots) put_value(object, slot.offset, slot.kind);
  }

  void write_array(Ref array, const Class& type) {
    const ValueKind kind = type.element_kind;
    const bool has_references = kind == ValueKind::kReference;
    const size_t header_bytes =
        sizeof(Id) + 2 * sizeof(uint32_t) + (has_references ? sizeof(Id) : 1);
    const size_t length = std::min<size_t>(
        array.array_length(), (HprofStream::kMaxPartBytes - header_bytes - 1) / dumped_size(kind));
    if (length != static_cast<size_t>(array.array_length())) {
      snapshot_.caveats.push_back(format("The format has room for only {} elements of {}.", length,
                                         VmObjectReader{heap_}.describe_object(array.address())));
    }

    out_.begin_part(has_references ? kObjectArrayDump : kPrimitiveArrayDump,
                    header_bytes + length * dumped_size(kind));
    out_.put(Id{array.address()});
    out_.put(kEmptyTrace);
    out_.put(static_cast<uint32_t>(length));
    if (has_references) {
      out_.put(dumped(type).id);
    } else {
      out_.put(type_code(kind));
    }
    const uint32_t shift = size_log2(kind);
    if (shift == 0) return out_.put_bytes({&array.field<char>(kArrayElementsOffset), length});
    for (size_t i = 0; i < length; ++i) put_value(array, kArrayElementsOffset + (i << shift), kind);
  }

  Snapshot& snapshot_;
  HeapReader& heap_;
  const ObjectSet& objects_;
  OutputFile& file_;
  HprofStream out_;
  tsl::robin_map<std::string, Id> strings_;
  std::vector<DumpedClass> classes_;  // By class id.
  uint32_t class_count_ = 0;
  Id frame_count_ = 0;
};

}  // namespace

void write_hprof(Snapshot& snapshot, const ObjectSet& objects, OutputFile& file, int gzip_level) {
  HprofWriter{snapshot, objects, file, gzip_level}.write();
}

}  // namespace bromo::heapwalk
