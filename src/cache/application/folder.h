// The folder of the application cache: whether to trust it, making it, and keeping it small.
#pragma once

#include <sys/stat.h>

#include <string>

namespace bromo::cache {

// Whether no user but this one and root can have written the file.
bool is_trusted_file(const struct stat& status);
// Whether no user but this one and root can replace a file in the folder, or a folder above it.
bool is_trusted_folder(const std::string& path);

// Returns the folder that the options name, or else the user's default; "" if there is none.
const std::string& cache_folder();
mode_t cache_file_mode();
// Returns false if the folder cannot be made, or is not to be trusted.
bool prepare_cache_folder();

// After a file of that size was written: deletes the least recently used files until the rest fit,
// and what killed writers have left. In a crowded folder, only some writers trim.
void trim_cache_folder(size_t written_bytes);

}  // namespace bromo::cache
