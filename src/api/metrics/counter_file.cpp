#include "api/metrics/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>

#include "base/format.h"

namespace bromo::metrics {
namespace {

struct FileHeader {
  uint8_t magic[4] = {0xCA, 0xFE, 0xC0, 0xC0};
  uint8_t is_little_endian = std::endian::native == std::endian::little;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  uint8_t is_ready = 1;
  uint32_t used_bytes;
  uint32_t overflow_bytes;
  int64_t modification_time;
  uint32_t first_entry = sizeof(FileHeader);
  uint32_t entry_count;
};

// Followed by the name and the value. Offsets count from its start.
struct EntryHeader {
  uint32_t bytes;
  uint32_t name_offset = sizeof(EntryHeader);
  uint32_t text_bytes;  // 0 for a number.
  char type;
  bool is_supported;  // `jstat -snap` shows only those.
  Counter::Unit unit;
  uint8_t variability = 3;  // It may change in any way.
  uint32_t value_offset;
};

std::string encode(const Counter& counter) {
  const bool is_text = counter.unit == Counter::Unit::kText;
  const auto text_bytes = static_cast<uint32_t>(
      is_text ? std::max(counter.text.size(), Counter::kChangingTextLength) + 1 : 0);
  const auto value_offset =
      static_cast<uint32_t>(align_up(sizeof(EntryHeader) + counter.name.size() + 1, 8));
  const EntryHeader header{.bytes = value_offset + (is_text ? align_up(text_bytes, 8) : 8),
                           .text_bytes = text_bytes,
                           .type = is_text ? 'B' : 'J',
                           .is_supported = counter.name.starts_with("java."),
                           .unit = counter.unit,
                           .value_offset = value_offset};
  std::string entry(header.bytes, '\0');
  std::memcpy(entry.data(), &header, sizeof header);
  counter.name.copy(&entry[sizeof header], counter.name.size());
  if (is_text) {
    counter.text.copy(&entry[value_offset], counter.text.size());
  } else {
    std::memcpy(&entry[value_offset], &counter.number, sizeof counter.number);
  }
  return entry;
}

// Containers that share /tmp do not see each other's processes, but they see the locks.
void remove_if_abandoned(int folder, const char* name) {
  const int process = std::atoi(name);
  if (process <= 0 || (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH))) return;
  const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  if (flock(file, LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name, 0);
  close(file);
}

// Anyone can make a folder in /tmp, so it counts only if nobody else can write to it.
DIR* open_own_folder(const std::string& path) {
  mkdir(path.c_str(), 0755);
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return nullptr;
  struct stat status{};
  if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    return fdopendir(folder);
  }
  close(folder);
  return nullptr;
}

}  // namespace

std::string encode_counters(std::span<const Counter> counters) {
  std::string bytes(sizeof(FileHeader), '\0');
  for (const Counter& counter : counters) bytes += encode(counter);
  const FileHeader header{.used_bytes = static_cast<uint32_t>(bytes.size()),
                          .entry_count = static_cast<uint32_t>(counters.size())};
  std::memcpy(bytes.data(), &header, sizeof header);
  bytes.resize(align_up(bytes.size(), getpagesize()));  // Other VMs map only whole pages.
  return bytes;
}

int create_counter_file(std::string& path) {
  passwd user{};
  passwd* found = nullptr;
  char storage[4 * kKiB];
  getpwuid_r(geteuid(), &user, storage, sizeof storage, &found);
  if (found == nullptr) return -1;
  const std::string folder_path = format("/tmp/hsperfdata_{}", user.pw_name);
  DIR* folder = open_own_folder(folder_path);
  if (folder == nullptr) return -1;

  while (const dirent* entry = readdir(folder)) remove_if_abandoned(dirfd(folder), entry->d_name);
  const std::string name = format("{}", getpid());
  const int file =
      openat(dirfd(folder), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  closedir(folder);
  if (file < 0) return -1;
  // Whoever has the lock is removing the file. A file system without locks has none to fear.
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(file);
    return -1;
  }
  path = format("{}/{}", folder_path, name);
  return file;
}

std::vector<std::string> counter_files_of(int process) {
  glob_t matches{};
  glob(format("/tmp/hsperfdata_*/{}", process).c_str(), 0, nullptr, &matches);
  std::vector<std::string> paths{matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
  globfree(&matches);
  return paths;
}

}  // namespace bromo::metrics
