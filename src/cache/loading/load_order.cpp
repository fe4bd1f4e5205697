#include "cache/loading/load_order.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>

#include "base/log/log.h"
#include "cache/application/store.h"

namespace bromo::cache {
namespace {

// Fewer classes than this are not worth a thread, nor a rewrite of the file.
constexpr size_t kMinSources = 32;
constexpr size_t kMaxSources = 32'768;
// The record is replaced once it lacks one in this many of a run's classes.
constexpr size_t kSourcesPerMiss = 8;

uint64_t record_key() { return digest_numbers(RecordKind::kLoadOrder); }

struct Notes {
  Mutex mutex;
  LoadOrder order;
  tsl::robin_map<uint64_t, uint32_t> jar_places;  // By the path's digest.
  size_t kept_count = 0;
};

Notes& notes() {
  static auto* const instance = new Notes;
  return *instance;
}

uint64_t identity_of(const LoadOrder& order, const ClassSource& source) {
  return digest(order.place_of(source),
                digest_numbers(source.file_digest, source.packed_digest, source.packed_offset));
}

size_t count_missing(const LoadOrder& wanted, const LoadOrder& old) {
  tsl::robin_set<uint64_t> known(2 * old.sources.size());
  for (const ClassSource& source : old.sources) known.insert(identity_of(old, source));
  return std::ranges::count_if(wanted.sources, [&](const ClassSource& source) {
    return !known.contains(identity_of(wanted, source));
  });
}

}  // namespace

void note_class_source(ClassSource source, std::string_view place) {
  if (store == nullptr || source.bytes > ClassSource::kMaxBytes) return;
  const MutexLock lock{notes().mutex};
  LoadOrder& order = notes().order;
  if (order.sources.size() == kMaxSources) return;
  const auto end = static_cast<uint32_t>(order.texts.size());
  source.place =
      source.is_in_jar() ? notes().jar_places.try_emplace(digest(place), end).first->second : end;
  if (source.place == end) order.texts.append(place).push_back('\0');
  order.sources.push_back(source);
}

void keep_load_order(Thread& thread) {
  if (store == nullptr) return;
  LoadOrder order;
  {
    const MutexLock lock{notes().mutex};
    if (notes().order.sources.size() < notes().kept_count + kMinSources) return;
    order = notes().order;
    notes().kept_count = order.sources.size();
  }
  const size_t missing = count_missing(order, read_old_load_order(thread));
  if (missing < std::max(kMinSources, order.sources.size() / kSourcesPerMiss)) return;
  log(LogTag::kCache, "Keeping the load order, which lacked {} of {} classes", missing,
      order.sources.size());
  RecordWriter record;
  record.put_array(order.sources);
  record.put_array(order.texts);
  store->add(thread, RecordKind::kLoadOrder, record_key(), record);
  store_relaxed(store->is_outdated, true);
}

bool has_old_load_order() { return store != nullptr && !store->old.find(record_key()).empty(); }

LoadOrder read_old_load_order(Thread& thread) {
  std::optional<RecordReader> record = store->use(thread, record_key());
  if (!record) return {};
  const std::span<const ClassSource> sources = record->get_array<ClassSource>();
  return {{sources.begin(), sources.end()}, std::string{record->get_text()}};
}

}  // namespace bromo::cache
