#include "code/dependencies.h"

#include "base/log/log.h"
#include "code/installer.h"
#include "code/registry.h"
#include "layout/metadata/address_space.h"
#include "threads/safepoint.h"

namespace bromo::code {
namespace {

constexpr size_t kCallSiteVersionCount = 4096;
constinit uint32_t* call_site_versions = nullptr;

// How many threads have changed a word, and may not yet have invalidated the code that watches it.
constinit uint32_t changes_in_progress = 0;

// The registry is locked, or the world stopped.
std::vector<Code*> outdated_code(uint32_t& word) {
  std::vector<Code*> outdated;
  const auto dependents = registry().dependents.find(Link{&word}.bits());
  if (dependents == registry().dependents.end()) return outdated;
  for (Code* code : dependents->second) {
    if (code->state == CodeState::kInvalidated) continue;
    for (const Dependency& dependency : code->dependencies) {
      if (dependency.word == &word && dependency.expected != word) outdated.push_back(code);
    }
  }
  return outdated;
}

// Returns whether some code expects another value.
bool store_word(uint32_t& word, FunctionRef<uint32_t(uint32_t)> next) {
  const MutexLock lock{registry().mutex};
  store_release(word, next(word));
  return !outdated_code(word).empty();
}

void invalidate_dependents(Thread& thread, uint32_t& word) {
  const WorldStop stop{thread, "invalidate code"};
  for (Code* code : outdated_code(word)) {
    if (log_enabled(LogTag::kDeoptimization)) {
      log(LogTag::kDeoptimization, "invalidated {}", code->display_name());
    }
    invalidate(*code);
  }
}

}  // namespace

// The count is raised before the word is stored, so whoever sees the word sees the count.
bool has_settled_at(const uint32_t& word, uint32_t value) {
  return load_acquire(word) == value && load_acquire(changes_in_progress) == 0;
}

void change_watched_word(Thread& thread, uint32_t& word, uint32_t value) {
  if (has_settled_at(word, value)) return;
  update_watched_word(thread, word, [value](uint32_t) { return value; });
}

// Dependents are checked even if the value stays: the thread that changed it before may still be
// waiting to stop the world, and this thread must not run ahead of the invalidation.
void update_watched_word(Thread& thread, uint32_t& word, FunctionRef<uint32_t(uint32_t)> next) {
  fetch_add(changes_in_progress, 1);
  if (store_word(word, next)) invalidate_dependents(thread, word);
  fetch_add(changes_in_progress, -1);
}

void create_call_site_versions() {
  call_site_versions = at_address<uint32_t>(
      allocate_block(Space::kMetadata, kCallSiteVersionCount * sizeof(uint32_t)));
  if (call_site_versions == nullptr) exit_for_lack_of_memory("the versions of call sites");
}

uint32_t& call_site_version(int32_t identity_hash) {
  return call_site_versions[static_cast<uint32_t>(identity_hash) % kCallSiteVersionCount];
}

}  // namespace bromo::code
