// The list of what has gone wrong at each bytecode of a method. It only grows, so it needs no lock.
#include "layout/metadata_arena.h"
#include "layout/profile.h"

namespace bromo {
namespace {

uint16_t bit_of(Surprise surprise) { return static_cast<uint16_t>(1U << raw(surprise)); }

SiteHistory* find_site(SiteHistory* site, Bci bci) {
  while (site != nullptr && site->bci != bci) site = site->next;
  return site;
}

}  // namespace

const char* surprise_name(Surprise surprise) {
  constexpr const char* kNames[] = {
      "null",           "range",      "divide_by_zero", "class_cast",      "array_store",
      "exception",      "unreached",  "unresolved",     "unexpected_type", "unexpected_null",
      "loop_predicate", "loop_limit", "intrinsic",      "speculation",     "none"};
  static_assert(std::size(kNames) == raw(Surprise::kNone) + 1);
  return kNames[raw(surprise)];
}

void record_surprise(Method& method, Bci bci, Surprise surprise) {
  SiteHistory* added = nullptr;
  while (true) {
    const Link<SiteHistory> first = load_acquire(method.history);
    if (SiteHistory* site = find_site(first, bci)) {
      if ((load_relaxed(site->surprises) & bit_of(surprise)) == 0) {
        fetch_or(site->surprises, bit_of(surprise));
      }
      return;
    }
    if (added == nullptr) added = method.keeper().arena->make<SiteHistory>();
    if (added == nullptr) return;
    *added = {first, static_cast<uint16_t>(bci), bit_of(surprise)};
    if (compare_and_set(method.history, first, added)) return;
  }
}

bool has_surprised(const Method& method, Bci bci, Surprise surprise) {
  const SiteHistory* site = find_site(load_acquire(method.history), bci);
  return site != nullptr && (load_relaxed(site->surprises) & bit_of(surprise)) != 0;
}

}  // namespace bromo
