// The symbol table: chains of counted entries in the metadata space.
#include "linker/tables/symbols.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/mutex.h"
#include "base/snapshot_section.h"
#include "layout/metadata/address_space.h"
#include "layout/metadata/metadata_limit.h"
#include "linker/tables/inventory.h"
#include "linker/tables/table_statistics.h"

namespace bromo::linker {
namespace {

struct Entry {
  Link<Entry> next;
  uint32_t uses;
  Symbol symbol;
};

Entry& entry_of(const Symbol& symbol) {
  return *at_address<Entry>(address_of(&symbol) - offsetof(Entry, symbol));
}

// Small entries are cut from slabs, and a freed entry waits for another of its size. A large entry
// is a block of its own.
class EntryStore {
 public:
  Entry* allocate(size_t length) {
    const size_t bytes = entry_bytes(length);
    if (bytes > kLargestSmallEntry) return at_address<Entry>(allocate_symbol_block(bytes));
    if (Link<Entry>& free = free_[bytes / alignof(Entry)]; free != nullptr) {
      return std::exchange(free, free->next);
    }
    if (bytes > slab_bytes_left_) {
      const Address slab = allocate_symbol_block(kSlabBytes);
      if (slab == 0) return nullptr;
      slab_ = at_address<uint8_t>(slab);
      slab_bytes_left_ = kSlabBytes;
    }
    slab_bytes_left_ -= bytes;
    return reinterpret_cast<Entry*>(std::exchange(slab_, slab_.get() + bytes).get());
  }

  void free(Entry& entry) {
    const size_t bytes = entry_bytes(entry.symbol.length());
    if (bytes > kLargestSmallEntry) return free_symbol_block(address_of(&entry), bytes);
    entry.next = std::exchange(free_[bytes / alignof(Entry)], &entry);
  }

 private:
  static constexpr size_t kLargestSmallEntry = 256;
  static constexpr size_t kSlabBytes = 16 * kKiB;

  static size_t entry_bytes(size_t length) {
    return align_up(sizeof(Entry) + length + 1, alignof(Entry));
  }

  Link<uint8_t> slab_;
  uint32_t slab_bytes_left_ = 0;
  Link<Entry> free_[kLargestSmallEntry / alignof(Entry) + 1];
};

class SymbolTable {
 public:
  // The cache misses of this many searches overlap.
  static constexpr size_t kBatchSize = 32;

  // Interns at most one batch of texts. Returns how many it has interned.
  size_t intern(std::span<const std::string_view> texts, std::span<Link<const Symbol>> symbols) {
    uint32_t hashes[kBatchSize];
    std::ranges::transform(texts, hashes, hash_text);
    const MutexLock lock{mutex_};
    if (count_ >= buckets_.size()) grow();
    if (buckets_.empty()) return 0;
    for (size_t i = 0; i < texts.size(); ++i) __builtin_prefetch(bucket(hashes[i]).get());
    for (size_t i = 0; i < texts.size(); ++i) {
      symbols[i] = find_or_add(texts[i], hashes[i]);
      if (symbols[i] == nullptr) return i;
    }
    return texts.size();
  }

  void retain(Entry& entry) {
    const MutexLock lock{mutex_};
    count_use(entry);
  }

  void release(Entry& entry) {
    if (is_permanent(&entry)) return;
    const MutexLock lock{mutex_};
    if (--entry.uses != 0) return;
    Link<Entry>* link = &bucket(entry.symbol.hash);
    while (*link != &entry) link = &(*link)->next;
    *link = entry.next;
    --count_;
    store_.free(entry);
  }

  void inventory(Inventory& inventory) {
    store_ = {};
    inventory.add_links_in(buckets_);
    inventory.add_array(buckets_, RecordGroup::kTables);
    for (const Entry* entry : buckets_) {
      for (; entry != nullptr; entry = entry->next) {
        inventory.add(entry, RecordGroup::kSymbols, entry->symbol.length() + 1);
      }
    }
  }

