// Files that are only an accelerator, so every failure is just a result.
#pragma once

#include <sys/stat.h>

#include <span>
#include <string>

#include "base/function_ref.h"
#include "base/units.h"

namespace bromo::cache {

// A regular file, open for reading.
class InputFile : Immovable {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();

  bool is_open() const { return descriptor_ >= 0; }
  const struct stat& status() const { return status_; }
  int descriptor() const { return descriptor_; }
  size_t size() const { return status_.st_size; }

  bool read(size_t offset, std::span<std::byte> into) const;
  // Puts a private, writable view in place of what is at `address`. `address` and `offset` are
  // page-aligned.
  bool map_at(Address address, size_t offset, size_t bytes) const;
  // Maps the start of the file read-only; empty on failure. `unmap` ends the view.
  std::span<const std::byte> map(size_t bytes) const;
  static void unmap(std::span<const std::byte> view);

 private:
  int descriptor_;
  struct stat status_{};
};

bool write_all(int descriptor, std::span<const std::byte> bytes);

// Replaces a file atomically: readers see the old file or all that `write` puts in the descriptor,
// however the writer ends. `modified_at` is in seconds; 0 is now.
bool replace_file(const std::string& path, mode_t mode, FunctionRef<bool(int)> write,
                  time_t modified_at = 0);

}  // namespace bromo::cache
