#include "inspect/io/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "inspect/io/terminal.h"

namespace bromo::inspect {

TemporaryFile::TemporaryFile(size_t bytes) {
  // /tmp is often in memory.
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
  std::string path = folder_ + "/bromo-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0 || unlink(path.c_str()) != 0 ||
      ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) {
    fail_to("make a temporary file in");
  }
}

TemporaryFile::~TemporaryFile() { close(descriptor_); }

void TemporaryFile::write_at(size_t offset, std::string_view bytes) {
  errno = ENOSPC;  // What a short write means.
  if (pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes)) {
    fail_to("write a temporary copy to");
  }
}

void TemporaryFile::fail_to(const char* action) const {
  fail("cannot {} {}: {}. Set TMPDIR to another folder", action, folder_, std::strerror(errno));
}

}  // namespace bromo::inspect
