#include "cache/loading/jar_search.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "base/digest.h"
#include "cache/file.h"
#include "cache/loading/zip_format.h"

namespace bromo::cache {
namespace {

constexpr size_t kChunkBytes = 256 * kKiB;
// Chunks overlap by enough for a header with a name of any usual length, and for an entry's head.
constexpr size_t kOverlapBytes = 2 * kKiB;
// The search reads at most this much for each entry that it wants.
constexpr size_t kBudgetBytesPerEntry = 128 * kKiB;

// Other files stay shut: closing one would drop the program's locks on it.
std::set<std::string> list_open_jars() {
  std::set<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator link{"/proc/self/fd", error}, end; link != end;
       link.increment(error)) {
    std::string path = std::filesystem::read_symlink(*link, error);
    if (path.ends_with(".jar") || path.ends_with(".war")) paths.insert(std::move(path));
  }
  return paths;
}

class Search {
 public:
  Search(std::vector<WantedEntry> wanted, FunctionRef<void(ClassSource&, std::string_view)> found)
      : wanted_{std::move(wanted)},
        found_{found},
        missing_count_{wanted_.size()},
        budget_bytes_{wanted_.size() * kBudgetBytesPerEntry} {
    std::ranges::sort(wanted_, {}, &WantedEntry::head_digest);
  }

  void go_through(const std::string& path) {
    const InputFile file{path};
    for (size_t start = 0; start < file.size() && missing_count_ != 0 && budget_bytes_ != 0;
         start += kChunkBytes) {
      chunk_.resize(std::min(kChunkBytes + kOverlapBytes, file.size() - start));
      budget_bytes_ -= std::min(budget_bytes_, chunk_.size());
      if (!file.read(start, chunk_)) return;
      for (size_t at = next_header(0); at < chunk_.size(); at = next_header(at + 1)) {
        const std::optional<size_t> data = zip::data_offset(std::span{chunk_}.subspan(at));
        if (!data || at + *data + kEntryHeadBytes > chunk_.size()) continue;
        const uint64_t head = digest(std::span{chunk_}.subspan(at + *data, kEntryHeadBytes));
        for (const WantedEntry& entry :
             std::ranges::equal_range(wanted_, head, {}, &WantedEntry::head_digest)) {
          if (!is_at(*entry.source, file, start, at + *data)) continue;
          entry.source->offset = start + at + *data;
          --missing_count_;
          found_(*entry.source, path);
        }
      }
    }
  }

 private:
  size_t next_header(size_t from) const {
    const void* found = memmem(chunk_.data() + from, chunk_.size() - from, zip::kLocalSignature,
                               sizeof zip::kLocalSignature);
    return found == nullptr ? chunk_.size() : static_cast<const std::byte*>(found) - chunk_.data();
  }

  bool is_at(const ClassSource& source, const InputFile& file, size_t start, size_t at) const {
    if (source.offset != ClassSource::kUnlocated) return false;
    if (at + source.bytes <= chunk_.size()) {
      return digest(std::span{chunk_}.subspan(at, source.bytes)) == source.digest;
    }
    std::vector<std::byte> packed(source.bytes);
    return file.read(start + at, packed) && digest(packed) == source.digest;
  }

  std::vector<WantedEntry> wanted_;
  FunctionRef<void(ClassSource&, std::string_view)> found_;
  size_t missing_count_;
  size_t budget_bytes_;
  std::vector<std::byte> chunk_;
};

}  // namespace

void search_open_jars(std::vector<WantedEntry> wanted,
                      FunctionRef<void(ClassSource&, std::string_view)> found) {
  Search search{std::move(wanted), found};
  for (const std::string& path : list_open_jars()) search.go_through(path);
}

}  // namespace bromo::cache
