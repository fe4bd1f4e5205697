// A file that only its owner may read, and that appears under its name only once it is whole.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "base/units.h"

namespace bromo {

enum class IfExists : uint8_t { kRefuse, kReplace };

// After the first failure, the later steps do nothing.
class OutputFile : Immovable {
 public:
  OutputFile(std::string path, IfExists if_exists);
  // Removes what was written, unless it has been committed.
  ~OutputFile();

  void write(std::string_view bytes);
  Status commit();

  const Status& status() const { return status_; }
  const std::string& path() const { return path_; }
  // Empty unless a partly written file exists.
  const std::string& partial_path() const { return partial_path_; }
  size_t size() const { return size_; }

 private:
  void check_name();
  void note_error(int error);

  std::string path_;
  IfExists if_exists_;
  std::string partial_path_;
  int descriptor_ = -1;
  size_t size_ = 0;
  Status status_;
};

}  // namespace bromo
