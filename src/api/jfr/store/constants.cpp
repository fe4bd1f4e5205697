#include "api/jfr/store/constants.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "api/jfr/store/library.h"
#include "base/digest.h"
#include "base/number_hash.h"
#include "base/printable.h"
#include "classfile/modified_utf8.h"
#include "heap/access.h"
#include "layout/flight_chunk.h"
#include "layout/metadata/trace_entry.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

constexpr uint64_t kFirstClassId = 500;  // The library takes lower ones for the VM's types.
// Java threads have their ids as keys. The system's ids are used again, but rarely.
constexpr uint64_t kFirstSystemThreadKey = uint64_t{1} << 48;

constexpr uint64_t kFirstAddedMethodKey = uint64_t{1} << 62;

enum StringForm : char { kNull = 0, kEmpty = 1, kUtf8 = 3 };

struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return digest(text); }
};
using KeysByText = tsl::robin_map<std::string, Key, TextHash, std::equal_to<>,
                                  std::allocator<std::pair<std::string, Key>>, true>;

struct LoaderRecord {
  Key key;
  std::optional<std::string> name;
  const Class* type;
  uint64_t type_id;  // Tells whether `type` is still that class.
};

struct EpochTables {
  tsl::robin_set<uint64_t, NumberHash> classes;
  tsl::robin_set<uint64_t, NumberHash> methods;
  tsl::robin_set<uint64_t, NumberHash> threads;
  std::unordered_set<Key> loaders;
  std::unordered_map<const void*, Key> modules_and_packages;
  std::unordered_map<const TypeSchema*, KeysByText> texts;
  std::unordered_map<const Method*, Key> added_methods;
  KeysByText thread_groups;
  KeysByText stack_traces;
  tsl::robin_map<uint64_t, std::string, NumberHash> frames;
  bool has_frame_types = false;
};

struct Tables {
  EpochTables epoch;
  tsl::robin_map<const Class*, uint64_t, NumberHash> class_ids;
  std::unordered_map<const Loader*, LoaderRecord> loaders;
  std::unordered_map<const Class*, std::vector<const Method*>> kept_methods;
  std::unordered_map<const Class*, uint32_t> redefinition_counts;
  uint64_t next_class_id = kFirstClassId;
  uint64_t next_key = 1;
};

constinit Tables* tables = nullptr;

void put_text(std::string& out, std::string_view text) {
  if (text.empty()) return out.push_back(kEmpty);
  const std::string standard = classfile::is_ascii(text) ? "" : to_standard_utf8(text);
  if (!standard.empty()) text = standard;
  out += kUtf8;
  put_varint(out, text.size());
  out += text;
}

void append(const StoreLock& lock, const TypeSchema& type, Key key, Fields fields) {
  std::string bytes;
  put_varint(bytes, raw(key));
  put_fields(lock, bytes, type, fields);
  append_constant(lock, type.id, bytes);
}

// The key is taken before `describe` runs, since constants may name each other in a circle.
template <typename Map, typename Identity>
Key find_or_describe(const StoreLock& lock, Map& keys, const Identity& identity,
                     FunctionRef<void(Key)> describe) {
  if (const auto found = keys.find(identity); found != keys.end()) return found->second;
  const Key key = new_key(lock);
  keys.emplace(identity, key);
  describe(key);
  return key;
}

Key key_of_text(const StoreLock& lock, const TypeSchema& type, std::string_view text) {
  return find_or_describe(lock, tables->epoch.texts[&type], text, [&](Key key) {
    append(lock, type, key, {{type.fields.at(0).name, text}});
  });
}

Key intern(const StoreLock& lock, const Class& type) {
  const Key key{class_id(lock, type)};
  if (!tables->epoch.classes.insert(raw(key)).second) return key;
  std::string name{type.name->text()};
  if (const size_t plus = name.rfind('+'); type.is_hidden && plus != std::string::npos)
    name[plus] = '/';
  const Package* package = type.package;
  if (linker::element_class(const_cast<Class&>(type)).is_primitive() ||
      (package != nullptr && package->name->length() == 0))
    package = nullptr;
  return add_constant(lock, Type::kClass, key,
                      {{"classLoader", type.loader},
                       {"name", name},
                       {"package", package},
                       {"modifiers", linker::class_modifiers(type)},
                       {"hidden", type.is_hidden}});
}

