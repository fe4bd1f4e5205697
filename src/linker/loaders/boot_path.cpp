// Jars are read through the JDK's own libzip.
#include "linker/loaders/boot_path.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <deque>
#include <string>

#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "classfile/descriptor.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/loaders/runtime_image.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {
namespace {

using Bytes = std::optional<std::vector<uint8_t>>;

// Binds a function of libzip. That fails when, say, the process has no file descriptor left.
template <typename Function>
bool bind(Function*& function, const char* name) {
  const std::string path = options().java_home + "/lib/libzip.so";
  void* handle = dlopen(path.c_str(), RTLD_LAZY);
  function = handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
  if (function == nullptr) warn("Cannot load {} from {}: {}", name, path, dlerror());
  return function != nullptr;
}

// A directory or a jar. An entry that is missing or damaged has no classes.
class PathEntry {
 public:
  explicit PathEntry(std::string_view path) : path_{path} {
    struct stat status{};
    if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    void* (*open)(const char* path, char** message) = nullptr;
    if (!bind(open, "ZIP_Open") || !bind(find_, "ZIP_FindEntry") || !bind(read_, "ZIP_ReadEntry"))
      return;
    char* message = nullptr;
    jar_ = open(path_.c_str(), &message);
  }

  bool is_jar() const { return jar_ != nullptr; }

  Bytes read(const std::string& file) const {
    return jar_ != nullptr ? read_from_jar(file) : read_from_directory(file);
  }

  const std::string& path() const { return path_; }

 private:
  Bytes read_from_jar(const std::string& file) const {
    int size = 0;
    int name_length = 0;
    void* entry = find_(jar_, file.c_str(), &size, &name_length);
    if (entry == nullptr || size < 0) return {};
    std::string name(static_cast<size_t>(name_length) + 1, '\0');
    std::vector<uint8_t> buffer(size);
    return read_(jar_, entry, buffer.data(), name.data()) != 0 ? Bytes{std::move(buffer)} : Bytes{};
  }

  Bytes read_from_directory(const std::string& file) const {
    const int descriptor = open(format("{}/{}", path_, file).c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return {};
    Bytes bytes;
    struct stat status{};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
      std::vector<uint8_t> buffer(status.st_size);
      if (::read(descriptor, buffer.data(), buffer.size()) == status.st_size)
        bytes = std::move(buffer);
    }
    close(descriptor);
    return bytes;
  }

  std::string path_;
  void* jar_ = nullptr;
  void* (*find_)(void* jar, const char* name, int* size, int* name_length) = nullptr;
  uint8_t (*read_)(void* jar, void* entry, uint8_t* buffer, char* name) = nullptr;
};

struct SearchedEntry {
  std::string module;  // The module that it patches; empty on the append path.
  PathEntry entry;
};

struct BootPath {
  void add(const std::string& module, std::string_view search_path) {
    while (!search_path.empty()) {
      const std::string_view path = search_path.substr(0, search_path.find(':'));
      if (!path.empty()) entries.push_back({module, PathEntry{path}});
      search_path.remove_prefix(std::min(path.size() + 1, search_path.size()));
    }
  }

  std::optional<BootClassFile> search(std::string_view module, const std::string& file) const {
    for (const auto& [patched, entry] : entries) {
      if (patched != module) continue;
      if (Bytes bytes = entry.read(file))
        return BootClassFile{std::move(*bytes), entry.path(), false};
    }
    return {};
  }

  std::deque<SearchedEntry> entries;  // Entries never move: a BootClassFile borrows its source.
};

BootPath* boot_path;

const Module& boot_module_of(std::string_view class_name) {
  if (!java_base_is_defined()) return java_base();
  const Package* package = find_package(boot_loader(), classfile::package_of(class_name));
  return package == nullptr ? *boot_loader().unnamed_module : *package->module;
}

}  // namespace

void open_boot_path() {
  boot_path = new BootPath;
  for (const auto& [module, path] : options().module_patches) boot_path->add(module, path);
  for (const std::string& path : options().boot_append_path) boot_path->add("", path);
}

bool is_jar(std::string_view path) { return PathEntry{path}.is_jar(); }

void append_to_boot_path(std::string_view path) {
  boot_path->entries.push_back({"", PathEntry{path}});
}

std::optional<BootClassFile> find_boot_class_file(std::string_view class_name) {
  const Module& module = boot_module_of(class_name);
  if (!module.is_named() && boot_path->entries.empty()) return {};
  const std::string file = std::string{class_name} + ".class";
  if (!module.is_named()) return boot_path->search("", file);
  if (auto patched = boot_path->search(module.name->text(), file)) return patched;
  if (read_ahead_hooks.take_from_image != nullptr) {
    if (auto parsed = read_ahead_hooks.take_from_image(module.name->text(), class_name))
      return BootClassFile{{}, runtime_image_path(), true, std::move(parsed)};
  }
  std::vector<uint8_t> bytes;
  const auto allocate = [&](size_t size) {
    bytes.resize(size);
    return std::span{bytes};
  };
  if (!read_from_image(module.name->c_str(), file, allocate)) return {};
  note_copied_from_image(bytes.size());
  return BootClassFile{std::move(bytes), runtime_image_path(), true};
}

}  // namespace bromo::linker
