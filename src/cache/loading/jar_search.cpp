#include "cache/loading/jar_search.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "base/digest.h"
#include "base/units.h"
#include "cache/loading/zip_format.h"

namespace bromo::cache {
namespace {

constexpr size_t kChunkBytes = 256 * kKiB;
// Chunks overlap by enough for a header with a name of any usual length, and for an entry's head.
constexpr size_t kOverlapBytes = 2 * kKiB;
// The search reads at most this much for each entry that it wants.
constexpr size_t kBudgetBytesPerEntry = 128 * kKiB;

// A jar is read through the program's own descriptor, since closing another would drop the
// program's locks on the file. Should the program close its own meanwhile, the search only finds
// nothing.
struct OpenJar {
  bool read(size_t offset, std::span<std::byte> into) const {
    return pread(descriptor, into.data(), into.size(), static_cast<off_t>(offset)) ==
           std::ssize(into);
  }

  int descriptor;
  size_t bytes;
};

std::map<std::string, OpenJar> list_open_jars() {
  std::map<std::string, OpenJar> jars;
  std::error_code error;
  for (std::filesystem::directory_iterator link{"/proc/self/fd", error}, end; link != end;
       link.increment(error)) {
    const std::string path = std::filesystem::read_symlink(*link, error);
    if (!path.ends_with(".jar") && !path.ends_with(".war")) continue;
    const size_t bytes = std::filesystem::file_size(*link, error);
    if (!error) jars.try_emplace(path, std::stoi(link->path().filename()), bytes);
  }
  return jars;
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

  void go_through(const std::string& path, const OpenJar& file) {
    for (size_t start = 0; start < file.bytes && missing_count_ != 0 && budget_bytes_ != 0;
         start += kChunkBytes) {
      chunk_.resize(std::min(kChunkBytes + kOverlapBytes, file.bytes - start));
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

  bool is_at(const ClassSource& source, const OpenJar& file, size_t start, size_t at) const {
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
  for (const auto& [path, jar] : list_open_jars()) search.go_through(path, jar);
}

}  // namespace bromo::cache
