// Makes small class files for tests.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "base/check.h"
#include "classfile/format/parser.h"
#include "classfile/opcodes.h"
#include "classfile/version.h"

namespace bromo::classfile {

using Bytes = std::vector<uint8_t>;

using bromo::operator+;

inline Bytes operator+(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}
inline Bytes u2(size_t value) {
  return {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)};
}
inline Bytes u4(size_t value) { return u2(value >> 16) + u2(value); }
inline Bytes table(const std::vector<Bytes>& rows) {
  Bytes bytes = u2(rows.size());
  for (const Bytes& row : rows) bytes = bytes + row;
  return bytes;
}

struct TryRange {
  std::string start;
  std::string end;
  std::string handler;
};

// `code` is mnemonics and operands: a byte in decimal, `@label` for a branch, `Name` for a class
// and `Name.member:descriptor` for a member. `label:` marks a place.
struct TestMethod {
  std::string code;
  std::string descriptor = "()V";
  std::vector<TryRange> catch_alls = {};
  std::vector<Bytes> code_attributes = {};
  std::string name = "m";
  uint16_t flags = AccessFlags::kStatic;
  uint16_t max_stack = 4;
  uint16_t max_locals = 4;
};

class ClassBuilder {
 public:
  explicit ClassBuilder(uint16_t version = kNewestVersion) : version_{version} {}

  PoolIndex entry(Tag tag, const Bytes& body) {
    pool_ = pool_ + Bytes{raw(tag)} + body;
    return pool_size_++;
  }
  PoolIndex utf8(const std::string& text) {
    return entry(Tag::kUtf8, u2(text.size()) + Bytes(text.begin(), text.end()));
  }
  PoolIndex class_entry(const std::string& name) { return entry(Tag::kClass, u2(utf8(name))); }
  Bytes attribute(const std::string& name, const Bytes& body) {
    return u2(utf8(name)) + u4(body.size()) + body;
  }

  void add_method(const TestMethod& method) {
    assemble(method.code);  // The first pass finds the labels.
    const Bytes code = assemble(method.code);
    std::vector<Bytes> handlers;
    for (const TryRange& range : method.catch_alls) {
      handlers.push_back(u2(bci(range.start)) + u2(bci(range.end)) + u2(bci(range.handler)) +
                         u2(0));
    }
    const Bytes body = u2(method.max_stack) + u2(method.max_locals) + u4(code.size()) + code +
                       table(handlers) + table(method.code_attributes);
    methods.push_back(
        member(method.flags, method.name, method.descriptor, {attribute("Code", body)}));
  }

  Bytes member(uint16_t access, const std::string& name, const std::string& descriptor,
               const std::vector<Bytes>& member_attributes = {}) {
    return u2(access) + u2(utf8(name)) + u2(utf8(descriptor)) + table(member_attributes);
  }

  Bci bci(const std::string& label) const {
    for (const auto& [name, position] : labels_) {
      if (name == label) return position;
    }
    return {};
  }

  Bytes bytes() {
    const Bytes names = u2(class_entry("Subject")) + u2(class_entry(superclass));
    return u4(0xCAFEBABE) + u2(minor_version) + u2(version_) + u2(pool_size_) + pool_ + u2(flags) +
           names + table({}) + table(fields) + table(methods) + table(attributes);
  }

  // Valid while the builder lives.
  const ClassFile& parsed() {
    bytes_ = bytes();
    if (const auto failure = parse(bytes_, {}, file_)) fatal_error(failure->message);
    return file_;
  }
  MethodBody body_of(const TestMethod& method) {
    add_method(method);
    const ClassFile& file = parsed();
    return file.body(file.methods.back());
  }

  uint16_t minor_version = 0;
  uint16_t flags = AccessFlags::kSuper;
  std::string superclass = "java/lang/Object";
  std::vector<Bytes> fields;
  std::vector<Bytes> methods;
  std::vector<Bytes> attributes;

 private:
  Bytes assemble(const std::string& text) {
    Bytes code;
    std::istringstream words{text};
    for (std::string word; words >> word;) {
      if (word.back() == ':') {
        labels_.emplace_back(word.substr(0, word.size() - 1), static_cast<Bci>(code.size()));
      } else if (word[0] == '@') {
        code = code + u2(bci(word.substr(1)) - (code.size() - 1));
      } else {
        code = code + encode(word);
      }
    }
    return code;
  }

  Bytes encode(const std::string& word) {
    if (word[0] >= '0' && word[0] <= '9') return {static_cast<uint8_t>(std::stoi(word))};
    for (uint32_t opcode = 0; opcode < kOpcodeCount; ++opcode) {
      if (word == kOpcodeInfo[opcode].name) return {static_cast<uint8_t>(opcode)};
    }
    const size_t dot = word.find('.');
    if (dot == std::string::npos) return u2(class_entry(word));
    const size_t colon = word.find(':');
    const PoolIndex name_and_type =
        entry(Tag::kNameAndType,
              u2(utf8(word.substr(dot + 1, colon - dot - 1))) + u2(utf8(word.substr(colon + 1))));
    return u2(entry(word[colon + 1] == '(' ? Tag::kMethodRef : Tag::kFieldRef,
                    u2(class_entry(word.substr(0, dot))) + u2(name_and_type)));
  }

  uint16_t version_;
  Bytes pool_;
  PoolIndex pool_size_{1};
  std::vector<std::pair<std::string, Bci>> labels_;
  Bytes bytes_;
  ClassFile file_;
};

}  // namespace bromo::classfile
