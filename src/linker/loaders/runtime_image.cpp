#include "linker/loaders/runtime_image.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>

#include "base/atomic.h"
#include "base/format.h"
#include "base/options/options.h"
#include "base/os/os.h"

namespace bromo::linker {
namespace {

constexpr int kJavaVersion = 25;
// A class file's major version lies in this byte, and exceeds its Java version by this much.
constexpr size_t kVersionByte = 7;
constexpr int kVersionBias = 44;

[[clang::no_destroy]] std::string path;
void* image = nullptr;
int64_t (*find_resource)(void* image, const char* module, const char* version, const char* name,
                         int64_t* size) = nullptr;
int64_t (*get_resource)(void* image, int64_t location, void* buffer, int64_t size) = nullptr;

const char* (*module_of_package)(void* image, const char* package) = nullptr;

constexpr size_t kBytesBetweenDiscards = 512 * kKiB;
size_t copied_bytes = 0;

// Returns libjimage's mapping of the image. It maps the whole file for good, and the names that it
// gives out lie there. Returns an empty span if that is not so: only a shared view of a file loses
// nothing when its pages are discarded.
std::span<const std::byte> find_mapping() {
  const Address inside = address_of(module_of_package(image, "java/lang"));
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return {};
  Address start = 0;
  Address end = 0;
  char access[5] = {};
  while (std::fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, access) == 3) {
    if (inside < end) break;
  }
  std::fclose(maps);
  if (inside - start >= end - start || std::string_view{access} != "r--s") return {};
  return {at_address<const std::byte>(start), end - start};
}

std::span<const std::byte> mapping() {
  static const std::span<const std::byte> found = find_mapping();
  return found;
}

template <typename Function>
bool bind(Function*& function, void* library, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace

Status open_runtime_image() {
  const std::string& home = options().java_home;
  void* library = dlopen((home + "/lib/libjimage.so").c_str(), RTLD_LAZY);
  void* (*open)(const char* path, int* error) = nullptr;
  if (library == nullptr || !bind(open, library, "JIMAGE_Open") ||
      !bind(find_resource, library, "JIMAGE_FindResource") ||
      !bind(module_of_package, library, "JIMAGE_PackageToModule") ||
      !bind(get_resource, library, "JIMAGE_GetResource")) {
    return Status::error("{} is not the home of a JDK {}: {}", home, kJavaVersion, dlerror());
  }
  path = home + "/lib/modules";
  // libjimage crashes if it has no room to map the file, so the VM tries first.
  if (struct stat file{}; stat(path.c_str(), &file) == 0 && file.st_size != 0) {
    os::unmap_memory(os::map_memory(file.st_size, os::Access::kNone), file.st_size);
  }
  int error = 0;
  image = open(path.c_str(), &error);
  const std::string object = image == nullptr ? "" : read_from_java_base("java/lang/Object.class");
  if (object.size() <= kVersionByte) {
    return Status::error("{} is missing, damaged or not the class library of Java {}", path,
                         kJavaVersion);
  }
  const int version = object[kVersionByte] - kVersionBias;
  if (version == kJavaVersion) return {};
  return Status::error("Bromo needs the class library of Java {}, but {} is that of Java {}",
                       kJavaVersion, path, version);
}

const std::string& runtime_image_path() { return path; }

std::optional<std::span<const uint8_t>> read_from_image(
    const char* module, const std::string& file, FunctionRef<std::span<uint8_t>(size_t)> allocate) {
  int64_t size = 0;
  const int64_t location = find_resource(image, module, "", file.c_str(), &size);
  if (location == 0) return std::nullopt;
  const std::span<uint8_t> buffer = allocate(size);
  get_resource(image, location, buffer.data(), size);
  return buffer;
}

void note_copied_from_image(size_t bytes) {
  const size_t before = fetch_add(copied_bytes, bytes);
  if (before / kBytesBetweenDiscards == (before + bytes) / kBytesBetweenDiscards) return;
  os::forget_file_pages(address_of(mapping().data()), mapping().size());
}

bool lies_in_image(const void* bytes) {
  return address_of(bytes) - address_of(mapping().data()) < mapping().size();
}

std::string read_from_java_base(const std::string& file) {
  std::string text;
  read_from_image("java.base", file, [&](size_t size) {
    text.resize(size);
    return std::span{reinterpret_cast<uint8_t*>(text.data()), size};
  });
  return text;
}

}  // namespace bromo::linker
