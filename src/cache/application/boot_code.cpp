#include "cache/application/boot_code.h"

#include "base/log.h"
#include "base/options.h"
#include "cache/application/compiled_code.h"
#include "cache/application/merging.h"
#include "cache/snapshot/snapshot.h"

namespace bromo::cache {
namespace {

constexpr size_t kMaxFileBytes = 64 * kMiB;
constexpr mode_t kFileMode = 0644;

// These two are for the run that writes the file.
NewRecords* collected = nullptr;
uint64_t collected_key = 0;

void collect(Thread& thread, const code::Blueprint& code, optimizer::Transcript& transcript) {
  keep_code_in(*collected, thread, code, transcript);
}

}  // namespace

void open_boot_code() {
  if (!options().write_boot_code.empty()) {
    collected_key = boot_code_key();
    collected = new NewRecords{options().write_boot_code, kMaxFileBytes, [] { return true; }};
    optimizer::archive.keep_code = collect;
    return;
  }
  if (!has_snapshot() || !options_suit_boot_code()) return;
  auto records = std::make_unique<OldRecords>(options().java_home + "/lib/server/boot.code");
  if (const char* problem = records->read_index(boot_code_key())) {
    return log(LogTag::kCache, "The boot code {}", problem);
  }
  boot_code = records.release();
}

void write_boot_code(Thread& thread) {
  if (collected == nullptr) return;
  const BlockedScope blocked{thread};
  const std::string& path = options().write_boot_code;
  if (!write_merged(path, kFileMode, {collected_key, 0, "the class library"}, OldRecords{""},
                    collected->contents(), kMaxFileBytes)) {
    fatal("cannot write {}", path);
  }
}

}  // namespace bromo::cache
