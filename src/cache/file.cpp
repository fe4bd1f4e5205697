#include "cache/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace bromo::cache {

bool write_all(int descriptor, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

InputFile::InputFile(const std::string& path)
    : descriptor_{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
  if (is_open() && (fstat(descriptor_, &status_) != 0 || !S_ISREG(status_.st_mode))) {
    close(std::exchange(descriptor_, -1));
  }
}

InputFile::~InputFile() {
  if (is_open()) close(descriptor_);
}

bool InputFile::read(size_t offset, std::span<std::byte> into) const {
  return pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)) ==
         std::ssize(into);
}

bool InputFile::map_at(Address address, size_t offset, size_t bytes) const {
  return mmap(at_address<void>(address), bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor_,
              static_cast<off_t>(offset)) != MAP_FAILED;
}

std::span<const std::byte> InputFile::map(size_t bytes) const {
  void* view = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (view == MAP_FAILED) return {};
  return {static_cast<const std::byte*>(view), bytes};
}

void InputFile::unmap(std::span<const std::byte> view) {
  munmap(const_cast<std::byte*>(view.data()), view.size());
}

bool replace_file(const std::string& path, mode_t mode, FunctionRef<bool(int)> write,
                  time_t modified_at) {
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  const timespec times[] = {{modified_at, 0}, {modified_at, 0}};
  const bool is_written = write(descriptor) && fchmod(descriptor, mode) == 0 &&
                          (modified_at == 0 || futimens(descriptor, times) == 0);
  if (close(descriptor) == 0 && is_written && rename(temporary.c_str(), path.c_str()) == 0) {
    return true;
  }
  unlink(temporary.c_str());
  return false;
}

}  // namespace bromo::cache
