// The records that earlier runs have left. Each record is read only when it is wanted, and not
// through a mapping: that keeps them out of the resident set, and a file that shrinks is no fault.
#pragma once

#include <optional>

#include "base/mutex.h"
#include "cache/application/record_bytes.h"
#include "cache/file.h"
#include "layout/app_cache_file.h"

namespace bromo::cache {

// Any thread may use this class, without a lock.
class OldRecords : Immovable {
 public:
  enum Mark : uint8_t {
    kWanted = 1,  // Worth keeping.
    kSpent = 2,   // This run will not use the record again.
    kDamaged = 4,
  };

  explicit OldRecords(const std::string& path) : file_{path} {}
  // There are no entries until this has succeeded. Returns what is wrong with the file, or null.
  const char* read_index(uint64_t run_key);

  std::span<const AppCacheEntry> entries() const { return index_; }
  const InputFile& file() const { return file_; }

  // Returns the entries with that key, newest first.
  std::span<const AppCacheEntry> find(uint64_t key) const;
  // Returns nullopt if the record is damaged.
  std::optional<RecordReader> read(const AppCacheEntry& entry);

  bool has_mark(const AppCacheEntry& entry, Mark mark) const;
  // Returns false if the entry had the mark already.
  bool add_mark(const AppCacheEntry& entry, Mark mark);

 private:
  bool read_bytes(size_t offset, std::span<std::byte> into);

  InputFile file_;
  std::vector<AppCacheEntry> index_;
  std::vector<uint8_t> marks_;

  Mutex block_mutex_;
  std::vector<std::byte> block_;  // The part of the file from `block_offset_` on.
  size_t block_offset_ = 0;
};

}  // namespace bromo::cache
