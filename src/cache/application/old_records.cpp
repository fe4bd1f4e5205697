#include "cache/application/old_records.h"

#include <algorithm>

#include "base/atomic.h"
#include "base/digest.h"
#include "base/log/log.h"

namespace bromo::cache {
namespace {

constexpr size_t kSmallRecordBytes = kKiB;
constexpr size_t kBlockBytes = 8 * kKiB;

bool is_well_formed(std::span<const AppCacheEntry> index, size_t records_end) {
  const auto frames_a_record = [&](const AppCacheEntry& entry) {
    return entry.kind < raw(RecordKind::kCount) && entry.bytes >= sizeof(uint64_t) &&
           size_t{entry.offset} + entry.bytes <= records_end;
  };
  return std::ranges::is_sorted(index, {}, &AppCacheEntry::key) &&
         std::ranges::all_of(index, frames_a_record);
}

}  // namespace

const char* OldRecords::read_index(uint64_t run_key) {
  if (!file_.is_open()) return "cannot be opened";
  AppCacheHeader header{};
  if (!file_.read(0, std::as_writable_bytes(std::span{&header, 1})) || !header.is_intact()) {
    return "is damaged";
  }
  if (header.run_key != run_key) return "is for another VM or set of options";
  if (header.index_offset + header.entry_count * sizeof(AppCacheEntry) > file_.size()) {
    return "is damaged";
  }
  std::vector<AppCacheEntry> index(header.entry_count);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span{index});
  if (!file_.read(header.index_offset, bytes) || digest(bytes) != header.index_digest ||
      !is_well_formed(index, header.index_offset)) {
    return "is damaged";
  }
  index_ = std::move(index);
  marks_.resize(index_.size());
  return nullptr;
}

std::span<const AppCacheEntry> OldRecords::find(uint64_t key) const {
  return std::ranges::equal_range(index_, key, {}, &AppCacheEntry::key);
}

// Records lie in the order in which a run made them, which is much the order in which the next one
// wants them. So one read serves many small records.
bool OldRecords::read_bytes(size_t offset, std::span<std::byte> into) {
  if (into.size() > kSmallRecordBytes) return file_.read(offset, into);
  const MutexLock lock{block_mutex_};
  if (offset < block_offset_ || offset + into.size() > block_offset_ + block_.size()) {
    block_offset_ = offset;
    block_.resize(std::min(kBlockBytes, file_.size() - offset));
    if (!file_.read(offset, block_)) {
      block_.clear();
      return false;
    }
  }
  std::memcpy(into.data(), &block_[offset - block_offset_], into.size());
  return true;
}

std::optional<RecordReader> OldRecords::read(const AppCacheEntry& entry) {
  std::vector<std::byte> bytes(entry.bytes);
  uint64_t expected = 0;
  if (read_bytes(entry.offset, bytes)) {
    std::memcpy(&expected, bytes.data(), sizeof expected);
    if (digest(std::span{bytes}.subspan(sizeof expected), entry.key) == expected) {
      return RecordReader{std::move(bytes), sizeof expected};
    }
  }
  add_mark(entry, kSpent);
  if (add_mark(entry, kDamaged)) log(LogTag::kCache, "The record at {} is damaged", entry.offset);
  return std::nullopt;
}

bool OldRecords::has_mark(const AppCacheEntry& entry, Mark mark) const {
  return (load_relaxed(marks_[&entry - index_.data()]) & mark) != 0;
}

bool OldRecords::add_mark(const AppCacheEntry& entry, Mark mark) {
  return (fetch_or(marks_[&entry - index_.data()], uint8_t{mark}) & mark) == 0;
}

}  // namespace bromo::cache
