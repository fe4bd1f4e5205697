#include "vm/options/java_home.h"

#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/check.h"
#include "classfile/format/parser.h"
#include "linker/loaders/runtime_image.h"

namespace bromo::vm {

// The real path is the one that counts: the library may have been loaded through a link to it, or
// to one of its folders, and an image holds a copy of the library even where all else is linked.
std::string find_java_home() {
  Dl_info library{};
  BROMO_CHECK(dladdr(reinterpret_cast<void*>(&find_java_home), &library) != 0);
  char real_path[PATH_MAX];
  std::string path =
      realpath(library.dli_fname, real_path) != nullptr ? real_path : library.dli_fname;
  for (int level = 0; level < 3; ++level) {  // Strips lib/server/libjvm.so.
    path.resize(std::min(path.rfind('/'), path.size()));
  }
  return path;
}

std::string class_library_version() {
  const std::string bytes = linker::read_from_java_base("java/lang/VersionProps.class");
  classfile::ClassFile file;
  const std::span data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  if (classfile::parse(data, {.trusted = true}, file)) fatal("the class library has no version");
  for (const classfile::FieldInfo& field : file.fields) {
    if (file.pool().utf8(field.name) == "java_runtime_version" && field.constant_value != 0) {
      return std::string{file.pool().string(field.constant_value)};
    }
  }
  fatal("the class library's VersionProps.java_runtime_version is missing");
}

}  // namespace bromo::vm
