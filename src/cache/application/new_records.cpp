#include "cache/application/new_records.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/atomic.h"
#include "base/digest.h"
#include "base/log/log.h"
#include "cache/file.h"

namespace bromo::cache {
namespace {

constexpr size_t kBufferBytes = 128 * kKiB;

// A program may define any number of classes that no other run will see, and every run reads the
// whole index. So a run records only so many, and all but the first kClassesPresumedToRecur are
// dropped unless the next writer has used them. Classes that do recur are not counted again, and
// are all recorded within a few runs.
constexpr uint32_t kMostClassesPerRun = 32'768;
constexpr uint32_t kClassesPresumedToRecur = 4'096;

}  // namespace

bool NewRecords::has_room() const { return !load_relaxed(has_failed_) && bytes() < max_bytes_; }

size_t NewRecords::bytes() const { return load_relaxed(bytes_); }

void NewRecords::add(RecordKind kind, uint64_t key, std::span<const std::byte> contents) {
  const uint64_t sum = digest(contents, key);
  const size_t size = sizeof sum + contents.size();
  const MutexLock lock{mutex_};
  if (!has_room() || size > AppCacheEntry::kMaxBytes) return;
  const bool is_class = kind == RecordKind::kVerifiedClass;
  if (is_class && class_count_ == kMostClassesPerRun) return;
  AppCacheEntry& entry = entries_.emplace_back(key, static_cast<uint32_t>(bytes_));
  entry.bytes = size & AppCacheEntry::kMaxBytes;
  entry.kind = raw(kind);
  if (is_class && ++class_count_ > kClassesPresumedToRecur) entry.age = kMaxAge;
  store_relaxed(bytes_, bytes_ + size);
  for (const std::span<const std::byte> part :
       {std::span<const std::byte>{std::as_bytes(std::span{&sum, 1})}, contents}) {
    buffer_.insert(buffer_.end(), part.begin(), part.end());
  }
  if (buffer_.size() >= kBufferBytes) flush();
}

void NewRecords::flush() {
  if (descriptor_ < 0 && prepare_folder_()) {
    std::string name = path_ + ".XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ >= 0) unlink(name.c_str());
  }
  if (descriptor_ < 0 || !write_all(descriptor_, buffer_)) {
    log(LogTag::kCache, "Nothing can be written beside {}", path_);
    store_relaxed(has_failed_, true);
    entries_ = {};
    // The program may need the disk space.
    if (descriptor_ >= 0) std::ignore = ftruncate(descriptor_, 0);
  }
  buffer_.clear();
}

NewRecords::Contents NewRecords::contents() {
  const MutexLock lock{mutex_};
  if (!buffer_.empty()) flush();
  return {descriptor_, entries_};
}

}  // namespace bromo::cache
