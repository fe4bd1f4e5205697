#include "linker/tables/class_versions.h"

#include <vector>

#include "layout/metadata/metadata_arena.h"
#include "linker/tables/symbols.h"

namespace bromo::linker {
namespace {

using classfile::ClassFile;
using classfile::ConstantPool;
using classfile::PoolIndex;

template <typename Visit>
void for_each_text(const ConstantPool& pool, Visit visit) {
  for (classfile::PoolIndex index{1}; index < pool.size(); ++index) {
    if (pool.tag(index) == classfile::Tag::kUtf8) visit(index);
  }
}

}  // namespace

PoolTexts::~PoolTexts() {
  for (const Symbol* symbol : symbols_) release_symbol(*symbol);
}

bool PoolTexts::intern(const ConstantPool& pool) {
  if (!symbols_.empty()) return true;
  std::vector<std::string_view> texts;
  texts.reserve(pool.size());
  for_each_text(pool, [&](PoolIndex index) { texts.push_back(pool.utf8(index)); });
  std::vector<Link<const Symbol>> symbols(texts.size());
  if (!intern_symbols(texts, symbols)) return false;
  symbols_ = std::move(symbols);
  return true;
}

void PoolTexts::move_to(ClassVersion& version, const ConstantPool& pool) {
  auto next = symbols_.begin();
  for_each_text(pool, [&](PoolIndex index) { version.pool_words[index] = (next++)->bits(); });
  symbols_.clear();
}

size_t version_bytes(const ClassFile& file, std::span<const uint8_t> untransformed) {
  constexpr size_t kBytesPerEntry = 2 * sizeof(uint32_t) + sizeof(classfile::Tag);
  return sizeof(ClassVersion) + file.pool_words.size() * kBytesPerEntry +
         (file.bytes.size() - file.body_offset) + untransformed.size();
}

bool create_version(Class& type, Class& keeper, const ClassFile& file,
                    std::span<const uint8_t> untransformed, PoolTexts* texts) {
  PoolTexts fresh_texts;
  if (texts == nullptr) texts = &fresh_texts;
  MetadataArena& arena = *keeper.arena;
  ClassVersion* version = arena.make<ClassVersion>();
  LinkSpan<uint32_t> resolved;
  LinkSpan<classfile::Tag> tags;
  if (version == nullptr || !arena.make_array(resolved, file.pool_words.size()) ||
      !arena.copy_array(version->pool_words, file.pool_words) ||
      !arena.copy_array(tags, file.pool_tags) ||
      !arena.copy_array(version->body, file.bytes.subspan(file.body_offset)) ||
      !arena.copy_array(version->untransformed, untransformed) || !texts->intern(file.pool())) {
    return false;
  }
  texts->move_to(*version, file.pool());
  version->holder = &type;
  version->keeper = &keeper;
  version->pool_tags = tags.data();
  version->body_offset = file.body_offset;
  version->major_version = file.major_version;
  version->minor_version = file.minor_version;
  version->attribute_list = version->at_offset(file.attributes_offset);
  version->resolved = resolved.data();
  resolved[file.this_class] = Link<Class>{&type}.bits();
  keeper.kept_version = version;
  return true;
}

void release_version(const ClassVersion& version) {
  for_each_text(version.pool(),
                [&](PoolIndex index) { release_symbol(*version.symbol_at(index)); });
}

}  // namespace bromo::linker
