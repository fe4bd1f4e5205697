#include "api/jfr/store/schema.h"

#include <algorithm>
#include <map>

#include "base/units.h"
#include "linker/loaders/runtime_image.h"

namespace bromo::jfr {
namespace {

constexpr std::string_view kTypeNames[] = {
#define BROMO_JFR_NAME(name) #name,
    BROMO_JFR_TYPES(BROMO_JFR_NAME)
#undef BROMO_JFR_NAME
};

constexpr std::pair<std::string_view, Encoding> kSimpleTypes[] = {
    {"boolean", Encoding::kByte},
    {"byte", Encoding::kByte},
    {"char", Encoding::kShort},
    {"short", Encoding::kShort},
    {"int", Encoding::kInt},
    {"long", Encoding::kLong},
    {"float", Encoding::kFloat},
    {"double", Encoding::kDouble},
    {"java.lang.String", Encoding::kString}};

// What java.io.DataOutput has written. Past the end, all is zero.
class DataReader {
 public:
  explicit DataReader(std::string_view bytes) : rest_{bytes} {}

  uint64_t number(size_t bytes) {
    uint64_t value = 0;
    for (const char byte : take(bytes)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }
  bool flag() { return number(1) != 0; }
  std::string_view text() { return take(number(2)); }
  void skip_texts(int count) {
    while (count-- > 0) text();
  }
  bool is_cut_short() const { return is_cut_short_; }

 private:
  std::string_view take(size_t bytes) {
    is_cut_short_ |= bytes > rest_.size();
    const std::string_view part = rest_.substr(0, bytes);
    rest_.remove_prefix(part.size());
    return part;
  }

  std::string_view rest_;
  bool is_cut_short_ = false;
};

struct DeclaredField {
  std::string_view name;
  std::string_view type;
  bool is_key = false;
  bool is_array = false;
};

struct DeclaredType {
  std::string_view name;
  uint64_t id;
  std::vector<DeclaredField> fields;
};

DeclaredField read_field(DataReader& data) {
  DeclaredField field{data.text(), data.text()};
  data.skip_texts(2);  // The label and the description.
  field.is_key = data.flag();
  field.is_array = data.flag();
  data.flag();         // Whether it is unsigned.
  data.skip_texts(3);  // Its annotations.
  data.flag();         // Whether it is experimental.
  return field;
}

DeclaredType read_type(DataReader& data) {
  std::vector<DeclaredField> own;
  for (uint64_t left = data.number(4); left > 0 && !data.is_cut_short(); --left)
    own.push_back(read_field(data));
  DeclaredType type{data.text()};
  data.skip_texts(3);  // The label, the description and the category.
  const bool has_thread = data.flag();
  const bool has_stack = data.flag();
  const bool has_duration = data.flag();
  const bool is_periodic = !data.text().empty();
  const bool has_cutoff = data.flag();
  data.flag();     // Whether it can be throttled.
  data.text();     // Its levels.
  data.number(2);  // Whether it is experimental, or internal.
  type.id = data.number(8);
  if (data.flag()) {  // An event starts with the fields that the library adds.
    type.fields.push_back({"startTime", "long"});
    if ((has_duration && !is_periodic) || has_cutoff) type.fields.push_back({"duration", "long"});
    if (has_thread) type.fields.push_back({"eventThread", "java.lang.Thread", true});
    if (has_stack && !is_periodic)
      type.fields.push_back({"stackTrace", "jdk.types.StackTrace", true});
  }
  data.flag();  // Whether it is a relation.
  type.fields.insert(type.fields.end(), own.begin(), own.end());
  return type;
}

struct Schema {
  std::map<std::string, TypeSchema, std::less<>> by_name;
  std::map<uint64_t, Type> by_id;
  const TypeSchema* by_type[kTypeCount] = {};
};

constinit Schema* schema = nullptr;

using Declarations = std::map<std::string_view, DeclaredType>;

void add_fields(const Declarations& declared, const DeclaredType& from, const std::string& prefix,
                TypeSchema& to) {
  for (const DeclaredField& field : from.fields) {
    const std::string name = prefix + std::string{field.name};
    const auto* simple =
        std::ranges::find(kSimpleTypes, field.type, [](const auto& entry) { return entry.first; });
    if (field.is_array) {
      to.fields.push_back({FieldName{name}, Encoding::kArray});
    } else if (field.is_key) {
      to.fields.push_back(
          {FieldName{name}, Encoding::kKey, &schema->by_name[std::string{field.type}]});
    } else if (simple != std::end(kSimpleTypes)) {
      to.fields.push_back({FieldName{name}, simple->second});
    } else if (const auto nested = declared.find(field.type); nested != declared.end()) {
      add_fields(declared, nested->second, name + '.', to);
    }
  }
}

}  // namespace

bool load_schema() {
  std::string bytes;
  const auto allocate = [&](size_t size) {
    bytes.resize(size);
    return std::span{reinterpret_cast<uint8_t*>(bytes.data()), size};
  };
  if (!linker::read_from_image("jdk.jfr", "jdk/jfr/internal/types/metadata.bin", allocate))
    return false;
  DataReader data{bytes};
  Declarations declared;
  for (uint64_t left = data.number(4); left > 0 && !data.is_cut_short(); --left) {
    DeclaredType type = read_type(data);
    declared[type.name] = std::move(type);
  }
  if (data.is_cut_short()) return false;

  schema = new Schema;
  for (const auto& [name, type] : declared) {
    TypeSchema& entry = schema->by_name[std::string{name}];
    entry.id = type.id;
    add_fields(declared, type, "", entry);
    const auto* known = std::ranges::find(kTypeNames, name.substr(name.rfind('.') + 1));
    if (known == std::end(kTypeNames)) continue;
    schema->by_type[known - kTypeNames] = &entry;
    schema->by_id[type.id] = static_cast<Type>(known - kTypeNames);
  }
  return true;
}

const TypeSchema* schema_of(Type type) { return schema->by_type[raw(type)]; }

std::optional<Type> type_with_id(uint64_t id) {
  const auto found = schema->by_id.find(id);
  return found == schema->by_id.end() ? std::nullopt : std::optional{found->second};
}

std::optional<uint64_t> id_of_type_named(std::string_view full_name) {
  const auto found = schema->by_name.find(full_name);
  return found == schema->by_name.end() ? std::nullopt : std::optional{found->second.id};
}

}  // namespace bromo::jfr