// The VM and agents add methods that have no position in the class file.
Key key_for(const StoreLock& lock, const Method& method) {
  const size_t position =
      (address_of(&method) - address_of(method.holder->methods.data())) / sizeof method;
  if (position < method.holder->methods.size())
    return Key{method_id(class_id(lock, *method.holder), position)};
  return Key{kFirstAddedMethodKey +
             raw(find_or_describe(lock, tables->epoch.added_methods, &method, [](Key) {}))};
}

Key intern(const StoreLock& lock, const Method& version) {
  const Method& method = const_cast<Method&>(version).original();
  const Key key = key_for(lock, method);
  if (!tables->epoch.methods.insert(raw(key)).second) return key;
  return add_constant(lock, Type::kMethod, key,
                      {{"type", method.holder},
                       {"name", method.name},
                       {"descriptor", method.descriptor},
                       {"modifiers", method.access},
                       {"hidden", method.is_hidden}});
}

Key intern(const StoreLock& lock, const Loader& loader) {
  LoaderRecord& record = tables->loaders[&loader];
  if (record.key == Key{}) record.key = new_key(lock);
  if (!tables->epoch.loaders.insert(record.key).second) return record.key;
  const auto type = tables->class_ids.find(record.type);
  const bool has_type = type != tables->class_ids.end() && type->second == record.type_id;
  const Value name = loader.is_boot() ? Value{"bootstrap"} : record.name ? *record.name : Value{};
  return add_constant(lock, Type::kClassLoader, record.key,
                      {{"type", has_type ? record.type : nullptr}, {"name", name}});
}

Key intern(const StoreLock& lock, const Module& module) {
  return find_or_describe(lock, tables->epoch.modules_and_packages, &module, [&](Key key) {
    add_constant(lock, Type::kModule, key,
                 {{"name", module.name},
                  {"version", module.version},
                  {"location", module.location},
                  {"classLoader", module.loader}});
  });
}

Key intern(const StoreLock& lock, const Package& package) {
  return find_or_describe(lock, tables->epoch.modules_and_packages, &package, [&](Key key) {
    const Module& module = *package.module;
    add_constant(
        lock, Type::kPackage, key,
        {{"name", package.name},
         {"module", &module},
         {"exported", package.is_exported_to_all || package.is_exported_to_unnamed ||
                          package.exported_to != nullptr || module.is_open || !module.is_named()}});
  });
}

Key key_of_group(const StoreLock& lock, std::span<const std::string> names) {
  if (names.empty()) return {};
  const Key parent = key_of_group(lock, names.subspan(1));
  return find_or_describe(
      lock, tables->epoch.thread_groups, format("{} {}", raw(parent), names[0]), [&](Key key) {
        add_constant(lock, Type::kThreadGroup, key, {{"parent", parent}, {"name", names[0]}});
      });
}

Key intern(const StoreLock& lock, const ThreadIdentity& thread) {
  const bool is_java = thread.java_id != 0;
  const bool is_virtual = thread.os_id == 0;
  const Key key{is_java ? thread.java_id : kFirstSystemThreadKey + thread.os_id};
  if (!tables->epoch.threads.insert(raw(key)).second) return key;
  return add_constant(lock, Type::kThread, key,
                      {{"osName", is_virtual ? Value{} : thread.name},
                       {"osThreadId", std::max(thread.os_id, 0)},
                       {"javaName", is_java ? thread.name : Value{}},
                       {"javaThreadId", thread.java_id},
                       {"group", key_of_group(lock, thread.groups)},
                       {"virtual", is_virtual}});
}

Key intern(const StoreLock& /*lock*/, KnownThread thread) {
  const auto key = static_cast<uint64_t>(thread.java_id);
  return Key{tables->epoch.threads.contains(key) ? key : 0};
}

