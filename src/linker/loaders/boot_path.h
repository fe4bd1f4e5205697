// Where the boot loader finds class files: patches, the runtime image and the append path.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "linker/tables/parsed_class.h"

namespace bromo::linker {

void open_boot_path();

bool is_jar(std::string_view path);

// Extends the boot path for an agent. The world is stopped.
void append_to_boot_path(std::string_view path);

struct BootClassFile {
  std::vector<uint8_t> bytes;
  std::string_view source;
  bool is_from_image;
  std::unique_ptr<ParsedClass> parsed = {};  // If set, it has the bytes instead.
};

// Reaches no safepoint.
std::optional<BootClassFile> find_boot_class_file(std::string_view class_name);

}  // namespace bromo::linker
