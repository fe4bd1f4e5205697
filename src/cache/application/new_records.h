// What this run has learnt. The records wait in a nameless file, so that they take no memory.
#pragma once

#include <string>
#include <vector>

#include "base/mutex.h"
#include "cache/application/record_bytes.h"
#include "layout/app_cache_file.h"

namespace bromo::cache {

// A record of this age is dropped unless the next writer has used it. That is how the records of
// earlier versions of the program go.
inline constexpr uint32_t kMaxAge = 8;

// An attached thread uses this class only while it is blocked.
class NewRecords : Immovable {
 public:
  struct Contents {
    int descriptor;                      // The bytes written so far never change.
    std::vector<AppCacheEntry> entries;  // Oldest first.
  };

  // The records wait in a file beside `path`, provided that `prepare_folder` succeeds when the
  // first are flushed.
  NewRecords(std::string path, size_t max_bytes, bool (*prepare_folder)())
      : path_{std::move(path)}, max_bytes_{max_bytes}, prepare_folder_{prepare_folder} {}

  // False once the disk or the limit is full, or the folder has turned out to be of no use.
  bool has_room() const;
  void add(RecordKind kind, uint64_t key, std::span<const std::byte> contents);
  size_t bytes() const;
  // The result has no entries if the records could not be written.
  Contents contents();

 private:
  void flush();

  const std::string path_;
  const size_t max_bytes_;
  bool (*const prepare_folder_)();
  Mutex mutex_;
  int descriptor_ = -1;
  bool has_failed_ = false;
  size_t bytes_ = 0;
  uint32_t class_count_ = 0;
  std::vector<std::byte> buffer_;  // The last of `bytes_`, not yet written.
  std::vector<AppCacheEntry> entries_;
};

}  // namespace bromo::cache
