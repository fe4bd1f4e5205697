#include "cache/application/hot_methods.h"

#include <algorithm>

#include "cache/application/store.h"
#include "layout/metadata/profile.h"
#include "linker/loaders/loaders.h"

namespace bromo::cache {
namespace {

// A method's first call resolves its constants, which then need not be looked up by its code.
constexpr int32_t kHurriedCalls = 1;
constexpr int32_t kHurriedIterations = 20;

// A method with a profile has to have run this much since, or hurrying would keep it in the record.
constexpr uint32_t kMinProfiledCalls = 16;
constexpr int32_t kMinProfiledIterations = 500;

struct HotMethod {
  uint64_t class_digest;
  uint64_t position;  // Among the class's methods.
};

[[clang::no_destroy]] constinit std::optional<RecordReader> old_record;
std::span<const HotMethod> old_methods;  // Sorted by class.

uint64_t record_key() { return digest_numbers(RecordKind::kHotMethods); }

bool is_hot(const Method& method) {
  const Profile* profile = load_acquire(method.profile);
  if (profile == nullptr) return false;
  const uint32_t iterations =
      load_relaxed(profile->loops_granted) - load_relaxed(method.loop_countdown);
  return load_acquire(method.optimized_code) != nullptr ||
         profiled_calls(method) >= kMinProfiledCalls ||
         static_cast<int32_t>(iterations) >= kMinProfiledIterations;
}

void lower(int32_t& countdown, int32_t limit) {
  if (const int32_t old = load_relaxed(countdown); old > limit)
    compare_and_set(countdown, old, limit);
}

}  // namespace

void read_hot_methods() {
  for (const AppCacheEntry& entry : store->old.find(record_key())) {
    old_record = store->old.read(entry);
    if (old_record) old_methods = old_record->get_array<HotMethod>();
  }
}

void hurry_hot_methods(const Class& type) {
  for (const HotMethod& hot :
       std::ranges::equal_range(old_methods, type.digest, {}, &HotMethod::class_digest)) {
    Method& method = type.methods[hot.position];
    if (load_acquire(method.profile) != nullptr) continue;
    lower(method.call_countdown, kHurriedCalls);
    lower(method.loop_countdown, kHurriedIterations);
  }
}

void keep_hot_methods(Thread& thread) {
  std::vector<HotMethod> methods;
  linker::for_each_class([&](Class& type) {
    for (uint32_t position = 0; position < type.methods.size(); ++position) {
      if (is_hot(type.methods[position])) methods.push_back({type.digest, position});
    }
  });
  std::ranges::sort(methods, {}, &HotMethod::class_digest);
  RecordWriter record;
  record.put_array(methods);
  store->add(thread, RecordKind::kHotMethods, record_key(), record);
}

}  // namespace bromo::cache
