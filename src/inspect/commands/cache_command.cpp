// `bromo cache`: lists and clears the application cache.
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/os/os.h"
#include "base/printable.h"
#include "inspect/commands/commands.h"
#include "inspect/io/terminal.h"
#include "layout/app_cache_file.h"

namespace bromo::inspect {
namespace {

// Zeroes if it cannot be read.
AppCacheHeader read_header(const std::string& path) {
  AppCacheHeader header{};
  if (std::FILE* file = std::fopen(path.c_str(), "rb")) {
    if (std::fread(&header, sizeof header, 1, file) != 1) header = {};
    std::fclose(file);
  }
  return header;
}

std::string local_time(int64_t nanos) {
  const time_t seconds = nanos / os::kNanosPerSecond;
  tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %R", localtime_r(&seconds, &parts))};
}

void print_row(const AppCacheFile& file) {
  AppCacheHeader header = read_header(file.path);
  std::string program = printable({header.program, strnlen(header.program, sizeof header.program)});
  if (file.is_temporary || !header.is_intact()) {
    program = file.is_temporary ? "(being written, or abandoned)" : "(damaged or unreadable)";
    header = {};
  }
  const auto count = [&](RecordKind kind) { return header.counts[raw(kind)]; };
  print(stdout, "{:>8} KB {:>8} {:>8} {:>8} {:>8}  {}  {}\n", align_up(file.bytes, kKiB) / kKiB,
        count(RecordKind::kVerifiedClass), count(RecordKind::kGeneratedClass),
        count(RecordKind::kProfile), count(RecordKind::kCode), local_time(file.used_nanos),
        program);
}

}  // namespace

void show_or_clear_cache(const Request& request) {
  const std::string folder = request.file.empty() ? default_app_cache_folder() : request.file;
  if (folder.empty()) fail("there is no cache, because neither XDG_CACHE_HOME nor HOME is set");
  if (access(folder.c_str(), R_OK) != 0 && (errno != ENOENT || !request.file.empty())) {
    fail("cannot read {}: {}", printable(folder), std::strerror(errno));
  }
  const std::vector<AppCacheFile> files = list_app_cache(folder);
  if (files.empty()) return print(stdout, "The cache in {} is empty\n", printable(folder));

  if (!request.clear) {
    print(stdout, "{:>11} {:>8} {:>8} {:>8} {:>8}  {:16}  program\n", "size", "classes", "lambdas",
          "profiles", "code", "last used");
  }
  uint64_t bytes = 0;
  for (const AppCacheFile& file : files) {
    bytes += file.bytes;
    if (!request.clear) {
      print_row(file);
    } else if (unlink(file.path.c_str()) != 0 && errno != ENOENT) {
      fail("cannot remove {}: {}", printable(file.path), std::strerror(errno));
    }
  }
  print(stdout, "{}{} {} with {} KB in {}\n", request.clear ? "Removed " : "", files.size(),
        files.size() == 1 ? "file" : "files", align_up(bytes, kKiB) / kKiB, printable(folder));
}

}  // namespace bromo::inspect