  // Several chains may share an end that is in the snapshot, so an entry counts in its own bucket.
  TableStatistics statistics() {
    const MutexLock lock{mutex_};
    TableStatistics result{buckets_.size(), buckets_.span().size_bytes(), count_};
    for (const Link<Entry>& head : buckets_) {
      for (const Entry* entry = head; entry != nullptr; entry = entry->next) {
        if (&bucket(entry->symbol.hash) == &head) result.text_bytes += entry->symbol.length();
      }
    }
    return result;
  }

  void make_permanent() {
    permanent_end_ = address_space.metadata_space + committed_bytes(Space::kMetadata);
  }

 private:
  // Enough for the symbols of the snapshot and of a small program.
  static constexpr uint32_t kFirstBucketCount = 65536;

  bool is_permanent(const void* part) const { return address_of(part) < permanent_end_; }

  Link<Entry>& bucket(uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }

  void count_use(Entry& entry) {
    if (!is_permanent(&entry)) ++entry.uses;
  }

  const Symbol* find_or_add(std::string_view text, uint32_t hash) {
    Link<Entry>& head = bucket(hash);
    for (Entry* entry = head; entry != nullptr; entry = entry->next) {
      if (entry->symbol.hash == hash && entry->symbol.text() == text) {
        count_use(*entry);
        return &entry->symbol;
      }
    }
    Entry* entry = store_.allocate(text.size());
    if (entry == nullptr) return nullptr;
    *entry = {.next = head, .uses = 1, .symbol = {.hash = hash}};
    entry->symbol.set_text(text);
    head = entry;
    ++count_;
    return &entry->symbol;
  }

  // A chain ends in the snapshot's entries. Both chains that it is split into share that end, since
  // writing to those entries would copy their pages. Without room, the chains just get longer.
  void grow() {
    const std::span<Link<Entry>> old = buckets_.span();
    const size_t count = old.empty() ? kFirstBucketCount : old.size() * 2;
    const Address block = allocate_symbol_block(count * sizeof(Link<Entry>));
    if (block == 0) return;
    buckets_ = std::span{at_address<Link<Entry>>(block), count};
    for (size_t index = 0; index < old.size(); ++index) {
      Entry* shared_end = old[index];
      while (shared_end != nullptr && !is_permanent(shared_end)) shared_end = shared_end->next;
      buckets_[index] = buckets_[index + old.size()] = shared_end;
      for (Entry* entry = old[index]; entry != shared_end;) {
        Entry* next = entry->next;
        entry->next = std::exchange(bucket(entry->symbol.hash), entry);
        entry = next;
      }
    }
    if (old.empty() || is_permanent(old.data())) return;
    free_symbol_block(address_of(old.data()), old.size_bytes());
  }

  Mutex mutex_;
  EntryStore store_;
  LinkSpan<Link<Entry>> buckets_;
  uint32_t count_ = 0;
  Address permanent_end_ = 0;
};

BROMO_IN_SNAPSHOT SymbolTable table;

}  // namespace

uint32_t hash_text(std::string_view text) { return static_cast<uint32_t>(digest(text)); }

const Symbol* intern_symbol(std::string_view text) {
  Link<const Symbol> symbol;
  return intern_symbols({&text, 1}, {&symbol, 1}) ? symbol.get() : nullptr;
}

bool intern_symbols(std::span<const std::string_view> texts,
                    std::span<Link<const Symbol>> symbols) {
  for (size_t done = 0; done < texts.size();) {
    const size_t wanted = std::min(SymbolTable::kBatchSize, texts.size() - done);
    const size_t count = table.intern(texts.subspan(done, wanted), symbols.subspan(done));
    done += count;
    if (count < wanted) {
      for (const Symbol* symbol : symbols.first(done)) release_symbol(*symbol);
      return false;
    }
  }
  return true;
}

void retain_symbol(const Symbol& symbol) { table.retain(entry_of(symbol)); }

void release_symbol(const Symbol& symbol) { table.release(entry_of(symbol)); }

void list_symbols(Inventory& inventory) { table.inventory(inventory); }

TableStatistics symbol_table_statistics() { return table.statistics(); }

void make_symbols_permanent() { table.make_permanent(); }

}  // namespace bromo::linker
