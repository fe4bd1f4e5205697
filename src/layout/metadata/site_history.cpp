// What has happened in a method, by bytecode. The list only grows, so it needs no lock.
#include "layout/metadata/metadata_arena.h"
#include "layout/metadata/profile.h"

namespace bromo {
namespace {

uint16_t bit_of(DeoptReason deopt_reason) { return static_cast<uint16_t>(1U << raw(deopt_reason)); }

SiteHistory* find_site(SiteHistory* site, Bci bci) {
  while (site != nullptr && site->bci != bci) site = site->next;
  return site;
}

}  // namespace

const char* deopt_reason_name(DeoptReason deopt_reason) {
  constexpr const char* kNames[] = {
      "null",           "range",      "divide_by_zero", "class_cast",      "array_store",
      "exception",      "unreached",  "unresolved",     "unexpected_type", "unexpected_null",
      "loop_predicate", "loop_limit", "intrinsic",      "speculation",     "none"};
  static_assert(std::size(kNames) == raw(DeoptReason::kNone) + 1);
  return kNames[raw(deopt_reason)];
}

SiteHistory* ensure_site_history(Method& method, Bci bci) {
  SiteHistory* added = nullptr;
  while (true) {
    const Link<SiteHistory> first = load_acquire(method.history);
    if (SiteHistory* site = find_site(first, bci)) return site;
    if (added == nullptr) added = method.keeper().arena->make<SiteHistory>();
    if (added == nullptr) return nullptr;
    *added = {first, static_cast<uint16_t>(bci)};
    if (compare_and_set(method.history, first, added)) return added;
  }
}

void record_deopt_reason(Method& method, Bci bci, DeoptReason deopt_reason) {
  SiteHistory* site = ensure_site_history(method, bci);
  if (site != nullptr && (load_relaxed(site->deopt_reasons) & bit_of(deopt_reason)) == 0)
    fetch_or(site->deopt_reasons, bit_of(deopt_reason));
}

bool has_deoptimized(const Method& method, Bci bci, DeoptReason deopt_reason) {
  const SiteHistory* site = find_site(load_acquire(method.history), bci);
  return site != nullptr && (load_relaxed(site->deopt_reasons) & bit_of(deopt_reason)) != 0;
}

}  // namespace bromo
