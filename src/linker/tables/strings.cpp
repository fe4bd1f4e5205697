// Strings, and the intern table.
//
// A string is Latin-1 whenever it can be, or with -XX:-CompactStrings never. So equal strings have
// equal coders and equal bytes.
#include "linker/tables/strings.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/options/options.h"
#include "classfile/modified_utf8.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/heap.h"
#include "heap/roots/root_table.h"
#include "layout/objects/pinned_fields.h"
#include "linker/tables/symbols.h"
#include "linker/tables/table_statistics.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

enum class Coder : uint8_t { kLatin1, kUtf16 };

struct Encoded {
  std::string_view bytes;
  Coder coder;

  bool operator==(const Encoded&) const = default;
};

// Native code and debuggers can meet a string that no constructor has filled. It reads as empty.
Encoded encoded_form(Ref string) {
  const Ref value = heap::load_reference(string, kStringValueOffset);
  if (value.is_null()) return {};
  const auto bytes = heap::elements<const char>(value);
  return {{bytes.data(), bytes.size()}, string.field<Coder>(kStringCoderOffset)};
}

// The result may point into `storage`.
Encoded encode(std::u16string_view text, std::string& storage) {
  if (options().compact_strings &&
      std::ranges::all_of(text, [](char16_t unit) { return unit <= 0xFF; })) {
    storage.assign(text.begin(), text.end());
    return {storage, Coder::kLatin1};
  }
  storage.assign(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t));
  return {storage, Coder::kUtf16};
}

Encoded encode(std::string_view modified_utf8, std::string& storage) {
  if (options().compact_strings && classfile::is_ascii(modified_utf8))
    return {modified_utf8, Coder::kLatin1};
  return encode(classfile::to_utf16(modified_utf8), storage);
}

Throws<Handle> allocate_string(Thread& thread, Encoded text) {
  if (text.bytes.size() > heap::kMaxArrayLength) {
    return thread.raise(Error::kOutOfMemory, "Requested array size exceeds VM limit");
  }
  HandleScope scope{thread};
  const auto value = heap::allocate_array(thread, primitive_array_class(ValueKind::kByte),
                                          static_cast<int32_t>(text.bytes.size()));
  if (!value) return value;
  text.bytes.copy(heap::elements<char>(*value).data(), text.bytes.size());
  const auto string = heap::allocate_instance(thread, *well_known.string);
  if (!string) return string;
  heap::store<Coder>(*string, kStringCoderOffset, text.coder);
  heap::store_reference(*string, kStringValueOffset, *value);
  return scope.escape(*string);
}

// The strings that the snapshot has interned, which never die.
constinit std::span<const InternedString> permanent_index;
constinit heap::GlobalRoot permanent_strings;

Ref find_permanent(Encoded text, uint32_t hash) {
  if (permanent_index.empty()) return {};
  for (size_t position = hash;; ++position) {
    const InternedString entry = permanent_index[position & (permanent_index.size() - 1)];
    if (entry.element == 0) return {};
    if (entry.hash != hash) continue;
    const Ref string = heap::load_element(permanent_strings.get(), entry.element);
    if (encoded_form(string) == text) return string;
  }
}

// Open addressing over weak roots. Entries whose strings have died are dropped when the table fills
// up.
class InternTable {
 public:
  Ref find(Encoded text) {
    const uint32_t hash = hash_text(text.bytes);
    const MutexLock lock{mutex_};
    return find_locked(text, hash);
  }

  // Returns null if the table is full.
  Ref find_or_add(Ref string) {
    const Encoded text = encoded_form(string);
    const uint32_t hash = hash_text(text.bytes);
    const MutexLock lock{mutex_};
    if (const Ref found = find_locked(text, hash); !found.is_null()) return found;
    if (count_ * 2 >= entries_.size()) rebuild();
    Ref* root = roots_.try_add(string);
    if (root == nullptr) return {};
    place({root, hash});
    return string;
  }

  TableStatistics statistics() {
    const MutexLock lock{mutex_};
    TableStatistics result{entries_.size() + permanent_index.size(),
                           entries_.size_bytes() + permanent_index.size_bytes()};
    const auto count = [&](Ref string) {
      if (string.is_null()) return;
      ++result.entries;
      result.text_bytes += encoded_form(string).bytes.size();
    };
    for (const InternedString entry : permanent_index) {
      if (entry.element != 0) count(heap::load_element(permanent_strings.get(), entry.element));
    }
    for (const Entry entry : entries_) {
      if (entry.root != nullptr) count(heap::RootTable::load_weak(entry.root));
    }
    return result;
  }

  void drop_dead() {
    const MutexLock lock{mutex_};
    rebuild();
  }

