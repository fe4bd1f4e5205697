#include "heapwalk/threads/intact_code.h"

#include <algorithm>
#include <map>

#include "classfile/bytecode_stream.h"
#include "classfile/format/parser.h"
#include "classfile/verify/verifier.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heapwalk {
namespace {

using classfile::ClassFile;
using classfile::ClassToken;

// The analyses care only about the kinds of values, so here all classes are one.
class LenientHierarchy final : public classfile::ClassHierarchy {
 public:
  ClassToken current() override { return ClassToken{1}; }
  bool is_current_hidden() override { return false; }
  ClassToken load(std::string_view /*name*/) override { return current(); }
  ClassToken superclass(ClassToken /*type*/) override { return ClassToken::kNone; }
  std::string_view name(ClassToken /*type*/) override { return "java/lang/Object"; }
  bool is_interface(ClassToken /*type*/) override { return false; }
  bool is_protected_elsewhere(ClassToken /*type*/, std::string_view /*name*/,
                              std::string_view /*descriptor*/) override {
    return false;
  }
};

struct VerifiedFile {
  std::vector<uint8_t> bytes;
  std::optional<ClassFile> file;
};

// Empty if it is damaged, or was found so by a fault.
const std::optional<ClassFile>& verified_file(const ClassVersion& version) {
  [[clang::no_destroy]] static std::map<const ClassVersion*, VerifiedFile> files;
  const auto [entry, is_new] = files.try_emplace(&version);
  auto& [bytes, verified] = entry->second;
  const size_t metadata_bytes = vm_descriptor().committed_bytes[raw(Space::kMetadata)];
  if (!is_new || version.pool_words.size() > UINT16_MAX || version.body.size() > metadata_bytes) {
    return verified;
  }
  bytes = version.write_class_file();
  ClassFile file;
  LenientHierarchy hierarchy;
  if (!parse(bytes, {.enable_preview = true}, file) && file.body_offset == version.body_offset &&
      std::ranges::equal(file.pool_tags,
                         std::span{version.pool_tags.get(), version.pool_words.size()}) &&
      !verify(file, hierarchy)) {
    verified = std::move(file);
  }
  return verified;
}

}  // namespace

bool has_intact_code(const Method& method) {
  if (!address_space.is_copy) return true;
  const std::optional<ClassFile>& file = verified_file(*method.version);
  if (!file) return false;
  const Address offset = address_of(method.code_attribute.get()) -
                         address_of(method.version->body.data()) + file->body_offset;
  const auto info = std::ranges::find(file->methods, offset, &classfile::MethodInfo::code_offset);
  return info != file->methods.end() &&
         file->pool().utf8(info->descriptor) == method.descriptor->text() &&
         info->flags.is_static() == method.is_static() &&
         method.code().max_locals == method.max_locals &&
         info->argument_slots == method.argument_slots;
}

bool has_intact_code(const Frame& frame) {
  if (!address_space.is_copy || frame.kind != FrameKind::kTemplate) return true;
  const TemplateFrame& header = frame.header();
  if (!has_intact_code(*header.method)) return false;
  for (const auto instruction : classfile::BytecodeStream{header.method->code().bytecode}) {
    if (instruction.bci() >= header.bci()) return instruction.bci() == header.bci();
  }
  return false;
}

}  // namespace bromo::heapwalk
