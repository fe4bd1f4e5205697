#include "cache/application/old_records.h"

#include <algorithm>

#include "base/atomic.h"
#include "base/digest.h"
#include "base/log.h"
#include "cache/application/folder.h"

namespace bromo::cache {

OldRecords::OldRecords(const std::string& path, uint64_t run_key) : file_{path} {
  if (const char* problem = read_index(run_key)) {
    index_ = {};
    log(LogTag::kCache, "Starting cold: {} {}", path, problem);
    return;
  }
  marks_.resize(index_.size());
  futimens(file_.descriptor(), nullptr);  // For eviction.
  log(LogTag::kCache, "Opened {}, with {} records", path, index_.size());
}

const char* OldRecords::read_index(uint64_t run_key) {
  if (!file_.is_open()) return "cannot be opened";
  if (!is_trusted_file(file_.status()) || !is_trusted_folder(cache_folder())) {
    return "could have been written by another user";
  }
  AppCacheHeader header{};
  if (!file_.read(0, std::as_writable_bytes(std::span{&header, 1})) || !header.is_intact()) {
    return "is damaged";
  }
  if (header.run_key != run_key) return "is for another VM, processor or set of options";
  index_.resize(header.entry_count);
  const std::span<std::byte> index = std::as_writable_bytes(std::span{index_});
  const bool is_intact =
      file_.read(header.index_offset, index) && digest(index) == header.index_digest;
  return is_intact ? nullptr : "is damaged";
}

std::span<const AppCacheEntry> OldRecords::find(uint64_t key) const {
  return std::ranges::equal_range(index_, key, {}, &AppCacheEntry::key);
}

std::optional<RecordReader> OldRecords::read(const AppCacheEntry& entry) {
  std::vector<std::byte> bytes(entry.bytes);
  uint64_t expected = 0;
  if (file_.read(entry.offset, bytes)) {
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
