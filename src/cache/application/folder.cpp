#include "cache/application/folder.h"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/digest.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "layout/app_cache_file.h"

namespace bromo::cache {
namespace {

constexpr int64_t kLongestWriteNanos = 600 * os::kNanosPerSecond;

// A folder whose own listing is larger than this is crowded. That is about a hundred files.
constexpr uint64_t kShortListingBytes = 4 * kKiB;
// A crowded folder is trimmed each time that about 1/64 of its size has been written, and to 7/8 of
// that size. So writers fill the eighth before the next trimming once in e^8 times.
constexpr uint64_t kTrimmingsPerSize = 64;
constexpr uint64_t kShareLeftFree = 8;

bool has_trusted_owner(const struct stat& status) {
  return status.st_uid == 0 || status.st_uid == geteuid();
}

// With an access control list, the group's bits show the most that any entry grants.
bool others_may_write(const struct stat& status) {
  return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

std::string parent_of(const std::string& path) {
  const size_t slash = path.rfind('/', path.find_last_not_of('/'));
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

// A folder that the options name may be filled by one user for another, as in a container image.
bool is_private() { return options().app_cache_folder.empty(); }

// Makes nothing inside a folder that it would not trust.
bool make_folder(const std::string& path, uint32_t missing_levels) {
  if (access(path.c_str(), F_OK) != 0) {
    if (missing_levels == 0 || !make_folder(parent_of(path), missing_levels - 1)) return false;
    if (mkdir(path.c_str(), is_private() ? 0700 : 0755) != 0 && errno != EEXIST) return false;
  }
  return is_trusted_folder(path);
}

// Listing takes time for each file. So writers draw lots, which needs no shared state, and the time
// of an average run does not grow with the number of files.
bool is_turn_to_trim(uint64_t listing_bytes, uint64_t written_bytes) {
  const uint64_t lot = digest_numbers(os::wall_clock_nanos(), getpid());
  return lot % listing_bytes < kShortListingBytes ||
         lot % (options().app_cache_bytes / kTrimmingsPerSize + 1) < written_bytes;
}

}  // namespace

bool is_trusted_file(const struct stat& status) {
  return has_trusted_owner(status) && !others_may_write(status);
}

bool is_trusted_folder(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved) == nullptr) return false;
  for (std::string folder = resolved;; folder = parent_of(folder)) {
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0) return false;
    if (!has_trusted_owner(status) ||
        (others_may_write(status) && (status.st_mode & S_ISVTX) == 0)) {
      log(LogTag::kCache, "No application cache: another user may write to {}", folder);
      return false;
    }
    if (folder == "/") return true;
  }
}

const std::string& cache_folder() {
  static const auto* const folder =
      new std::string{is_private() ? default_app_cache_folder() : options().app_cache_folder};
  return *folder;
}

mode_t cache_file_mode() { return is_private() ? 0600 : 0644; }

bool prepare_cache_folder() {
  constexpr uint32_t kLevelsBelowHome = 2;  // A missing home stays missing.
  constexpr uint32_t kMostLevels = 64;
  return make_folder(cache_folder(), is_private() ? kLevelsBelowHome : kMostLevels);
}

void trim_cache_folder(size_t written_bytes) {
  struct stat status{};
  if (stat(cache_folder().c_str(), &status) != 0) return;
  const auto listing_bytes = static_cast<uint64_t>(status.st_size);
  uint64_t limit = options().app_cache_bytes;
  if (listing_bytes > kShortListingBytes) {
    if (!is_turn_to_trim(listing_bytes, written_bytes)) return;
    limit -= limit / kShareLeftFree;
  }
  log(LogTag::kCache, "Trimming {}", cache_folder());
  const int64_t now = os::wall_clock_nanos();
  uint64_t total = 0;
  for (const AppCacheFile& file : list_app_cache(cache_folder())) {
    const bool is_abandoned = file.is_temporary && now - file.used_nanos > kLongestWriteNanos;
    if (!is_abandoned) total += file.bytes;
    if (is_abandoned || total > limit) unlink(file.path.c_str());
  }
}

}  // namespace bromo::cache
