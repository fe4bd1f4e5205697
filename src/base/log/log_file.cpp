#include "base/log/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/format.h"

namespace bromo {
namespace {

std::string older_path(const std::string& path, uint64_t number, uint64_t count) {
  return format("{}.{:0{}}", path, number, format("{}", count - 1).size());
}

// Returns the number of the first archived file that does not exist, or else of the oldest.
uint64_t first_number_to_use(const std::string& path, uint64_t count) {
  uint64_t oldest = 0;
  std::pair<int64_t, int64_t> oldest_time{INT64_MAX, 0};
  for (uint64_t number = 0; number < count; ++number) {
    struct stat status{};
    if (stat(older_path(path, number, count).c_str(), &status) != 0) return number;
    const std::pair<int64_t, int64_t> time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (time >= oldest_time) continue;
    oldest = number;
    oldest_time = time;
  }
  return oldest;
}

}  // namespace

LogFile* LogFile::open(const std::string& path, Rotation rotation) {
  // A device, a pipe or a link such as /dev/stdout has to stay where it is.
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      rotation.count = 0;
    } else if (rotation.count == 0 && truncate(path.c_str(), 0) != 0) {
      return nullptr;
    }
  }
  auto* file = new LogFile{path, rotation};
  file->next_number_ = first_number_to_use(path, rotation.count);
  if (file->start_afresh()) return file;
  delete file;
  return nullptr;
}

bool LogFile::start_afresh() {
  const uint64_t count = rotation_.count;
  if (count != 0 &&
      std::rename(path_.c_str(), older_path(path_, next_number_, count).c_str()) == 0) {
    next_number_ = (next_number_ + 1) % count;
  }
  written_ = 0;
  // Appending, so that nothing is lost if the file could not be moved.
  std::FILE* fresh = std::fopen(path_.c_str(), "ae");
  if (fresh == nullptr) return false;
  if (std::FILE* full = std::exchange(stream_, fresh)) std::fclose(full);
  return true;
}

void LogFile::write(std::string_view text) {
  write_text(stream_, text);
  written_ += text.size();
  if (rotation_.bytes != 0 && written_ >= rotation_.bytes) rotate();
}

void LogFile::rotate() {
  if (rotation_.count != 0) start_afresh();
}

}  // namespace bromo
