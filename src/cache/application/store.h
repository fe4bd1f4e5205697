// The records of this run's program, for the files that know what is in them.
#pragma once

#include "base/digest.h"
#include "cache/application/folder.h"
#include "cache/application/new_records.h"
#include "cache/application/old_records.h"
#include "cache/application/run_identity.h"
#include "threads/thread.h"

namespace bromo::cache {

struct Store {
  Store(RunIdentity identity, const std::string& file, size_t limit)
      : run{std::move(identity)},
        path{file},
        max_bytes{limit},
        old{file},
        learnt{file, limit, prepare_cache_folder} {}

  // Reads the one record with that key, and marks it to be kept.
  std::optional<RecordReader> use(Thread& thread, uint64_t key) {
    const std::span<const AppCacheEntry> found = old.find(key);
    if (found.empty()) return std::nullopt;
    old.add_mark(found[0], OldRecords::kWanted);
    const BlockedScope blocked{thread};
    return old.read(found[0]);
  }

  void add(Thread& thread, RecordKind kind, uint64_t key, const RecordWriter& record) {
    const BlockedScope blocked{thread};
    learnt.add(kind, key, record.bytes());
  }

  const RunIdentity run;
  const std::string path;
  const size_t max_bytes;
  OldRecords old;
  NewRecords learnt;
  bool is_outdated = false;  // The file must be rewritten, however little has been learnt.
};

// Set before any Java code runs; null if there is no cache.
inline Store* store = nullptr;

// The method's class must not have been redefined.
inline uint64_t key_of(RecordKind kind, const Method& method, int32_t osr_bci = 0) {
  return digest_numbers(kind, method.holder->digest, &method - method.holder->methods.data(),
                        osr_bci, kind == RecordKind::kCode ? store->run.code_key : 0);
}

}  // namespace bromo::cache
