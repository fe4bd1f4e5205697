#include "cache/platform_id.h"

#include "base/digest.h"
#include "base/os/build_id.h"
#include "cache/file.h"
#include "layout/objects/object.h"
#include "linker/loaders/runtime_image.h"

namespace bromo::cache {
namespace {

// The runtime image is too large to read at each start. It begins with the names of all its files
// and the offset of each one's record, and has the version of the JDK in the one class read here.
uint64_t library_id() {
  const InputFile image{linker::runtime_image_path()};
  std::byte start[4 * kKiB]{};
  image.read(0, start);
  return digest(linker::read_from_java_base("java/lang/VersionProps.class"),
                digest(start, image.size()));
}

}  // namespace

uint64_t platform_id() {
  static const uint64_t id = (library_id() ^ build_id()) + reference_scale();
  return id;
}

}  // namespace bromo::cache
