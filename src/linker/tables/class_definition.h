// What a loader gives the VM in order to define a class.
#pragma once

#include <span>
#include <string_view>

#include "layout/metadata/class.h"
#include "threads/handle.h"

namespace bromo::linker {

struct ClassDefinition {
  std::span<const uint8_t> bytes;  // Outside the Java heap. The VM copies them.
  std::string_view name;           // Empty if the caller expects none in particular.
  Handle protection_domain;
  Handle class_data;
  std::string_view source;  // For the log.

  // The remaining fields are for hidden classes.
  bool is_hidden = false;
  bool is_strong = false;      // The class lives as long as its loader.
  bool is_privileged = false;  // The VM honours its annotations whatever the loader.
  Class* nest_host = nullptr;
};

}  // namespace bromo::linker
