// A log file, which is rotated when it is full or left over from an earlier run.
#pragma once

#include <cstdio>
#include <string>

#include "base/units.h"

namespace bromo {

class LogFile : Immovable {
 public:
  struct Rotation {
    uint64_t count = 5;  // Archived files, named PATH.0 and so on. With 0 there is only PATH.
    uint64_t bytes = 20 * kMiB;  // 0 is no limit.
  };

  // Returns null, with errno set, if the file cannot be opened.
  static LogFile* open(const std::string& path, Rotation rotation);

  // Only one thread at a time may write.
  void write(std::string_view text);
  void rotate();
  Rotation rotation() const { return rotation_; }

 private:
  LogFile(std::string path, Rotation rotation) : path_{std::move(path)}, rotation_{rotation} {}

  bool start_afresh();

  std::string path_;
  Rotation rotation_;
  std::FILE* stream_ = nullptr;
  uint64_t written_ = 0;
  uint64_t next_number_ = 0;
};

}  // namespace bromo
