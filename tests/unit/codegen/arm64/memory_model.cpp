#include "unit/codegen/arm64/memory_model.h"

#include <algorithm>
#include <bitset>
#include <map>

#include "target/disassembler.h"

namespace bromo::codegen {
namespace {

using Event = ModelThread::Event;
using enum Event::Kind;

// Capstone 4 does not know LSE.
std::string text_of(std::span<const uint8_t> code) {
  const uint32_t bits = arm64::instruction_at(address_of(code.data()));
  const auto suffix = [&](int acquires, int releases) {
    return format("{}{}", (bits >> acquires & 1) != 0 ? "a" : "",
                  (bits >> releases & 1) != 0 ? "l" : "");
  };
  if ((bits & 0x3FA0'7C00) == 0x08A0'7C00) return "cas" + suffix(22, 15);
  if ((bits & 0x3F20'FC00) == 0x3820'8000) return "swp" + suffix(23, 22);
  if ((bits & 0x3F20'FC00) == 0x3820'0000) return "ldadd" + suffix(23, 22);
  return disassemble_one(code, 0).text;
}

class Execution {
 public:
  explicit Execution(const std::vector<ModelThread>& threads) {
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      for (const Event& event : threads[thread].events) {
        if (event.kind == kWrite) coherence_[event.location].push_back(events_.size());
        events_.push_back(event);
        thread_of_.push_back(thread);
      }
    }
    BROMO_CHECK(events_.size() <= kMaxEvents);
  }

  bool is_allowed() {
    const auto next_order = [](auto& entry) {
      return std::ranges::next_permutation(entry.second).found;
    };
    while (!is_consistent()) {
      if (!std::ranges::any_of(coherence_, next_order)) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kMaxEvents = 32;

  bool is_consistent() const {
    const auto internally = [&](size_t a, size_t b) {
      return communicates(a, b) || (is_before(a, b) && share_location(a, b));
    };
    const auto ordered_before = [&](size_t a, size_t b) {
      return thread_of_[a] != thread_of_[b] ? communicates(a, b) : a < b && is_kept(a, b);
    };
    return is_acyclic(internally) && is_acyclic(ordered_before) && updates_are_atomic();
  }

  bool is_before(size_t a, size_t b) const { return thread_of_[a] == thread_of_[b] && a < b; }
  bool share_location(size_t a, size_t b) const {
    return events_[a].location != Access::kPrivate && events_[a].location == events_[b].location;
  }

  // Where an access's value stands among its location's: 0 for the first.
  size_t age_of(size_t access) const {
    const auto& [kind, location, value, ordered, depends, ends, one] = events_[access];
    if (value == 0) return 0;
    const std::vector<size_t>& writes = coherence_.at(location);
    const auto found =
        std::ranges::find_if(writes, [&](size_t each) { return events_[each].value == value; });
    BROMO_CHECK(found != writes.end());
    return 1 + (found - writes.begin());
  }

  // Reads-from, coherence and from-reads.
  bool communicates(size_t a, size_t b) const {
    if (!share_location(a, b)) return false;
    if (events_[b].kind == kWrite) return age_of(a) < age_of(b);
    return events_[a].kind == kWrite && age_of(a) == age_of(b);
  }

  // The order that a thread's own events keep for the others.
  bool is_kept(size_t a, size_t b) const {
    const Event& first = events_[a];
    const Event& second = events_[b];
    if (first.location == Access::kPrivate || second.location == Access::kPrivate) return false;
    bool is_last_read = first.kind == kRead;
    for (size_t between = a + 1; between < b; ++between) {
      const Event::Kind kind = events_[between].kind;
      if (kind == kFullFence || (kind == kLoadFence && first.kind == kRead)) return true;
      if (kind == kStoreFence && first.kind == kWrite && second.kind == kWrite) return true;
      if (kind == kRead) is_last_read = false;
    }
    const bool second_acquires = second.kind == kRead && second.is_ordered;
    const bool ends_full_update = first.is_one_instruction && first.is_ordered &&
                                  first.ends_update && events_[a - 1].is_ordered;
    return (first.is_ordered && (first.kind == kRead || second_acquires)) || ends_full_update ||
           (second.kind == kWrite && (second.is_ordered || share_location(a, b))) ||
           (second.depends_on_last_read && is_last_read);
  }

  bool updates_are_atomic() const {
    for (size_t write = 0; write < events_.size(); ++write) {
      if (events_[write].ends_update && age_of(write) != age_of(write - 1) + 1) return false;
    }
    return true;
  }

  bool is_acyclic(auto relates) const {
    std::vector<std::bitset<kMaxEvents>> reaches(events_.size());
    for (size_t a = 0; a < events_.size(); ++a) {
      for (size_t b = 0; b < events_.size(); ++b) reaches[a][b] = a != b && relates(a, b);
    }
    for (size_t via = 0; via < events_.size(); ++via) {
      for (auto& each : reaches) {
        if (each[via]) each |= reaches[via];
      }
      if (reaches[via][via]) return false;
    }
    return true;
  }

  std::vector<Event> events_;
  std::vector<size_t> thread_of_;
  std::map<int, std::vector<size_t>> coherence_;
};

}  // namespace

std::vector<std::string> memory_instructions(Emit emit) {
  JavaMasm masm;
  emit(masm);
  std::vector<std::string> found;
  for (uint32_t offset = 0; offset < masm.offset(); offset += arm64::kInstructionBytes) {
    const std::string text = text_of(masm.code().bytes().subspan(offset));
    const bool is_access = text.starts_with("ld") || text.starts_with("st") ||
                           text.starts_with("cas") || text.starts_with("swp");
    if (text.starts_with("dmb")) found.push_back(text);
    if (is_access && text.find("[sp") == std::string::npos)
      found.push_back(text.substr(0, text.find(' ')));
  }
  return found;
}

ModelThread& ModelThread::run(Emit emit, std::vector<Access> accesses) {
  size_t next = 0;
  for (const std::string& name : memory_instructions(emit)) {
    if (name.starts_with("dmb")) {
      events.push_back({name == "dmb ish"     ? kFullFence
                        : name == "dmb ishld" ? kLoadFence
                                              : kStoreFence});
      continue;
    }
    // An exclusive store belongs to the access of the load before it.
    const bool is_exclusive_store = name == "stxr" || name == "stlxr";
    const Access& access = accesses.at(is_exclusive_store ? next - 1 : next++);
    if (access.location == Access::kPrivate) continue;
    const bool is_lse =
        name.starts_with("cas") || name.starts_with("swp") || name.starts_with("ldadd");
    if (is_lse || name.starts_with("ld")) {
      const bool acquires =
          is_lse ? name.ends_with("a") || name.ends_with("al") : name.starts_with("lda");
      events.push_back(
          {kRead, access.location, access.read.value_or(0), acquires, access.depends_on_last_read});
    }
    if (is_lse || name.starts_with("st")) {
      const bool releases = is_lse ? name.ends_with("l") : name.starts_with("stl");
      BROMO_CHECK(access.written.has_value());
      events.push_back({kWrite, access.location, access.written.value_or(0), releases, false,
                        is_lse || is_exclusive_store, is_lse});
    }
  }
  BROMO_CHECK(next == accesses.size());
  return *this;
}

bool is_allowed(const std::vector<ModelThread>& threads) { return Execution{threads}.is_allowed(); }

}  // namespace bromo::codegen
