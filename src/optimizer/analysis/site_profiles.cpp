#include "optimizer/analysis/site_profiles.h"

#include <algorithm>
#include <numeric>

namespace bromo::optimizer {
namespace {

// The executions that a speculation needs. With fewer, what has not happened yet may well happen
// soon.
constexpr uint64_t kMinBranchEvidence = 50;
constexpr uint64_t kMinClassEvidence = 20;
// A handler that this many places have reached is compiled for all that it covers.
constexpr int kSitesOfBusyHandler = 2;

}  // namespace

void SeenClasses::complete_with(const SeenClasses& all) {
  for (const Row& row : all.rows()) {
    if (std::ranges::count(rows(), row.type, &Row::type) != 0) continue;
    if (size == std::size(storage)) return;
    storage[size++] = {row.type, 0};
  }
  is_complete = true;
}

SiteProfiles::SiteProfiles(Arena& arena, const Method& method)
    : profile_{load_acquire(method.profile)}, history_{arena}, throwing_sites_{arena} {
  for (const SiteHistory* site = load_acquire(method.history); site != nullptr; site = site->next) {
    history_.push_back({{}, site->bci, load_relaxed(site->deopt_reasons)});
  }
  std::ranges::sort(history_, {}, &SiteHistory::bci);
  for (const SiteHistory& site : history_) {
    if (has_deoptimized(Bci{site.bci}, DeoptReason::kException))
      throwing_sites_.push_back(Bci{site.bci});
  }
}

bool SiteProfiles::has_deoptimized(Bci bci, DeoptReason reason) const {
  const auto site = std::ranges::lower_bound(history_, bci, {}, &SiteHistory::bci);
  return site != history_.end() && site->bci == bci &&
         (site->deopt_reasons >> raw(reason) & 1) != 0;
}

EdgeCount SiteProfiles::branch_count(Bci bci, bool is_taken) const {
  if (profile_ == nullptr) return {};
  const BranchProfile& record = *profile_->record_at<BranchProfile>(bci);
  const uint64_t taken = load_relaxed(record.taken);
  const uint64_t not_taken = load_relaxed(record.not_taken);
  return {is_taken ? taken : not_taken, taken + not_taken};
}

std::span<const uint32_t> SiteProfiles::switch_counts(classfile::Instruction instruction) const {
  if (profile_ == nullptr) return {};
  return {profile_->record_at<uint32_t>(instruction.bci()),
          instruction.as_switch().case_count() + 1};
}

std::optional<uint64_t> SiteProfiles::executions(classfile::Instruction instruction) const {
  const classfile::Opcode opcode = instruction.opcode();
  if (is_branch(opcode) && falls_through(opcode))
    return branch_count(instruction.bci(), true).total;
  if (!is_switch(opcode)) return std::nullopt;
  const std::span<const uint32_t> counts = switch_counts(instruction);
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

bool SiteProfiles::is_unreached(Bci bci, EdgeCount edge) const {
  return edge.count == 0 && edge.total >= kMinBranchEvidence &&
         !has_deoptimized(bci, DeoptReason::kUnreached);
}

SeenClasses SiteProfiles::classes(Bci bci) const {
  const TypeProfile* record = profile_ == nullptr ? nullptr : profile_->record_at<TypeProfile>(bci);
  if (record == nullptr) return {};
  SeenClasses seen = classes(bci, record->rows, load_relaxed(record->others), kMinClassEvidence);
  seen.saw_null = load_relaxed(record->saw_null) != 0;
  return seen;
}

SeenClasses SiteProfiles::classes(Bci bci, std::span<const TypeProfile::Row> rows, uint64_t others,
                                  uint64_t least_evidence) const {
  SeenClasses seen;
  uint64_t total = others;
  for (const TypeProfile::Row& row : rows) {
    const ClassId id = load_relaxed(row.id);
    const uint32_t count = load_relaxed(row.count);
    if (id == ClassId{}) continue;
    uint32_t position = seen.size++;
    for (; position > 0 && seen.storage[position - 1].share < static_cast<float>(count);
         --position) {
      seen.storage[position] = seen.storage[position - 1];
    }
    seen.storage[position] = {&Class::from_id(id), static_cast<float>(count)};
    total += count;
  }
  for (SeenClasses::Row& row : seen.storage) row.share /= static_cast<float>(total + 1);
  seen.is_complete =
      others == 0 && total >= least_evidence && !has_deoptimized(bci, DeoptReason::kUnexpectedType);
  seen.executions = total;
  return seen;
}

bool SiteProfiles::expects_exception(const classfile::ExceptionHandler& handler, Bci bci) const {
  const auto first = std::ranges::lower_bound(throwing_sites_, handler.start);
  const auto last = std::ranges::lower_bound(throwing_sites_, handler.end);
  return last - first >= kSitesOfBusyHandler || std::binary_search(first, last, bci);
}

}  // namespace bromo::optimizer
