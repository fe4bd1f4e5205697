#include "cache/application/folder.h"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/log.h"
#include "base/options.h"
#include "base/os.h"
#include "layout/app_cache_file.h"

namespace bromo::cache {
namespace {

constexpr int64_t kLongestWriteNanos = 600 * os::kNanosPerSecond;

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

// It makes nothing inside a folder that it would not trust.
bool make_folder(const std::string& path, uint32_t missing_levels) {
  if (access(path.c_str(), F_OK) != 0) {
    if (missing_levels == 0 || !make_folder(parent_of(path), missing_levels - 1)) return false;
    if (mkdir(path.c_str(), is_private() ? 0700 : 0755) != 0 && errno != EEXIST) return false;
  }
  return is_trusted_folder(path);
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

void trim_cache_folder() {
  const int64_t now = os::wall_clock_nanos();
  uint64_t total = 0;
  for (const AppCacheFile& file : list_app_cache(cache_folder())) {
    const bool is_abandoned = file.is_temporary && now - file.used_nanos > kLongestWriteNanos;
    if (!is_abandoned) total += file.bytes;
    if (is_abandoned || total > options().app_cache_bytes) unlink(file.path.c_str());
  }
}

}  // namespace bromo::cache
