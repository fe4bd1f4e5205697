#include "cache/application/application_cache.h"

#include <unistd.h>

#include <algorithm>

#include "base/log/log.h"
#include "base/options/options.h"
#include "cache/application/compiled_code.h"
#include "cache/application/folder.h"
#include "cache/application/hot_methods.h"
#include "cache/application/merging.h"
#include "cache/application/profiles.h"
#include "cache/application/store.h"
#include "cache/application/verified_classes.h"
#include "threads/blocking_mutex.h"

namespace bromo::cache {
namespace {

// One program may take at most one part in this many of the folder.
constexpr size_t kShareOfFolder = 4;
constexpr size_t kMaxFileBytes = kGiB;

// Writing copies the whole file, so any file but a small one must also grow by a share of its size.
constexpr size_t kMinNewBytes = kKiB;
constexpr size_t kSmallFileBytes = 256 * kKiB;
constexpr size_t kMinGrowth = 16;

constinit Mutex save_mutex;
size_t bytes_at_last_save = 0;  // Changed under `save_mutex`.

void read_old_records() {
  const InputFile& file = store->old.file();
  const bool is_suspect =
      file.is_open() && !(is_trusted_file(file.status()) && is_trusted_folder(cache_folder()));
  if (const char* problem = is_suspect ? "could have been written by another user"
                                       : store->old.read_index(store->run.key)) {
    return log(LogTag::kCache, "Starting cold: {} {}", store->path, problem);
  }
  futimens(file.descriptor(), nullptr);  // Records the use, for LRU eviction.
  log(LogTag::kCache, "Opened {}, with {} records", store->path, store->old.entries().size());
}

bool has_learnt_enough() {
  const size_t old_bytes = store->old.entries().empty() ? 0 : store->old.file().size();
  const size_t saved_bytes = load_relaxed(bytes_at_last_save);
  const size_t file_bytes = old_bytes + saved_bytes;
  return store->learnt.bytes() - saved_bytes >=
         (file_bytes < kSmallFileBytes ? kMinNewBytes : file_bytes / kMinGrowth);
}

}  // namespace

void open_application_cache() {
  if (!options().use_app_cache || !options().write_snapshot.empty() || cache_folder().empty())
    return;
  const RunIdentity run = RunIdentity::of_this_run();
  store = new Store{run, app_cache_path(cache_folder(), run.locator),
                    std::min(options().app_cache_bytes / kShareOfFolder, kMaxFileBytes)};
  read_old_records();
  read_hot_methods();
  linker::verification_cache = {is_well_formed, verify_or_replay};
  optimizer::archive = {recall_profile, keep_code};
}

bool has_old_records() { return store != nullptr && !store->old.entries().empty(); }

void discard_application_cache() {
  if (has_old_records()) unlink(store->path.c_str());
}

bool is_learning() { return store != nullptr && store->learnt.has_room(); }

bool is_worth_saving() {
  return store != nullptr && (load_relaxed(store->is_outdated) || has_learnt_enough());
}

void save_application_cache(Thread& thread) {
  if (store == nullptr) return;
  const BlockingLock lock{thread, save_mutex};
  if (!atomic_exchange(store->is_outdated, false) && !has_learnt_enough()) return;
  keep_profiles(thread);
  keep_hot_methods(thread);
  const BlockedScope blocked{thread};
  store_relaxed(bytes_at_last_save, store->learnt.bytes());
  const NewRecords::Contents learnt = store->learnt.contents();
  if (learnt.entries.empty()) return;
  if (const size_t written = write_merged(store->path, cache_file_mode(), store->run, store->old,
                                          learnt, store->max_bytes)) {
    trim_cache_folder(written);
  }
}

}  // namespace bromo::cache