Key intern(const StoreLock& lock, JavaThread thread) {
  if (thread.object.is_null()) return {};
  const Key known = intern(lock, KnownThread{runtime::thread_id_of(thread.object)});
  return known != Key{} ? known : intern(lock, identity_of(thread.object));
}

void add_frame_types(const StoreLock& lock) {
  if (std::exchange(tables->epoch.has_frame_types, true)) return;
  uint64_t tier = 0;
  for (const char* name : {"Interpreted", "JIT compiled", "Inlined", "Native"})
    add_constant(lock, Type::kFrameType, Key{tier++}, {{"description", name}});
}

// Traces have most of their frames in common, and finding a line is slow.
const std::string& encoded(const StoreLock& lock, sampler::StackFrame frame) {
  std::string& bytes = tables->epoch.frames[std::bit_cast<uint64_t>(frame)];
  if (!bytes.empty()) return bytes;
  const auto [method, bci, tier] = frame;
  put_fields(lock, bytes, *schema_of(Type::kStackFrame),
             {{"method", method},
              {"lineNumber", std::max(line_of({method, Bci{bci}}), -1)},
              {"bytecodeIndex", bci},
              {"type", Key{raw(tier)}}});
  return bytes;
}

// A trace that is truncated is told from one that is not by lacking its last byte, which is zero.
Key intern(const StoreLock& lock, StackTrace trace) {
  if (trace.frames.empty()) return {};
  const std::string_view identity{reinterpret_cast<const char*>(trace.frames.data()),
                                  trace.frames.size_bytes() - (trace.is_truncated ? 1 : 0)};
  return find_or_describe(lock, tables->epoch.stack_traces, identity, [&](Key key) {
    add_frame_types(lock);
    std::string frames;
    for (const sampler::StackFrame frame : trace.frames) frames += encoded(lock, frame);
    add_constant(
        lock, Type::kStackTrace, key,
        {{"truncated", trace.is_truncated}, {"frames", Elements{trace.frames.size(), frames}}});
  });
}

template <typename T>
T value_as(const Value& value) {
  BROMO_ASSERT(std::holds_alternative<T>(value) || std::holds_alternative<std::monostate>(value));
  const T* held = std::get_if<T>(&value);
  return held != nullptr ? *held : T{};
}

void put_field(const StoreLock& lock, std::string& out, const FieldSchema& field,
               const Value& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  switch (field.encoding) {
    case Encoding::kByte: return out.push_back(static_cast<char>(value_as<int64_t>(value)));
    case Encoding::kShort: return put_varint(out, static_cast<uint16_t>(value_as<int64_t>(value)));
    case Encoding::kInt: return put_varint(out, static_cast<uint32_t>(value_as<int64_t>(value)));
    case Encoding::kLong: return put_varint(out, value_as<int64_t>(value));
    case Encoding::kFloat:
      return put_big_endian(
          out, std::bit_cast<uint32_t>(static_cast<float>(value_as<double>(value))), sizeof(float));
    case Encoding::kDouble:
      return put_big_endian(out, std::bit_cast<uint64_t>(value_as<double>(value)), sizeof(double));
    case Encoding::kString: return text != nullptr ? put_text(out, *text) : out.push_back(kNull);
    case Encoding::kKey:
      return put_varint(
          out, raw(text != nullptr ? key_of_text(lock, *field.pool, *text) : key_of(lock, value)));
    case Encoding::kArray:
      put_varint(out, value_as<Elements>(value).count);
      out += value_as<Elements>(value).bytes;
  }
}

// The library asks for each string again once its own number for the epoch has changed.
void tell_string_pool() {
  constexpr uint64_t kGenerations = INT16_MAX;
  const Class* pool =
      linker::find_loaded_class(linker::boot_loader(), "jdk/jfr/internal/StringPool");
  if (pool == nullptr) return;
  store_release(pool->mirror.field<uint16_t>(field_named(*pool, "generation").offset),
                1 + current_epoch() % kGenerations);
}

}  // namespace

void create_constant_tables() { tables = new Tables; }

