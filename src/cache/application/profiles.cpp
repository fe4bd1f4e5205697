// A record has the profile's counters, its rows of classes by digest, and the site history.
#include "cache/application/profiles.h"

#include <algorithm>

#include "cache/application/store.h"
#include "heap/access.h"
#include "layout/metadata/profile_records.h"
#include "linker/loaders/digest_index.h"
#include "linker/loaders/loaders.h"

namespace bromo::cache {
namespace {

// A method that has run less than this is not worth a record.
constexpr uint32_t kMinEvents = 100;

struct SeenClass {
  uint64_t digest;
  uint32_t record;  // The index of its TypeProfile's first counter.
  uint32_t count;
};

struct SiteDeoptReasons {
  uint16_t bci;
  uint16_t deopt_reasons;
};

std::span<uint32_t> counters_of(Profile& profile) {
  return {reinterpret_cast<uint32_t*>(&profile + 1),
          (profile.size - sizeof profile) / sizeof(uint32_t)};
}

// Old evidence fades, but what has happened once is never taken for impossible.
void add_faded(uint32_t& counter, uint32_t old) {
  if (old != 0) store_relaxed(counter, load_relaxed(counter) + (old - old / 2));
}

// Running code may take the same free row, and then one of the two classes is not counted.
void add_class(TypeProfile& types, const Class& type, uint32_t count) {
  for (TypeProfile::Row& row : types.rows) {
    if (load_relaxed(row.id) == ClassId{}) store_relaxed(row.id, type.id());
    if (load_relaxed(row.id) == type.id()) return add_faded(row.count, count);
  }
  add_faded(types.others, count);
}

void merge(Method& method, Profile& profile, RecordReader& record) {
  const std::span<uint32_t> counters = counters_of(profile);
  const std::span<uint32_t> old = record.get_array<uint32_t>();
  for (size_t i = 0; i < old.size(); ++i) add_faded(counters[i], old[i]);
  for (const SeenClass& seen : record.get_array<SeenClass>()) {
    // A class that this run has not loaded has not been here either.
    const Class* type = linker::find_class_by_digest(seen.digest);
    if (type == nullptr || heap::mirror_if_alive(*type).is_null()) continue;
    add_class(*reinterpret_cast<TypeProfile*>(&counters[seen.record]), *type, seen.count);
  }
  for (const auto [bci, deopt_reasons] : record.get_array<SiteDeoptReasons>()) {
    for (uint8_t bit = 0; bit < raw(DeoptReason::kNone); ++bit) {
      const bool is_about_that_run = DeoptReason{bit} == DeoptReason::kUnresolved;
      if ((deopt_reasons >> bit & 1) != 0 && !is_about_that_run)
        record_deopt_reason(method, Bci{bci}, DeoptReason{bit});
    }
  }
}

RecordWriter describe(const Method& method) {
  const std::span<uint32_t> live = counters_of(*method.profile);
  std::vector<uint32_t> counters(live.begin(), live.end());
  std::vector<SeenClass> classes;
  for_each_type_profile(method, [&](TypeProfile& types) {
    const auto first = static_cast<uint32_t>(reinterpret_cast<uint32_t*>(&types) - live.data());
    for (TypeProfile::Row& row : reinterpret_cast<TypeProfile*>(&counters[first])->rows) {
      if (row.id != ClassId{}) classes.push_back({Class::from_id(row.id).digest, first, row.count});
      row = {};
    }
  });
  std::vector<SiteDeoptReasons> history;
  for (const SiteHistory* site = load_acquire(method.history); site != nullptr; site = site->next) {
    history.push_back({site->bci, load_relaxed(site->deopt_reasons)});
  }
  RecordWriter record;
  record.put_array(counters);
  record.put_array(classes);
  record.put_array(history);
  return record;
}

bool is_worth_keeping(const Method& method, uint64_t key) {
  for (const AppCacheEntry& entry : store->old.find(key)) {
    // The old record has seen more, unless it has been merged into this profile.
    store->old.add_mark(entry, OldRecords::kWanted);
    return store->old.has_mark(entry, OldRecords::kSpent);
  }
  const uint32_t iterations = method.profile->loops_granted - load_relaxed(method.loop_countdown);
  return profiled_calls(method) >= kMinEvents ||
         static_cast<int32_t>(iterations) >= int32_t{kMinEvents};
}

}  // namespace

void recall_profile(Method& method) {
  if (method.holder->is_redefined) return;
  for (const AppCacheEntry& entry : store->old.find(key_of(RecordKind::kProfile, method))) {
    if (!store->old.add_mark(entry, OldRecords::kSpent)) return;
    std::optional<RecordReader> record = store->old.read(entry);
    Profile* profile = record ? ensure_profile(method) : nullptr;
    if (profile != nullptr) merge(method, *profile, *record);
  }
}

void keep_profiles(Thread& thread) {
  std::vector<std::pair<uint64_t, RecordWriter>> records;
  linker::for_each_class([&](Class& type) {
    if (type.is_redefined) return;
    for (const Method& method : type.methods) {
      if (load_acquire(method.profile) == nullptr) continue;
      const uint64_t key = key_of(RecordKind::kProfile, method);
      if (is_worth_keeping(method, key)) records.emplace_back(key, describe(method));
    }
  });
  const BlockedScope blocked{thread};
  for (const auto& [key, record] : records)
    store->learnt.add(RecordKind::kProfile, key, record.bytes());
}

}  // namespace bromo::cache
