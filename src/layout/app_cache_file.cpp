#include "layout/app_cache_file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "base/digest.h"
#include "base/format.h"
#include "base/os/os.h"

namespace bromo {

uint64_t AppCacheHeader::compute_digest() const {
  return bromo::digest(std::as_bytes(std::span{this, 1}).first(offsetof(AppCacheHeader, digest)));
}

std::string default_app_cache_folder() {
  const char* caches = secure_getenv("XDG_CACHE_HOME");
  if (caches != nullptr && caches[0] == '/') return format("{}/bromo", caches);
  const char* home = secure_getenv("HOME");
  return home != nullptr && home[0] == '/' ? format("{}/.cache/bromo", home) : "";
}

std::string app_cache_path(const std::string& folder, uint64_t locator) {
  return format("{}/{:016x}.appcache", folder, locator);
}

std::vector<AppCacheFile> list_app_cache(const std::string& folder) {
  std::vector<AppCacheFile> files;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return files;
  while (const dirent* entry = readdir(listing)) {
    const char* name = entry->d_name;
    const bool is_temporary = fnmatch("????????????????.appcache.??????", name, 0) == 0;
    if (!is_temporary && fnmatch("????????????????.appcache", name, 0) != 0) continue;
    const std::string path = format("{}/{}", folder, name);
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    files.push_back({path, static_cast<uint64_t>(status.st_size),
                     status.st_mtim.tv_sec * os::kNanosPerSecond + status.st_mtim.tv_nsec,
                     is_temporary});
  }
  closedir(listing);
  std::ranges::sort(files, std::greater{}, &AppCacheFile::used_nanos);
  return files;
}

}  // namespace bromo
