// Lets another thread parse a class file before a loader defines it.
#pragma once

#include <memory>

#include "linker/tables/class_versions.h"

namespace bromo::linker {

struct ParsedClass {
  std::vector<uint8_t> bytes;
  uint64_t file_digest = 0;
  classfile::ClassFile file;  // Borrows `bytes`.
  bool is_format_checked = false;
  PoolTexts texts;
};

// All hooks are set before any Java code runs, or none. They reach no safepoint.
struct ReadAheadHooks {
  // Returns null unless the class file with that digest is waiting.
  std::unique_ptr<ParsedClass> (*take)(uint64_t file_digest) = nullptr;
  // The same for a class of the runtime image, which nobody then has to read.
  std::unique_ptr<ParsedClass> (*take_from_image)(std::string_view module,
                                                  std::string_view name) = nullptr;
  // The thread that has allocated a parsed class frees it most cheaply.
  void (*give_back)(std::unique_ptr<ParsedClass> parsed) = nullptr;
  void (*note_image_class)(std::string_view module, std::string_view name, size_t bytes) = nullptr;
};

inline ReadAheadHooks read_ahead_hooks;

}  // namespace bromo::linker
