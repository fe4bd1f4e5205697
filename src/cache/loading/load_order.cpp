#include "cache/loading/load_order.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>

#include "base/log/log.h"
#include "cache/application/store.h"
#include "cache/loading/jar_search.h"

namespace bromo::cache {
namespace {

// Fewer classes than this are not worth a thread, nor a rewrite of the file.
constexpr size_t kMinSources = 32;
constexpr size_t kMaxSources = 32'768;
// The record is replaced once it lacks one in this many of a run's classes.
constexpr size_t kSourcesPerMiss = 8;

uint64_t record_key() { return digest_numbers(RecordKind::kLoadOrder); }

struct Notes {
  void set_place(ClassSource& source, std::string_view place) {
    const auto end = static_cast<uint32_t>(order.texts.size());
    source.place =
        source.is_in_jar() ? jar_places.try_emplace(digest(place), end).first->second : end;
    if (source.place == end) order.texts.append(place).push_back('\0');
  }

  LoadOrder order;
  tsl::robin_map<uint64_t, uint32_t> jar_places;  // By the path's digest.
  std::vector<uint64_t> unlocated_heads;          // A digest for each unlocated source, in order.
};

constinit Mutex notes_mutex;
size_t kept_count = 0;
size_t moved_count = 0;

Notes& notes() {
  static auto* const instance = new Notes;
  return *instance;
}

bool is_located(const ClassSource& source) { return source.offset != ClassSource::kUnlocated; }

uint64_t identity_of(const LoadOrder& order, const ClassSource& source) {
  return is_located(source)
             ? digest(order.place_of(source), digest_numbers(source.digest, source.offset))
             : source.digest;
}

// An unlocated source is taken to lie where it did, unless reading ahead has failed there.
size_t count_missing(const LoadOrder& wanted, const LoadOrder& old) {
  tsl::robin_set<uint64_t> known(4 * old.sources.size());
  for (const ClassSource& source : old.sources) {
    known.insert(identity_of(old, source));
    known.insert(source.digest);
  }
  const size_t unknown = std::ranges::count_if(wanted.sources, [&](const ClassSource& source) {
    return !known.contains(identity_of(wanted, source));
  });
  return std::max(unknown, load_relaxed(moved_count));
}

// A source that is not found stays in the order, so that the next run does not search again.
void locate_sources(Notes& notes) {
  if (notes.unlocated_heads.size() < kMinSources) return;
  std::vector<WantedEntry> wanted;
  for (ClassSource& source : notes.order.sources) {
    if (!is_located(source)) wanted.push_back({notes.unlocated_heads[wanted.size()], &source});
  }
  search_open_jars(std::move(wanted), [&](ClassSource& source, std::string_view path) {
    notes.set_place(source, path);
  });
}

}  // namespace

void note_class_source(ClassSource source, std::string_view place) {
  if (store == nullptr || source.bytes > ClassSource::kMaxBytes) return;
  const MutexLock lock{notes_mutex};
  if (notes().order.sources.size() == kMaxSources) return;
  notes().set_place(source, place);
  notes().order.sources.push_back(source);
}

void note_unlocated_source(uint64_t packed_digest, std::span<const std::byte> packed) {
  const MutexLock lock{notes_mutex};
  if (notes().order.sources.size() == kMaxSources) return;
  notes().unlocated_heads.push_back(digest(packed.first(kEntryHeadBytes)));
  notes().order.sources.push_back({.digest = packed_digest,
                                   .bytes = static_cast<uint32_t>(packed.size()),
                                   .offset = ClassSource::kUnlocated});
}

void note_moved_source() { fetch_add(moved_count, 1); }

void keep_load_order(Thread& thread) {
  if (store == nullptr) return;
  Notes copy;
  {
    const MutexLock lock{notes_mutex};
    if (notes().order.sources.size() < kept_count + kMinSources) return;
    copy = notes();
    kept_count = copy.order.sources.size();
  }
  const LoadOrder& order = copy.order;
  const size_t missing = count_missing(order, read_old_load_order(thread));
  if (missing < std::max(kMinSources, order.sources.size() / kSourcesPerMiss)) return;
  log(LogTag::kCache, "Keeping the load order, which lacked {} of {} classes", missing,
      order.sources.size());
  {
    const BlockedScope blocked{thread};
    locate_sources(copy);
  }
  RecordWriter record;
  record.put_array(order.sources);
  record.put_array(order.texts);
  store->add(thread, RecordKind::kLoadOrder, record_key(), record);
  store_relaxed(store->is_outdated, true);
}

LoadOrder read_old_load_order(Thread& thread) {
  std::optional<RecordReader> record = store->use(thread, record_key());
  if (!record) return {};
  const std::span<const ClassSource> sources = record->get_array<ClassSource>();
  return {{sources.begin(), sources.end()}, std::string{record->get_text()}};
}

}  // namespace bromo::cache
