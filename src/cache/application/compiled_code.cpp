// A record is a compilation's transcript, and then its code in terms of the transcript's numbers.
// If this run gives the same answers, the optimizer could have made that very code just now.
#include "cache/application/compiled_code.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/log/log.h"
#include "cache/application/portable_relocation.h"
#include "cache/application/store.h"
#include "optimizer/view/vm_view.h"
#include "runtime/call_contexts.h"

namespace bromo::cache {
namespace {

using optimizer::AnsweredQuestion;
using optimizer::ClassNumber;
using optimizer::MethodNumber;
using optimizer::ObjectNumber;
using optimizer::Transcript;

struct PortableScope {
  MethodNumber method;
  uint32_t caller;
  uint16_t bci;
  uint16_t stack_depth;
  uint32_t lock_count;
};

struct PortableCall {
  uint32_t pc_offset;
  MethodNumber callee;
};

template <typename Range, typename Convert>
auto converted(const Range& elements, Convert convert) {
  std::vector<decltype(convert(*elements.begin()))> result(elements.size());
  std::ranges::transform(elements, result.begin(), convert);
  return result;
}

// With more than 16 registers, a Site ends in padding.
auto with_zero_padding(const Site& site) {
  constexpr size_t kUsedBytes = offsetof(Site, deopt_reason) + sizeof site.deopt_reason;
  static_assert(sizeof(Site) == align_up(kUsedBytes, alignof(Site)));
  std::array<uint32_t, sizeof(Site) / sizeof(uint32_t)> words{};
  std::memcpy(words.data(), &site, kUsedBytes);
  return words;
}

std::string describe(const Method& method, int32_t osr_bci) {
  return osr_bci == kNotOsr ? method.full_name() : format("{}@{}", method.full_name(), osr_bci);
}

// The structured bindings name every member, so that a new member does not compile until it is
// dealt with.
RecordWriter write_code(const code::Blueprint& code, Transcript& transcript) {
  [[maybe_unused]] const auto& [kind, instructions, method, name, osr_bci, frame_bytes, tier,
                                constants, sites, scopes, origins, descriptions, jump_table,
                                direct_calls, dependencies, classes] = code;
  // These conversions may add to the transcript. The dependencies come back by themselves when it
  // is replayed.
  const auto class_numbers =
      converted(classes, [&](Class* type) { return transcript.number_of(*type); });
  const auto object_numbers =
      converted(constants, [&](Handle object) { return transcript.number_of(object.peek()); });
  const auto portable_scopes = converted(scopes, [&](const Scope& scope) {
    const auto& [owner, caller, bci, stack_depth, lock_count] = scope;
    return PortableScope{transcript.number_of(*owner), caller, bci, stack_depth, lock_count};
  });
  const auto portable_calls = converted(direct_calls, [&](const DirectCallSite& call) {
    return PortableCall{call.pc_offset, transcript.number_of(*call.callee)};
  });
  const auto relocations = converted(instructions->relocations(), [&](const Relocation& each) {
    return PortableRelocation::of(each, transcript);
  });

  RecordWriter record;
  if (transcript.obstacle() != nullptr) return record;
  record.put(uint32_t{raw(tier)});
  record.put_array(transcript.answers());
  record.put_array(transcript.texts());
  record.put_array(instructions->bytes_without_embedded_values());
  record.put_array(relocations);
  record.put_array(class_numbers);
  record.put_array(object_numbers);
  record.put_array(portable_scopes);
  record.put_array(portable_calls);
  record.put(frame_bytes);
  record.put_array(converted(sites, with_zero_padding));
  record.put_array(origins);
  record.put_array(descriptions);
  record.put_array(jump_table);
  return record;
}

class Installation : Immovable {
 public:
  Installation(Thread& thread, Method& method, int32_t osr_bci, RecordReader record)
      : handles_{thread},
        method_{method},
        osr_bci_{osr_bci},
        record_{std::move(record)},
        tier_{static_cast<Tier>(record_.get<uint32_t>())},
        transcript_{thread, *method.holder},
        view_{thread, &transcript_, dependencies_} {}

  Tier tier() const { return tier_; }

  bool gets_same_answers() {
    const std::span<const AnsweredQuestion> expected = record_.get_array<AnsweredQuestion>();
    const std::string_view texts = record_.get_text();
    for (size_t i = 0; i < expected.size(); ++i) {
      view_.repeat(expected[i].question, texts);
      const std::span<const AnsweredQuestion> actual = transcript_.answers();
      if (actual.size() == i + 1 && actual[i].answer == expected[i].answer) continue;
      if (log_enabled(LogTag::kCache)) {
        log(LogTag::kCache, "Not ready: {}: {} answer to {}", describe(method_, osr_bci_),
            actual.size() == i ? "no" : "another", view_.to_text(expected[i].question, texts));
      }
      return false;
    }
    return true;
  }

