#include "base/os/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/format.h"

namespace bromo {

OutputFile::OutputFile(std::string path, IfExists if_exists)
    : path_{std::move(path)}, if_exists_{if_exists} {
  check_name();
  if (!status_) return;
  std::string pattern = path_ + ".partial-XXXXXX";
  descriptor_ = mkostemp(pattern.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    note_error(errno);
  } else {
    partial_path_ = std::move(pattern);
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!partial_path_.empty()) unlink(partial_path_.c_str());
}

// Renaming would replace a device or a link itself, which nobody means.
void OutputFile::check_name() {
  struct stat existing{};
  if (path_.empty()) return note_error(ENOENT);
  if (lstat(path_.c_str(), &existing) != 0) return;
  if (!S_ISREG(existing.st_mode)) {
    status_ = Status::error("cannot write {}: it exists, and is not a plain file", path_);
  } else if (if_exists_ == IfExists::kRefuse) {
    note_error(EEXIST);
  }
}

void OutputFile::note_error(int error) {
  if (status_) status_ = Status::error("cannot write {}: {}", path_, std::strerror(error));
}

void OutputFile::write(std::string_view bytes) {
  while (status_ && !bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
      size_ += written;
    } else if (errno != EINTR) {
      note_error(errno);
    }
  }
}

Status OutputFile::commit() {
  if (status_ && close(std::exchange(descriptor_, -1)) != 0) note_error(errno);
  if (status_) check_name();
  if (status_ && rename(partial_path_.c_str(), path_.c_str()) != 0) note_error(errno);
  if (status_) partial_path_.clear();
  return status_;
}

}  // namespace bromo
