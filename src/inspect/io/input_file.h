// A heap dump or a recording, mapped into memory. One that is gzipped is unpacked first.
#pragma once

#include "heapwalk/objects/memory.h"
#include "inspect/io/temporary_file.h"

namespace bromo::inspect {

// Whether the file starts with these bytes, once it is unpacked. False if it cannot be read.
bool file_starts_with(const std::string& path, std::string_view magic);

class InputFile : Immovable {
 public:
  // Fails with the cause. Of damaged compressed data it gives what comes before, and a caveat.
  InputFile(const std::string& path, heapwalk::Caveats& caveats);
  explicit InputFile(const TemporaryFile& file) { map("a temporary file", file.descriptor()); }
  ~InputFile();

  std::string_view bytes() const { return bytes_; }

 private:
  void map(const std::string& path, int descriptor);

  std::string_view bytes_;
};

}  // namespace bromo::inspect
