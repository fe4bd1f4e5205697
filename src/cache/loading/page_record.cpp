#include "cache/loading/page_record.h"

#include "base/log/log.h"
#include "cache/application/application_cache.h"
#include "cache/application/store.h"
#include "cache/snapshot/snapshot.h"

namespace bromo::cache {
namespace {

bool is_kept = false;

uint64_t record_key() { return digest_numbers(RecordKind::kWrittenPages, snapshot_id()); }

bool has_old_written_pages() { return !store->old.find(record_key()).empty(); }

}  // namespace

// A page that was copied ahead looks written, so a run that had the record cannot correct it. The
// record is therefore never marked as wanted: it ages, and is made anew once it has gone.
void keep_written_pages(Thread& thread) {
  if (!has_snapshot() || !(has_old_records() || is_worth_saving()) || has_old_written_pages() ||
      atomic_exchange(is_kept, true)) {
    return;
  }
  RecordWriter record;
  record.put_array(written_snapshot_pages());
  store->add(thread, RecordKind::kWrittenPages, record_key(), record);
  store_relaxed(store->is_outdated, true);
}

void copy_old_written_pages(Thread& thread) {
  if (!has_old_written_pages()) return;
  const BlockedScope blocked{thread};
  std::optional<RecordReader> record = store->old.read(store->old.find(record_key())[0]);
  if (!record) return;
  const std::span<const PageRun> runs = record->get_array<PageRun>();
  copy_pages(runs);
  log(LogTag::kCache, "Copied {} runs of the snapshot's pages ahead", runs.size());
}

}  // namespace bromo::cache
