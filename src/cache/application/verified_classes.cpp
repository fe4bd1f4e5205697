// The verifier's verdict follows from a class file's bytes and from the answers to its questions
// about other classes. So a record lists the questions and answers, and a run that gets the same
// answers has the same verdict. Asking in the same order also loads the same classes, and fails in
// the same way.
#include "cache/application/verified_classes.h"

#include <tsl/robin_set.h>

#include <algorithm>

#include "base/log/log.h"
#include "cache/application/store.h"

namespace bromo::cache {
namespace {

using classfile::ClassHierarchy;
using classfile::ClassToken;

enum class Topic : uint32_t {
  kLoad,
  kSuperclass,
  kName,
  kIsInterface,
  kIsProtectedElsewhere,
  kIsCurrentHidden
};

struct Question {
  Topic topic;
  uint32_t subject;
  std::string_view name = {};
  std::string_view descriptor = {};
};

uint64_t key_of_class(uint64_t file_digest) {
  return digest_numbers(RecordKind::kVerifiedClass, file_digest);
}

// Puts questions and answers in terms of numbers, which classes get as they first appear.
class NumberedHierarchy {
 public:
  static constexpr uint64_t kNoClass = 0;
  static constexpr uint64_t kCurrent = 1;

  explicit NumberedHierarchy(ClassHierarchy& hierarchy)
      : hierarchy_{hierarchy}, tokens_{ClassToken::kNone, hierarchy.current()} {}

  ClassToken token_at(uint64_t number) const { return tokens_[number]; }

  uint32_t number_of(ClassToken token) {
    const size_t number = std::ranges::find(tokens_, token) - tokens_.begin();
    if (number == tokens_.size()) tokens_.push_back(token);
    return static_cast<uint32_t>(number);
  }

  uint64_t answer(const Question& question) {
    const ClassToken subject = token_at(question.subject);
    switch (question.topic) {
      case Topic::kLoad: return number_of(hierarchy_.load(question.name));
      case Topic::kSuperclass: return number_of(hierarchy_.superclass(subject));
      case Topic::kName: return digest(hierarchy_.name(subject));
      case Topic::kIsInterface: return hierarchy_.is_interface(subject) ? 1 : 0;
      case Topic::kIsCurrentHidden: return hierarchy_.is_current_hidden() ? 1 : 0;
      case Topic::kIsProtectedElsewhere:
        return hierarchy_.is_protected_elsewhere(subject, question.name, question.descriptor) ? 1
                                                                                              : 0;
    }
    BROMO_UNREACHABLE();
  }

 private:
  ClassHierarchy& hierarchy_;
  std::vector<ClassToken> tokens_;
};

class Recorder final : public ClassHierarchy {
 public:
  explicit Recorder(ClassHierarchy& hierarchy) : hierarchy_{hierarchy}, numbered_{hierarchy} {}

  ClassToken current() override { return numbered_.token_at(NumberedHierarchy::kCurrent); }
  bool is_current_hidden() override {
    return ask({Topic::kIsCurrentHidden, NumberedHierarchy::kCurrent}) != 0;
  }
  ClassToken load(std::string_view name) override {
    return numbered_.token_at(ask({Topic::kLoad, NumberedHierarchy::kCurrent, name}));
  }
  ClassToken superclass(ClassToken type) override {
    return numbered_.token_at(ask({Topic::kSuperclass, numbered_.number_of(type)}));
  }
  std::string_view name(ClassToken type) override {
    ask({Topic::kName, numbered_.number_of(type)});
    return hierarchy_.name(type);
  }
  bool is_interface(ClassToken type) override {
    return ask({Topic::kIsInterface, numbered_.number_of(type)}) != 0;
  }
  bool is_protected_elsewhere(ClassToken type, std::string_view name,
                              std::string_view descriptor) override {
    return ask({Topic::kIsProtectedElsewhere, numbered_.number_of(type), name, descriptor}) != 0;
  }

  const RecordWriter& record() const { return record_; }

 private:
  uint64_t ask(const Question& question) {
    const uint64_t answer = numbered_.answer(question);
    const uint64_t identity =
        digest(question.descriptor,
               digest(question.name, digest_numbers(question.topic, question.subject)));
    if (asked_.insert(identity).second) {
      record_.put(question.topic);
      record_.put(question.subject);
      record_.put_array(question.name);
      record_.put_array(question.descriptor);
      record_.put(answer);
    }
    return answer;
  }

  ClassHierarchy& hierarchy_;
  NumberedHierarchy numbered_;
  tsl::robin_set<uint64_t> asked_;
  RecordWriter record_;
};

enum class Replay : uint8_t { kSame, kDifferent, kThrown };

Replay replay(RecordReader& record, ClassHierarchy& hierarchy) {
  NumberedHierarchy numbered{hierarchy};
  while (!record.is_at_end()) {
    const Question question{record.get<Topic>(), record.get<uint32_t>(), record.get_text(),
                            record.get_text()};
    const uint64_t answer = numbered.answer(question);
    if (question.topic == Topic::kLoad && answer == NumberedHierarchy::kNoClass)
      return Replay::kThrown;
    if (answer != record.get<uint64_t>()) return Replay::kDifferent;
  }
  return Replay::kSame;
}

}  // namespace

bool is_well_formed(uint64_t file_digest) {
  return !store->old.entries().empty() && !store->old.find(key_of_class(file_digest)).empty();
}

Throws<void> verify_or_replay(Thread& thread, uint64_t file_digest, ClassHierarchy& hierarchy,
                              linker::RunVerifier run) {
  const uint64_t key = key_of_class(file_digest);
  if (std::optional<RecordReader> record = store->use(thread, key)) {
    const Replay outcome = replay(*record, hierarchy);
    if (outcome == Replay::kThrown) return thread.thrown();
    log(LogTag::kCache, "{} {}",
        outcome == Replay::kSame ? "Already verified:" : "Its surroundings have changed:",
        hierarchy.name(hierarchy.current()));
    if (outcome == Replay::kSame) return {};
  }
  if (!store->learnt.has_room()) return run(hierarchy);
  Recorder recorder{hierarchy};
  if (!run(recorder)) return thread.thrown();
  store->add(thread, RecordKind::kVerifiedClass, key, recorder.record());
  return {};
}

}  // namespace bromo::cache
