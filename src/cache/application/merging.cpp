#include "cache/application/merging.h"

#include <sys/sendfile.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "base/digest.h"
#include "base/log/log.h"

namespace bromo::cache {
namespace {

// A method's early code is of use before all that its final code needs has been loaded.
constexpr uint32_t kMaxCodeVersions = 4;

struct Source {
  AppCacheEntry entry;
  int descriptor;
  uint32_t rank;  // The newest record has the lowest rank.
};

// Returns the candidates, the most valuable first.
std::vector<Source> list_candidates(const OldRecords& old, const NewRecords::Contents& learnt) {
  std::vector<Source> all;
  const auto add = [&](const AppCacheEntry& entry, int descriptor) {
    all.push_back({entry, descriptor, static_cast<uint32_t>(all.size())});
  };
  std::for_each(learnt.entries.rbegin(), learnt.entries.rend(),
                [&](const AppCacheEntry& entry) { add(entry, learnt.descriptor); });
  for (const AppCacheEntry& entry : old.entries()) {
    const bool is_wanted = old.has_mark(entry, OldRecords::kWanted);
    if (old.has_mark(entry, OldRecords::kDamaged) || (!is_wanted && entry.age >= kMaxAge)) continue;
    add(entry, old.file().descriptor());
    all.back().entry.age = is_wanted ? 0 : entry.age + 1;
  }
  std::ranges::sort(
      all, {}, [](const Source& each) { return std::pair{uint32_t{each.entry.age}, each.rank}; });
  return all;
}

std::vector<Source> choose(const std::vector<Source>& candidates, size_t max_bytes) {
  tsl::robin_map<uint64_t, uint32_t> versions(2 * candidates.size());
  size_t bytes = sizeof(AppCacheHeader);
  std::vector<Source> chosen;
  for (const Source& each : candidates) {
    const uint32_t most = each.entry.kind == raw(RecordKind::kCode) ? kMaxCodeVersions : 1;
    if (++versions[each.entry.key] > most) continue;
    bytes += each.entry.bytes + sizeof(AppCacheEntry);
    if (bytes > max_bytes) break;
    chosen.push_back(each);
  }
  return chosen;
}

std::vector<AppCacheEntry> make_index(std::vector<Source> in_file_order) {
  uint32_t offset = sizeof(AppCacheHeader);
  for (Source& each : in_file_order) {
    each.entry.offset = std::exchange(offset, offset + each.entry.bytes);
  }
  std::ranges::sort(in_file_order, {},
                    [](const Source& each) { return std::pair{each.entry.key, each.rank}; });
  std::vector<AppCacheEntry> index(in_file_order.size());
  std::ranges::transform(in_file_order, index.begin(), &Source::entry);
  return index;
}

AppCacheHeader make_header(const RunIdentity& run, std::span<const AppCacheEntry> index) {
  AppCacheHeader header{.magic = AppCacheHeader::kMagic,
                        .run_key = run.key,
                        .index_digest = digest(std::as_bytes(index)),
                        .index_offset = sizeof(AppCacheHeader),
                        .entry_count = static_cast<uint32_t>(index.size())};
  run.program.copy(header.program, sizeof header.program - 1);
  for (const AppCacheEntry& entry : index) {
    header.index_offset += entry.bytes;
    ++header.counts[entry.kind];
  }
  header.digest = header.compute_digest();
  return header;
}

// Adjacent records are copied in one call.
bool copy_records(std::span<const Source> sources, int descriptor) {
  for (auto next = sources.begin(); next != sources.end();) {
    const int from = next->descriptor;
    off_t offset = next->entry.offset;
    off_t end = offset;
    for (; next != sources.end() && next->descriptor == from && next->entry.offset == end; ++next) {
      end += next->entry.bytes;
    }
    while (offset < end) {
      if (sendfile(descriptor, from, &offset, end - offset) <= 0) return false;
    }
  }
  return true;
}

}  // namespace

size_t write_merged(const std::string& path, mode_t mode, const RunIdentity& run,
                    const OldRecords& old, const NewRecords::Contents& learnt, size_t max_bytes) {
  std::vector<Source> sources = choose(list_candidates(old, learnt), max_bytes);
  std::ranges::sort(sources, {}, [](const Source& each) {
    return std::pair{each.descriptor, each.entry.offset};
  });
  const std::vector<AppCacheEntry> index = make_index(sources);
  const AppCacheHeader header = make_header(run, index);
  const bool is_written = replace_file(path, mode, [&](int descriptor) {
    return write_all(descriptor, std::as_bytes(std::span{&header, 1})) &&
           copy_records(sources, descriptor) &&
           write_all(descriptor, std::as_bytes(std::span{index}));
  });
  log(LogTag::kCache, "{} {}, with {} records in {} KB", is_written ? "Wrote" : "Could not write",
      path, index.size(), header.index_offset / kKiB);
  return is_written ? header.index_offset + index.size() * sizeof(AppCacheEntry) : 0;
}

}  // namespace bromo::cache
