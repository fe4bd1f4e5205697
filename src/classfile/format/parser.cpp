// Finds the parts of a class file, and has each checked unless the file is trusted.
#include "classfile/format/parser.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "classfile/format/format_checker.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

constexpr std::string_view kObjectName = "java/lang/Object";

// Sorts by length first, which settles most comparisons without reading any text.
std::optional<NameAndType> find_duplicate(std::vector<NameAndType>& members) {
  const auto order = [](const NameAndType& a, const NameAndType& b) {
    if (a.name.size() != b.name.size()) return a.name.size() <=> b.name.size();
    const int by_name = a.name.compare(b.name);
    return (by_name != 0 ? by_name : a.descriptor.compare(b.descriptor)) <=> 0;
  };
  std::sort(members.begin(), members.end(),
            [&](const NameAndType& a, const NameAndType& b) { return order(a, b) < 0; });
  for (size_t i = 1; i < members.size(); ++i) {
    if (order(members[i - 1], members[i]) == 0) return members[i];
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(const ParseOptions& options, ClassFile& file)
      : options_{options},
        file_{file},
        reader_{file.bytes},
        checker_{file, options.expected_name.empty() ? "<Unknown>" : options.expected_name} {}

  std::optional<Failure> run() {
    if (read_version() && read_pool() && read_class() && read_interfaces() &&
        read_members(file_.fields) && read_members(file_.methods) && read_class_attributes()) {
      return std::nullopt;
    }
    return std::move(checker_.failure());
  }

 private:
  uint32_t offset_of(const uint8_t* at) const {
    return static_cast<uint32_t>(at - file_.bytes.data());
  }
  uint32_t offset() const { return offset_of(reader_.position()); }

  bool read_version();
  std::string version_error() const;
  bool read_pool();
  bool read_class();
  bool check_class_index(PoolIndex index, const char* role);
  bool check_superclass();
  bool read_interfaces();
  template <typename Member>
  bool read_members(std::vector<Member>& members);
  bool complete(FieldInfo& field);
  bool complete(MethodInfo& method);
  bool read_class_attributes();

  const ParseOptions& options_;
  ClassFile& file_;
  ByteReader reader_;
  FormatChecker checker_;
};

bool Parser::read_version() {
  const uint32_t magic = reader_.u4();
  file_.minor_version = reader_.u2();
  file_.major_version = reader_.u2();
  if (!checker_.check_not_truncated(reader_)) return false;
  if (magic != ClassFile::kMagic) return checker_.fail("Incompatible magic value {}", magic);
  std::string message = version_error();
  return message.empty() ||
         checker_.fail_with(FailureKind::kUnsupportedClassVersionError, std::move(message));
}

std::string Parser::version_error() const {
  const uint16_t major = file_.major_version;
  const uint16_t minor = file_.minor_version;
  const auto subject = [&] {
    return bromo::format("{} (class file version {}.{})", checker_.class_name(), major, minor);
  };
  if (major < kJava1) return subject() + " was compiled with an invalid major version";
  if (major > kNewestVersion) {
    return bromo::format(
        "{} has been compiled by a more recent version of the Java Runtime (class file version "
        "{}.{}), this version of the Java Runtime only recognizes class file versions up to {}.0",
        checker_.class_name(), major, minor, kNewestVersion);
  }
  if (major < kJava12 || minor == 0) return {};
  if (minor != kPreviewMinorVersion) {
    return subject() + " was compiled with an invalid non-zero minor version";
  }
  if (major != kNewestVersion) {
    return bromo::format(
        "{} was compiled with preview features that are unsupported. This version of the Java "
        "Runtime only recognizes preview features for class file version {}.{}",
        subject(), kNewestVersion, kPreviewMinorVersion);
  }
  if (options_.enable_preview) return {};
  return bromo::format(
      "Preview features are not enabled for {}. Try running with '--enable-preview'", subject());
}

bool Parser::read_pool() {
  const uint32_t size = reader_.u2();
  if (!checker_.check_not_truncated(reader_)) return false;
  if (size == 0) return checker_.fail("Illegal constant pool size 0");
  file_.pool_words.assign(size, 0);
  file_.pool_tags.assign(size, Tag::kInvalid);
  // Local copies stay in registers.
  ByteReader reader = reader_;
  uint32_t* const words = file_.pool_words.data();
  Tag* const tags = file_.pool_tags.data();
  for (uint32_t index = 1; index < size; ++index) {
    const Tag tag = tags[index] = static_cast<Tag>(reader.u1());
    if (tag == Tag::kUtf8) {
      words[index] = offset_of(reader.position());
      reader.skip(reader.u2());
      continue;
    }
    if (reader.is_truncated()) break;
    switch (entry_size(tag)) {
      case 2: words[index] = uint32_t{reader.u2()} << 16; break;
      case 3:
        words[index] = uint32_t{reader.u1()} << 24;
        words[index] |= uint32_t{reader.u2()} << 8;
        break;
      case 4: words[index] = reader.u4(); break;
      case 8:
        words[index] = reader.u4();
        if (++index == size) return checker_.fail("Invalid constant pool entry {}", index - 1);
        words[index] = reader.u4();
        break;
      default: return checker_.fail("Unknown constant tag {}", raw(tag));
    }
  }
  reader_ = reader;
  file_.body_offset = offset();
  return checker_.check_not_truncated(reader_);
}

bool Parser::read_class() {
  const AccessFlags flags{reader_.u2()};
  file_.this_class = reader_.index();
  file_.super_class = reader_.index();
  if (!checker_.check_not_truncated(reader_)) return false;
  if (!check_not_module(checker_, flags)) return false;
  file_.flags.bits = flags.bits & AccessFlags::kOfClass;
  if (flags.is_interface() && !checker_.is_at_least(kJava6)) {
    file_.flags.bits |= AccessFlags::kAbstract;
  }
  if (options_.trusted) return true;

  if (!check_constant_pool(checker_) || !check_class_index(file_.this_class, "this class")) {
    return false;
  }
  if (options_.expected_name.empty()) checker_.set_class_name(file_.name());
  return check_class_flags(checker_, file_.flags) && check_superclass();
}

bool Parser::check_class_index(PoolIndex index, const char* role) {
  if (file_.pool().tag(index) != Tag::kClass)
    return checker_.fail("Invalid {} index {}", role, index);
  return !file_.pool().class_name(index).starts_with('[') || checker_.fail("Bad {} name", role);
}

bool Parser::check_superclass() {
  if (file_.super_class == 0 && file_.name() == kObjectName) return true;
  if (!check_class_index(file_.super_class, "superclass")) return false;
  return !file_.flags.is_interface() || file_.pool().class_name(file_.super_class) == kObjectName ||
         checker_.fail("Interfaces must have java.lang.Object as superclass");
}

bool Parser::read_interfaces() {
  file_.interfaces_offset = offset();
  reader_.skip(reader_.u2() * sizeof(PoolIndex));
  if (!checker_.check_not_truncated(reader_)) return false;
  if (options_.trusted) return true;

  std::vector<NameAndType> names;
  for (const PoolIndex index : file_.interfaces()) {
    if (!check_class_index(index, "interface")) return false;
    names.push_back({file_.pool().class_name(index), {}});
  }
  const auto duplicate = find_duplicate(names);
  return !duplicate || checker_.fail("Duplicate interface name \"{}\"", duplicate->name);
}

template <typename Member>
bool Parser::read_members(std::vector<Member>& members) {
  const ConstantPool pool = file_.pool();
  members.resize(reader_.u2());
  for (Member& member : members) {
    member.flags.bits = reader_.u2();
    member.name = reader_.index();
    member.descriptor = reader_.index();
    member.attributes_offset = offset();
    if (!checker_.skip_attributes(reader_) ||
        !checker_.check_tag(member.name, Tag::kUtf8,
                            "Invalid constant pool index {} for a member's name") ||
        !checker_.check_tag(member.descriptor, Tag::kUtf8,
                            "Invalid constant pool index {} for a member's descriptor")) {
      return false;
    }
    const Attributes attributes = Attributes::at(&file_.bytes[member.attributes_offset]);
    member.has_annotations = attributes.find(pool, "RuntimeVisibleAnnotations").has_value();
    if (!complete(member)) return false;
  }
  if (options_.trusted || options_.allows_duplicate_members) return true;

  std::vector<NameAndType> names;
  names.reserve(members.size());
  for (const Member& member : members) {
    names.push_back({pool.utf8(member.name), pool.utf8(member.descriptor)});
  }
  const auto duplicate = find_duplicate(names);
  return !duplicate || checker_.fail("Duplicate {} name \"{}\" with signature \"{}\"",
                                     std::is_same_v<Member, FieldInfo> ? "field" : "method",
                                     duplicate->name, duplicate->descriptor);
}

bool Parser::complete(FieldInfo& field) {
  const ConstantPool pool = file_.pool();
  field.flags.bits &= AccessFlags::kOfField;
  if (!options_.trusted &&
      !(checker_.check_field_name_and_type({pool.utf8(field.name), pool.utf8(field.descriptor)}) &&
        check_field_flags(checker_, field.flags) && check_field_attributes(checker_, field))) {
    return false;
  }
  if (field.flags.is_static()) {
    field.constant_value =
        Attributes::at(&file_.bytes[field.attributes_offset]).constant_value(pool);
  }
  return true;
}

bool Parser::complete(MethodInfo& method) {
  const ConstantPool pool = file_.pool();
  const std::string_view name = pool.utf8(method.name);
  const std::string_view descriptor = pool.utf8(method.descriptor);
  method.flags.bits &= AccessFlags::kOfMethod;
  if (name == "<clinit>" && (method.flags.is_static() || !checker_.is_at_least(kJava7))) {
    method.flags.bits = AccessFlags::kStatic;
  }
  if (!options_.trusted && !(checker_.check_method_name_and_type({name, descriptor}) &&
                             check_method_flags(checker_, method.flags, name) &&
                             checker_.check_initializer_type({name, descriptor}))) {
    return false;
  }

  const uint32_t slots = parameter_slots(descriptor) + (method.flags.is_static() ? 0 : 1);
  if (slots > kMaxParameterSlots) return checker_.fail("Too many arguments in method signature");
  method.argument_slots = static_cast<uint16_t>(slots);

  const auto code = Attributes::at(&file_.bytes[method.attributes_offset]).find(pool, "Code");
  if (method.flags.is_native() || method.flags.is_abstract()) {
    if (code) return checker_.fail("Code attribute in native or abstract methods");
  } else {
    if (!code) {
      return checker_.fail_with(
          FailureKind::kMissingCode,
          bromo::format(
              "Absent Code attribute in method that is not native or abstract in class file {}",
              checker_.class_name()));
    }
    method.code_offset = offset_of(code->data());
  }
  return options_.trusted || check_method_attributes(checker_, method);
}

bool Parser::read_class_attributes() {
  file_.attributes_offset = offset();
  if (!checker_.skip_attributes(reader_)) return false;
  if (!reader_.is_exactly_consumed()) {
    return checker_.fail_verbatim("Extra bytes at the end of class file {}", checker_.class_name());
  }
  return options_.trusted || check_class_attributes(checker_);
}

}  // namespace

std::optional<Failure> parse(std::span<const uint8_t> bytes, const ParseOptions& options,
                             ClassFile& file) {
  file = ClassFile{.bytes = bytes};
  return Parser{options, file}.run();
}

}  // namespace bromo::classfile
