#include "classfile/class_file_writer.h"

#include <algorithm>

#include "classfile/class_file.h"

namespace bromo::classfile {
namespace {

// Writes the highest `count` bytes of the word.
uint8_t* write_word(uint8_t* at, uint32_t word, uint32_t count = sizeof(uint32_t)) {
  for (; count != 0; --count, word <<= 8) *at++ = word >> 24;
  return at;
}

uint8_t* write_u2(uint8_t* at, uint32_t value) { return write_word(at, value << 16, 2); }

size_t pool_bytes(const ConstantPool& pool) {
  size_t bytes = 0;
  for (PoolIndex index{1}; index < pool.size(); ++index) {
    const Tag tag = pool.tag(index);
    if (tag != Tag::kInvalid) bytes += 1 + entry_size(tag);
    if (tag == Tag::kUtf8) bytes += pool.utf8(index).size();
  }
  return bytes;
}

uint8_t* write_entry(uint8_t* at, const ConstantPool& pool, PoolIndex index) {
  const Tag tag = pool.tag(index);
  if (tag == Tag::kInvalid) return at;
  *at++ = static_cast<uint8_t>(tag);
  if (tag == Tag::kUtf8) {
    const std::string_view text = pool.utf8(index);
    at = write_u2(at, text.size());
    return at + text.copy(reinterpret_cast<char*>(at), text.size());
  }
  if (entry_size(tag) <= sizeof(uint32_t)) return write_word(at, pool.word(index), entry_size(tag));
  return write_word(write_word(at, pool.word(index)), pool.word(index + 1));
}

}  // namespace

std::vector<uint8_t> write_class_file(uint16_t minor_version, const ConstantPool& pool,
                                      std::span<const uint8_t> body) {
  std::vector<uint8_t> bytes(ClassFile::kPoolOffset + pool_bytes(pool) + body.size());
  uint8_t* at = write_word(bytes.data(), ClassFile::kMagic);
  at = write_u2(at, minor_version);
  at = write_u2(at, pool.major_version());
  at = write_u2(at, pool.size());
  for (PoolIndex index{1}; index < pool.size(); ++index) at = write_entry(at, pool, index);
  std::ranges::copy(body, at);
  return bytes;
}

}  // namespace bromo::classfile