  Code* install() {
    CodeBuffer instructions;
    instructions.emit_bytes(record_.get_array<uint8_t>());
    for (const PortableRelocation& portable : record_.get_array<PortableRelocation>()) {
      instructions.restore_relocation(portable.in_this_run(transcript_));
    }
    const auto classes = converted(record_.get_array<ClassNumber>(), [&](ClassNumber number) {
      return Link<Class>{&transcript_.class_at(number)};
    });
    const auto constants = converted(record_.get_array<ObjectNumber>(), [&](ObjectNumber number) {
      return transcript_.object_at(number);
    });
    const auto scopes =
        converted(record_.get_array<PortableScope>(), [&](const PortableScope& scope) {
          return Scope{&transcript_.method_at(scope.method), scope.caller, scope.bci,
                       scope.stack_depth, static_cast<uint16_t>(scope.lock_count)};
        });
    const auto calls = converted(record_.get_array<PortableCall>(), [&](PortableCall call) {
      return DirectCallSite{call.pc_offset, &transcript_.method_at(call.callee)};
    });
    return code::install({.kind = CodeKind::kOptimized,
                          .instructions = &instructions,
                          .method = &method_,
                          .osr_bci = osr_bci_,
                          .frame_bytes = record_.get<uint32_t>(),
                          .tier = tier_,
                          .constants = constants,
                          .sites = record_.get_array<Site>(),
                          .scopes = scopes,
                          .origins = record_.get_array<Origin>(),
                          .descriptions = record_.get_array<uint8_t>(),
                          .jump_table = record_.get_array<JumpTableEntry>(),
                          .direct_calls = calls,
                          .dependencies = dependencies_,
                          .classes = classes});
  }

 private:
  HandleScope handles_;
  Method& method_;
  int32_t osr_bci_;
  RecordReader record_;
  Tier tier_;
  Arena arena_;
  ArenaVector<Dependency> dependencies_{arena_};
  Transcript transcript_;
  optimizer::VmView view_;
};

// Visits the cached versions that this run has not used, newest first, until `visit` returns true.
bool find_unspent_version(const Method& method, int32_t osr_bci,
                          FunctionRef<bool(const AppCacheEntry&)> visit) {
  if (store == nullptr || method.holder->is_redefined) return false;
  OldRecords& records = store->old;
  for (const AppCacheEntry& version : records.find(key_of(RecordKind::kCode, method, osr_bci))) {
    if (records.has_mark(version, OldRecords::kSpent)) continue;
    // No earlier code knows of the method's hot calls, and sampling asks for new code only once.
    if (runtime::has_hot_calls(method)) return false;
    if (visit(version)) return true;
  }
  return false;
}

std::optional<RecordReader> read(Thread& thread, OldRecords& records, const AppCacheEntry& entry) {
  const BlockedScope blocked{thread};
  return records.read(entry);
}

}  // namespace

bool has_any_cached_code() {
  return store != nullptr &&
         std::ranges::any_of(store->old.entries(), [](const AppCacheEntry& entry) {
           return entry.kind == raw(RecordKind::kCode);
         });
}

bool has_cached_code(const Method& method, int32_t osr_bci) {
  return find_unspent_version(method, osr_bci, [](const AppCacheEntry&) { return true; });
}

CachedCode install_cached_code(Thread& thread, Method& method, int32_t osr_bci, Tier goal) {
  CachedCode outcome = CachedCode::kNone;
  find_unspent_version(method, osr_bci, [&](const AppCacheEntry& version) {
    OldRecords& records = store->old;
    std::optional<RecordReader> record = read(thread, records, version);
    if (!record) return false;
    Installation installation{thread, method, osr_bci, std::move(*record)};
    if (goal == Tier::kTop && installation.tier() != Tier::kTop) return false;
    outcome = CachedCode::kNotReady;
    if (!installation.gets_same_answers()) return false;
    // Code that has deoptimized would only do so again.
    if (!records.add_mark(version, OldRecords::kSpent) || installation.install() == nullptr) {
      return true;
    }
    records.add_mark(version, OldRecords::kWanted);
    if (log_enabled(LogTag::kCache)) {
      log(LogTag::kCache, "Installed {}", describe(method, osr_bci));
    }
    outcome = CachedCode::kInstalled;
    return true;
  });
  return outcome;
}

void keep_code(Thread& thread, const code::Blueprint& code, Transcript& transcript) {
  NewRecords& records = store->learnt;
  if (!records.has_room()) return;
  const RecordWriter record =
      transcript.obstacle() == nullptr ? write_code(code, transcript) : RecordWriter{};
  if (transcript.obstacle() == nullptr) {
    const uint64_t key = key_of(RecordKind::kCode, *code.method, code.osr_bci);
    const BlockedScope blocked{thread};
    records.add(RecordKind::kCode, key, record.bytes());
  } else if (log_enabled(LogTag::kCache)) {
    log(LogTag::kCache, "Not kept: {}: {}", describe(*code.method, code.osr_bci),
        transcript.obstacle());
  }
}

}  // namespace bromo::cache
