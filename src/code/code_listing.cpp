#include "code/code_listing.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/format.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "layout/code/code_listing.h"

namespace bromo::code {
namespace {

// `perf` looks for exactly this name. Anyone can write to /tmp, so symbolic links are not followed.
std::FILE* open_perf_map() {
  const std::string path = format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  std::FILE* file = fdopen(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w");
  if (file == nullptr) warn("cannot create {}", path);
  return file;
}

}  // namespace

std::string perf_map_line(const Code& code) {
  return format("{:x} {:x} {}\n", code.start(), code.instructions.size(), code.display_name());
}

void list_code(const Code& code) {
  if (options().perf_map) {
    static std::FILE* const map = open_perf_map();
    if (map != nullptr) write_text(map, perf_map_line(code));
  }
  const std::string& pattern = options().print_assembly;
  if (pattern.empty()) return;
  if (code.method != nullptr ? code.method->matches(pattern) : pattern == code.display_name()) {
    print(vm_output(), "{}, {} bytes:\n{}\n", code.display_name(), code.instructions.size(),
          list_instructions(code));
  }
}

}  // namespace bromo::code