 private:
  struct Entry {
    Ref* root;
    uint32_t hash;
  };

  static constexpr size_t kLeastCapacity = 2048;

  Entry& at(size_t position) { return entries_[position & (entries_.size() - 1)]; }

  Ref find_locked(Encoded text, uint32_t hash) {
    if (const Ref found = find_permanent(text, hash); !found.is_null()) return found;
    if (entries_.empty()) return {};
    for (size_t position = hash; at(position).root != nullptr; ++position) {
      if (at(position).hash != hash) continue;
      const Ref string = heap::RootTable::load_weak(at(position).root);
      if (!string.is_null() && encoded_form(string) == text) return string;
    }
    return {};
  }

  void place(Entry entry) {
    size_t position = entry.hash;
    while (at(position).root != nullptr) ++position;
    at(position) = entry;
    ++count_;
  }

  void rebuild() {
    const auto is_live = [](Entry entry) {
      return entry.root != nullptr && !entry.root->is_null();
    };
    const std::span<Entry> old = entries_;
    const auto live = static_cast<size_t>(std::ranges::count_if(old, is_live));
    const size_t capacity = std::max(kLeastCapacity, std::bit_ceil(live * 3));
    entries_ = {new Entry[capacity]{}, capacity};
    count_ = 0;
    for (const Entry entry : old) {
      if (is_live(entry)) {
        place(entry);
      } else if (entry.root != nullptr) {
        roots_.remove(entry.root);
      }
    }
    delete[] old.data();
  }

  Mutex mutex_;
  heap::RootTable roots_{"interned strings", heap::RootStrength::kWeak};
  std::span<Entry> entries_;
  size_t count_ = 0;
};

constinit InternTable interned;

}  // namespace

TableStatistics string_table_statistics() { return interned.statistics(); }

Throws<Handle> new_string(Thread& thread, std::string_view modified_utf8) {
  std::string storage;
  return allocate_string(thread, encode(modified_utf8, storage));
}

Throws<Handle> new_string(Thread& thread, std::u16string_view text) {
  std::string storage;
  return allocate_string(thread, encode(text, storage));
}

Throws<Handle> intern_string(Thread& thread, std::string_view modified_utf8) {
  std::string storage;
  const Encoded text = encode(modified_utf8, storage);
  if (const Ref found = interned.find(text); !found.is_null()) return thread.handle(found);
  HandleScope scope{thread};
  auto string = allocate_string(thread, text);
  if (string) string = intern_string(thread, *string);
  return string ? scope.escape(*string) : string;
}

Throws<Handle> intern_string(Thread& thread, Handle string) {
  if (const Ref found = interned.find_or_add(string.peek()); !found.is_null())
    return thread.handle(found);
  heap::collect(thread, heap::Cause::kLastResort);
  interned.drop_dead();
  if (const Ref found = interned.find_or_add(string.peek()); !found.is_null())
    return thread.handle(found);
  return thread.raise(Error::kOutOfMemory, "Too many interned strings");
}

bool is_interned_string(Ref object) {
  return &class_of(object) == well_known.string && interned.find(encoded_form(object)) == object;
}

std::vector<InternedString> index_interned_strings(std::span<const Ref> strings, uint32_t first) {
  std::vector<InternedString> index(std::bit_ceil(strings.size() * 3 / 2));
  for (const Ref string : strings) {
    const uint32_t hash = hash_text(encoded_form(string).bytes);
    size_t position = hash;
    while (index[position & (index.size() - 1)].element != 0) ++position;
    index[position & (index.size() - 1)] = {hash, first++};
  }
  return index;
}

void adopt_interned_strings(std::span<const InternedString> index, Ref array) {
  permanent_strings.set(array);
  permanent_index = index;
}

StringChars string_chars(Ref string) {
  const auto [bytes, coder] = encoded_form(string);
  if (coder == Coder::kLatin1) {
    return {.latin1 = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}};
  }
  return {.utf16 = {reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2}};
}

std::string string_to_utf8(Ref string) {
  const StringChars chars = string_chars(string);
  return chars.utf16.empty() ? classfile::to_modified_utf8(chars.latin1)
                             : classfile::to_modified_utf8(chars.utf16);
}

std::u16string string_to_utf16(Ref string) {
  const StringChars chars = string_chars(string);
  if (chars.utf16.empty()) return {chars.latin1.begin(), chars.latin1.end()};
  return std::u16string{chars.utf16};
}

std::string internal_name(std::string_view dotted_name) {
  std::string name{dotted_name};
  std::ranges::replace(name, '.', '/');
  return name;
}

}  // namespace bromo::linker
