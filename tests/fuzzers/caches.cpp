// The input is tried as a file of the application cache and as the boot snapshot: as it is, and
// with its digests made right, as a faulty writer would leave it. That reaches all that frames a
// record or a section. What is inside those is trusted once its digest is right.
#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/options/options.h"
#include "cache/application/merging.h"
#include "cache/snapshot/format.h"
#include "fuzzers/fuzzer.h"

namespace bromo::fuzzers {
namespace {

using namespace cache;
using Bytes = std::vector<std::byte>;

constexpr const char* kPath = "old";
constexpr const char* kMergedPath = "merged";
constexpr size_t kMaxMergedBytes = 64 * kKiB;

// Both take what lies beyond the end as zeros that cannot be changed.
template <typename T>
T get(const Bytes& bytes, size_t offset) {
  T value{};
  if (offset < bytes.size()) {
    std::memcpy(&value, &bytes[offset], std::min(sizeof value, bytes.size() - offset));
  }
  return value;
}
template <typename T>
void put(Bytes& bytes, size_t offset, const T& value) {
  if (offset < bytes.size()) {
    std::memcpy(&bytes[offset], &value, std::min(sizeof value, bytes.size() - offset));
  }
}

std::span<const std::byte> part_of(const Bytes& bytes, size_t offset, size_t count) {
  offset = std::min(offset, bytes.size());
  return std::span{bytes}.subspan(offset, std::min(count, bytes.size() - offset));
}

void seal_application_cache(Bytes& bytes) {
  auto header = get<AppCacheHeader>(bytes, 0);
  const auto index =
      part_of(bytes, header.index_offset, header.entry_count * sizeof(AppCacheEntry));
  for (size_t offset = 0; offset < index.size(); offset += sizeof(AppCacheEntry)) {
    const auto entry = get<AppCacheEntry>(bytes, header.index_offset + offset);
    const auto record = part_of(bytes, entry.offset, entry.bytes);
    if (record.size() < sizeof(uint64_t)) continue;
    put(bytes, entry.offset, digest(record.subspan(sizeof(uint64_t)), entry.key));
  }
  header.index_digest = digest(index);
  header.digest = header.compute_digest();
  put(bytes, 0, header);
}

void write_file(const Bytes& bytes) {
  static const int file = open(kPath, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
  BROMO_CHECK(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  BROMO_CHECK(ftruncate(file, std::ssize(bytes)) == 0);
}

// Whatever was taken from a file and written again has to be whole.
void use_as_application_cache(const Bytes& bytes) {
  const RunIdentity run{.key = get<AppCacheHeader>(bytes, 0).run_key};
  OldRecords old{kPath};
  if (old.read_index(run.key) != nullptr || old.entries().empty()) return;
  for (const AppCacheEntry& entry : old.entries()) {
    if (old.read(entry) && entry.key % 2 == 0) old.add_mark(entry, OldRecords::kWanted);
    BROMO_CHECK(old.find(entry.key).size() <= old.entries().size());
  }
  BROMO_CHECK(write_merged(kMergedPath, 0600, run, old, {}, kMaxMergedBytes));
  OldRecords merged{kMergedPath};
  BROMO_CHECK(merged.read_index(run.key) == nullptr);
  for (const AppCacheEntry& entry : merged.entries()) BROMO_CHECK(merged.read(entry).has_value());
  unlink(kMergedPath);
}

void use_as_snapshot(const Bytes& bytes) {
  const InputFile file{kPath};
  auto header = get<FileHeader>(bytes, 0);
  if (header.platform % 2 == 0) header.modified_at = file.status().st_mtim.tv_sec;
  if (!sections_are_intact(file, header)) return;
  for (const cache::Extent& section : header.sections) {
    BROMO_CHECK(part_of(bytes, section.offset, section.bytes).size() == section.bytes);
  }
}

}  // namespace

void try_input(Input input) {
  mutable_options().app_cache_folder = ".";
  Bytes bytes{std::as_bytes(input).begin(), std::as_bytes(input).end()};
  write_file(bytes);
  use_as_snapshot(bytes);
  use_as_application_cache(bytes);
  seal_application_cache(bytes);
  write_file(bytes);
  use_as_application_cache(bytes);
}

}  // namespace bromo::fuzzers
