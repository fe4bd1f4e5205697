// The profile that one method's code gathers for the top tier. Each inlined copy of a site has a
// record of its own, so a method that many callers share is seen as this caller uses it.
//
// A record's key is a hash of its site and of the calls that lead there. So records keep no method
// alive, and two sites that collide only share their counts. As in any profile, counts are
// estimates.
#pragma once

#include "layout/metadata/profile.h"

namespace bromo {

// How often control went each of two ways.
struct ContextCounts {
  Link<ContextCounts> next;
  uint32_t key;
  uint32_t ways[2];
};

// The most frequent classes at one site. Unlike in a TypeProfile, a rare class loses its row.
struct ContextClasses {
  static constexpr uint32_t kRows = 6;

  void count(ClassId id);

  Link<ContextClasses> next;
  uint32_t key;
  TypeProfile::Row rows[kRows];
  uint32_t others;
  uint32_t saw_null;
};

struct ContextProfile {
  // Only the one compilation of the method for the top tier adds records.
  Link<ContextCounts> counts;
  Link<ContextClasses> classes;

  // Profiling code counts this down at its entry and in its loops, and deoptimizes at zero. So no
  // activation stays in such code for long.
  int32_t events_left;

  // The tiering policy's.
  uint8_t attempts;
  uint8_t profiling_versions;
  uint8_t top_versions;
  int64_t profiling_since_nanos;
};

// Each of these returns null when metadata is scarce. The first also does for a method that is too
// large to profile.
ContextProfile* ensure_context_profile(Method& method);
ContextCounts* add_context_counts(Method& method, uint32_t key);
ContextClasses* add_context_classes(Method& method, uint32_t key);

inline ContextProfile* context_profile_of(const Method& method) {
  const Profile* profile = load_acquire(method.profile);
  return profile == nullptr ? nullptr : load_acquire(profile->contexts).get();
}

}  // namespace bromo
