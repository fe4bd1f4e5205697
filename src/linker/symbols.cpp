// The symbol table: chains of counted entries in the metadata space.
#include "linker/symbols.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/check.h"
#include "base/digest.h"
#include "base/mutex.h"
#include "base/snapshot_section.h"
#include "layout/address_space.h"
#include "layout/metadata_arena.h"
#include "linker/survey.h"

namespace bromo::linker {
namespace {

struct Entry {
  Link<Entry> next;
  uint32_t uses;
  Symbol symbol;
};

// Small entries come in steps of 8 bytes and large ones in powers of two, so a freed one fits many.
constexpr uint32_t kLargestSmallEntry = 256;
constexpr uint32_t kSizeClassCount = kLargestSmallEntry / 8 + 20;

struct SizeClass {
  uint32_t index;
  uint32_t bytes;
};

SizeClass size_class_of(size_t length) {
  const auto bytes = static_cast<uint32_t>(align_up(sizeof(Entry) + length + 1, 8));
  if (bytes <= kLargestSmallEntry) return {bytes / 8, bytes};
  const auto log2 = static_cast<uint32_t>(std::bit_width(bytes - 1));
  return {kLargestSmallEntry / 8 + log2, 1U << log2};
}

class SymbolTable {
 public:
  const Symbol& intern(std::string_view text) {
    const uint32_t hash = hash_text(text);
    const MutexLock lock{mutex_};
    if (count_ >= bucket_count_) grow();
    Link<Entry>& head = bucket(hash);
    for (Entry* entry = head; entry != nullptr; entry = entry->next) {
      if (entry->symbol.hash == hash && entry->symbol.text() == text) {
        if (!is_permanent(entry)) ++entry->uses;
        return entry->symbol;
      }
    }
    Entry* entry = allocate(text.size());
    *entry = {head, 1, {hash, static_cast<uint32_t>(text.size())}};
    char* characters = reinterpret_cast<char*>(entry + 1);
    text.copy(characters, text.size());
    characters[text.size()] = '\0';
    head = entry;
    ++count_;
    return entry->symbol;
  }

  void release(const Symbol& symbol) {
    auto* entry = at_address<Entry>(address_of(&symbol) - offsetof(Entry, symbol));
    const MutexLock lock{mutex_};
    if (is_permanent(entry) || --entry->uses != 0) return;
    Link<Entry>* link = &bucket(symbol.hash);
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    --count_;
    entry->next = std::exchange(free_[size_class_of(symbol.length).index], entry);
  }

  void survey(Survey& survey) {
    arena_ = nullptr;
    std::ranges::fill(free_, nullptr);
    survey.add_link_at(&buckets_);
    survey.add_array(std::span{buckets_.get(), bucket_count_}, Shelf::kTables);
    for (const Entry* entry : std::span{buckets_.get(), bucket_count_}) {
      for (; entry != nullptr; entry = entry->next) {
        survey.add(entry, Shelf::kSymbols, entry->symbol.length + 1);
      }
    }
  }

  void make_permanent() {
    permanent_end_ = address_space.metadata_space + committed_bytes(Space::kMetadata);
  }

 private:
  bool is_permanent(const void* part) const { return address_of(part) < permanent_end_; }

  static constexpr uint32_t kFirstBucketCount = 16384;  // Enough for the classes of a start-up.

  Link<Entry>& bucket(uint32_t hash) { return (&*buckets_)[hash & (bucket_count_ - 1)]; }

  Entry* allocate(size_t length) {
    const auto [index, bytes] = size_class_of(length);
    if (Entry* reused = free_[index]) {
      free_[index] = reused->next;
      return reused;
    }
    if (arena_ == nullptr) arena_ = &MetadataArena::create();
    return static_cast<Entry*>(arena_->allocate(bytes));
  }

  void grow() {
    const std::span old{buckets_.get(), bucket_count_};
    bucket_count_ = old.empty() ? kFirstBucketCount : bucket_count_ * 4;
    buckets_ =
        at_address<Link<Entry>>(allocate_block(Space::kMetadata, bucket_count_ * sizeof *buckets_));
    if (buckets_ == nullptr) exit_for_lack_of_memory("the table of symbols");
    for (Entry* entry : old) {
      while (entry != nullptr) {
        Entry* next = entry->next;
        entry->next = std::exchange(bucket(entry->symbol.hash), entry);
        entry = next;
      }
    }
    if (old.empty() || is_permanent(old.data())) return;
    free_block(Space::kMetadata, address_of(old.data()), old.size_bytes());
  }

  Mutex mutex_;
  Link<MetadataArena> arena_;
  Link<Link<Entry>> buckets_;
  uint32_t bucket_count_ = 0;
  uint32_t count_ = 0;
  Address permanent_end_ = 0;
  Link<Entry> free_[kSizeClassCount];
};

BROMO_IN_SNAPSHOT SymbolTable table;

}  // namespace

uint32_t hash_text(std::string_view text) { return static_cast<uint32_t>(digest(text)); }

const Symbol& intern_symbol(std::string_view text) { return table.intern(text); }

void survey_symbols(Survey& survey) { table.survey(survey); }

void make_symbols_permanent() { table.make_permanent(); }

void release_symbol(const Symbol& symbol) { table.release(symbol); }

}  // namespace bromo::linker