void put_fields(const StoreLock& lock, std::string& out, const TypeSchema& type, Fields fields,
                Fields more) {
  BROMO_ASSERT(std::ranges::all_of(fields, [&](const NamedValue& given) {
    return std::ranges::count(type.fields, given.name, &FieldSchema::name) == 1;
  }));
  for (const FieldSchema& field : type.fields) {
    const Value* given = value_named(fields, field.name);
    if (given == nullptr) given = value_named(more, field.name);
    put_field(lock, out, field, given != nullptr ? *given : Value{});
  }
}

Key key_of(const StoreLock& lock, const Value& value) {
  return std::visit(
      [&]<typename T>(const T& held) -> Key {
        if constexpr (std::is_pointer_v<T>) {
          return held == nullptr ? Key{} : intern(lock, *held);
        } else if constexpr (std::same_as<T, JavaThread> || std::same_as<T, KnownThread> ||
                             std::same_as<T, StackTrace>) {
          return intern(lock, held);
        } else {
          return value_as<Key>(value);
        }
      },
      static_cast<const Value::variant&>(value));
}

Key new_key(const StoreLock& /*lock*/) { return Key{tables->next_key++}; }

Key add_constant(const StoreLock& lock, Type type, Key key, Fields fields) {
  append(lock, *schema_of(type), key, fields);
  return key;
}

void add_string(const StoreLock& lock, uint64_t key, std::string_view text) {
  std::string bytes;
  put_varint(bytes, key);
  put_text(bytes, text);
  append_constant(lock, schema_of(Type::kString)->id, bytes);
}

uint64_t class_id(const StoreLock& lock, const Class& type) {
  uint64_t& id = tables->class_ids[&type];
  if (id == 0) id = reserve_class_id(lock);
  return id;
}

uint64_t reserve_class_id(const StoreLock& /*lock*/) { return tables->next_class_id++; }

void assign_class_id(const StoreLock& /*lock*/, const Class& type, uint64_t id) {
  tables->class_ids[&type] = id;
}

uint32_t count_redefinition(const StoreLock& /*lock*/, const Class& type) {
  return ++tables->redefinition_counts[&type];
}

void note_loader(const StoreLock& lock, const Loader& loader) {
  LoaderRecord& record = tables->loaders[&loader];
  const Ref object = record.type == nullptr ? linker::loader_object(loader) : Ref{};
  // A loader's key is higher than that of its own class's loader.
  if (!object.is_null()) note_loader(lock, *class_of(object).loader);
  if (record.key == Key{}) record.key = new_key(lock);
  if (object.is_null()) return;
  record.type = &class_of(object);
  record.type_id = class_id(lock, *record.type);
  const Class& base = *record.type->display[1];
  const Ref name = heap::load_reference(object, field_named(base, "name").offset);
  if (!name.is_null()) record.name = text_of(name);
}

// Another method may come to lie where one of this class's did.
uint64_t forget_class(const StoreLock& /*lock*/, const Class& type) {
  if (!tables->epoch.stack_traces.empty()) KeysByText{}.swap(tables->epoch.stack_traces);
  if (!tables->epoch.added_methods.empty()) std::exchange(tables->epoch.added_methods, {});
  if (!tables->epoch.frames.empty()) std::exchange(tables->epoch.frames, {});
  tables->kept_methods.erase(&type);
  tables->redefinition_counts.erase(&type);
  const auto entry = tables->class_ids.find(&type);
  if (entry == tables->class_ids.end()) return 0;
  const uint64_t id = entry->second;
  tables->class_ids.erase(entry);
  return id;
}

void forget_loader(const StoreLock& /*lock*/, const Loader& loader) {
  tables->loaders.erase(&loader);
  if (!tables->epoch.modules_and_packages.empty())
    std::exchange(tables->epoch.modules_and_packages, {});
}

void keep_methods(const StoreLock& lock, const Class& type, std::vector<const Method*> methods) {
  for (const Method* method : methods) intern(lock, *method);
  tables->kept_methods[&type] = std::move(methods);
}

void change_epoch(const StoreLock& lock) {
  tell_string_pool();
  begin_epoch(lock);
  tables->epoch = {};
  for (const auto& [type, methods] : tables->kept_methods) {
    for (const Method* method : methods) intern(lock, *method);
  }
}

}  // namespace bromo::jfr
