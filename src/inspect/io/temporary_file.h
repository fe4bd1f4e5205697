// A nameless file for what is too large for private memory. The system can write its pages out when
// it is short, so inspecting a VM that fills its machine does not get that VM killed.
#pragma once

#include <string>

#include "base/units.h"

namespace bromo::inspect {

// Each step fails with the cause.
class TemporaryFile : Immovable {
 public:
  explicit TemporaryFile(size_t bytes = 0);
  ~TemporaryFile();

  void write_at(size_t offset, std::string_view bytes);
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail_to(const char* action) const;

  std::string folder_;
  int descriptor_;
};

}  // namespace bromo::inspect
