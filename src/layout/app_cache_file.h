// The files of the application cache, one for each program: a header, records, and their index.
//
// A file is replaced whole and never changed. Each part of a file has a digest, checked before use.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/units.h"

namespace bromo {

enum class RecordKind : uint8_t {
  kVerifiedClass,
  kGeneratedClass,
  kProfile,
  kCode,
  kLoadOrder,
  kWrittenPages,
  kHotMethods,
  kCount
};

// A record starts with the digest of its other bytes, seeded with its key.
struct AppCacheEntry {
  static constexpr uint32_t kMaxBytes = (1 << 24) - 1;

  uint64_t key;
  uint32_t offset;
  uint32_t bytes : 24;
  uint32_t kind : 3;
  uint32_t age : 5;  // How many rewrites in a row have not used the record.
};

// Only `magic` and `program` keep their place from one build to the next.
struct AppCacheHeader {
  static constexpr uint64_t kMagic = 0x3143'414F'4D4F'5242;  // "BROMOAC1"

  uint64_t compute_digest() const;
  bool is_intact() const { return magic == kMagic && digest == compute_digest(); }

  uint64_t magic;
  char program[200];  // The main class, module or jar; ends with a NUL.
  uint64_t run_key;   // Digest of the VM, the library and the options.
  uint64_t index_digest;
  uint32_t index_offset;  // The index is sorted by key, and then newest first.
  uint32_t entry_count;
  uint32_t counts[raw(RecordKind::kCount)];
  uint64_t digest;
};

struct AppCacheFile {
  std::string path;
  uint64_t bytes;
  int64_t used_nanos;  // Last use, since the epoch.
  bool is_temporary;   // Being written, or left by a writer that was killed.
};

// Returns the cache folder under the XDG base directory, or "" if the user has no home.
std::string default_app_cache_folder();
std::string app_cache_path(const std::string& folder, uint64_t locator);
// Lists the cache's own files in the folder, most recently used first.
std::vector<AppCacheFile> list_app_cache(const std::string& folder);

}  // namespace bromo
