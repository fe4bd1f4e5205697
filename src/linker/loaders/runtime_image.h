// The file lib/modules, which holds the class library. The JDK's own libjimage reads it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "base/status.h"

namespace bromo::linker {

// Returns an error for a class library of another Java version.
Status open_runtime_image();

const std::string& runtime_image_path();

// Reads a module's file into the memory that `allocate` gives.
std::optional<std::span<const uint8_t>> read_from_image(
    const char* module, const std::string& file, FunctionRef<std::span<uint8_t>(size_t)> allocate);
// Called once a class has its own copy of a class file from the image, whoever read the file. The
// image's pages leave the resident set from time to time, since few are read twice.
void note_copied_from_image(size_t bytes);
// Whether the address is in the image's mapping, which the library's loaders read too.
bool lies_in_image(const void* bytes);
// Returns "" if java.base has no such file.
std::string read_from_java_base(const std::string& file);

}  // namespace bromo::linker
