#include "cache/loading/jar_entries.h"

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/digest.h"
#include "base/log/log.h"
#include "cache/application/stand_ins.h"
#include "cache/loading/load_order.h"
#include "cache/loading/read_ahead.h"
#include "cache/loading/zip_format.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

using linker::BootClass;
using linker::BootField;

// A local header's extra field is seldom longer.
constexpr size_t kUsualExtraBytes = 64;

constinit BootClass builtin_loader_class{"jdk/internal/loader/BuiltinClassLoader"};
constinit BootClass url_loader_class{"java/net/URLClassLoader"};
constinit BootClass resource_class{"jdk/internal/loader/Resource"};

constinit BootClass jar_resource_class{"jdk/internal/loader/URLClassPath$JarLoader$1"};
BootField resource_entry{jar_resource_class, "val$entry"};
BootField resource_loader{jar_resource_class, "this$0"};

constinit BootClass jar_loader_class{"jdk/internal/loader/URLClassPath$JarLoader"};
BootField loader_jar{jar_loader_class, "jar"};

constinit BootClass entry_class{"java/util/zip/ZipEntry"};
BootField entry_name{entry_class, "name"};
BootField entry_crc{entry_class, "crc"};
BootField entry_size{entry_class, "size"};

constinit BootClass jar_class{"java/util/jar/JarFile"};
BootField jar_verifier{jar_class, "jv"};
BootField jar_may_be_signed{jar_class, "verify"};

constinit BootClass zip_class{"java/util/zip/ZipFile"};
BootField zip_path{zip_class, "filePath"};
BootField zip_is_closed{zip_class, "closeRequested"};
BootField zip_resources{zip_class, "res"};
BootField last_found_name{zip_class, "lastEntryName"};
BootField last_found_position{zip_class, "lastEntryPos"};

constinit BootClass zip_resources_class{"java/util/zip/ZipFile$CleanableResource"};
BootField zip_source{zip_resources_class, "zsrc"};

constinit BootClass source_class{"java/util/zip/ZipFile$Source"};
BootField source_file{source_class, "zfile"};
BootField source_directory{source_class, "cen"};
BootField source_start{source_class, "locpos"};

constinit BootClass file_class{"java/io/RandomAccessFile"};
BootField file_descriptor{file_class, "fd"};
constinit BootClass descriptor_class{"java/io/FileDescriptor"};
BootField descriptor_number{descriptor_class, "fd"};

constinit BootClass packed_stream_class{"java/util/zip/ZipFile$ZipFileInputStream"};
constinit BootClass entry_stream_class{"java/util/zip/ZipFile$ZipFileInflaterInputStream"};
constinit BootClass inflater_stream_class{"java/util/zip/InflaterInputStream"};

// The classes whose code the stand-ins pass over.
constexpr BootClass* kBypassed[] = {
    &resource_class,      &jar_resource_class, &jar_class,
    &zip_class,           &source_class,       &file_class,
    &packed_stream_class, &entry_stream_class, &inflater_stream_class};

Method* library_reader = nullptr;
Method* library_mapper = nullptr;

// An agent may have changed how an entry is read, say to decrypt it.
bool reads_as_usual() {
  return std::ranges::all_of(kBypassed, [](BootClass* each) {
    return each->if_loaded() != nullptr && !each->if_loaded()->is_redefined;
  });
}

Ref jar_of(Ref resource) { return loader_jar.get(resource_loader.get(resource)); }

bool is_closed(Ref jar) { return load_acquire(zip_is_closed.at<bool>(jar)); }

struct Entry {
  int descriptor;
  uint64_t header_offset;
  uint32_t name_bytes;
  uint32_t packed_bytes;
  uint32_t file_bytes;
};

// Finds the deflated entry of an unsigned jar. The jar's lock is not held, so another thread may
// have looked up another entry since, or be closing the jar.
std::optional<Entry> find_plain_entry(Ref resource) {
  const Ref jar = jar_of(resource);
  const Ref entry = resource_entry.get(resource);
  if (!reads_as_usual() || &class_of(jar) != jar_class.if_loaded() ||
      jar_may_be_signed.at<bool>(jar) || !jar_verifier.get(jar).is_null() ||
      last_found_name.get(jar) != entry_name.get(entry)) {
    return std::nullopt;
  }
  const Ref source = zip_source.get(zip_resources.get(jar));
  const Ref file = source.is_null() ? Ref{} : source_file.get(source);
  const Ref directory = source.is_null() ? Ref{} : source_directory.get(source);
  if (file.is_null() || directory.is_null()) return std::nullopt;
  const zip::CentralHeader header{std::as_bytes(heap::elements<int8_t>(directory))
                                      .subspan(load_relaxed(last_found_position.at<int32_t>(jar)))};
  if (header.method() != zip::kDeflated || header.crc() != entry_crc.at<int64_t>(entry) ||
      header.file_bytes() != entry_size.at<int64_t>(entry) || header.local_offset() == UINT32_MAX ||
      std::max(header.file_bytes(), header.packed_bytes()) > ClassSource::kMaxBytes) {
    return std::nullopt;
  }
  return Entry{descriptor_number.at<int32_t>(file_descriptor.get(file)),
               static_cast<uint64_t>(source_start.at<int64_t>(source) + header.local_offset()),
               header.name_bytes(), header.packed_bytes(), header.file_bytes()};
}

// The deflated bytes of an entry, read together with its local header.
class PackedEntry {
 public:
  bool read(const Entry& entry) {
    size_t start = zip::kLocalHeaderBytes + entry.name_bytes + kUsualExtraBytes;
    std::span<const std::byte> got = read_at(entry, start + entry.packed_bytes);
    const std::optional<size_t> found = zip::data_offset(got);
    if (!found) return false;
    if (std::exchange(start, *found) < *found) got = read_at(entry, start + entry.packed_bytes);
    if (got.size() < start + entry.packed_bytes) return false;
    bytes = got.subspan(start, entry.packed_bytes);
    offset = entry.header_offset + start;
    return true;
  }

  std::span<const std::byte> bytes;
  uint64_t offset = 0;

 private:
  std::span<const std::byte> read_at(const Entry& entry, size_t count) {
    buffer_ = std::make_unique_for_overwrite<std::byte[]>(count);
    const ssize_t got =
        pread(entry.descriptor, buffer_.get(), count, static_cast<off_t>(entry.header_offset));
    return {buffer_.get(), static_cast<size_t>(std::max<ssize_t>(got, 0))};
  }

  std::unique_ptr<std::byte[]> buffer_;
};

// Returns null if the entry is short or damaged, or the jar has been closed.
Throws<Handle> read_whole(Thread& thread, Handle resource, const Entry& entry) {
  PackedEntry packed;
  {
    const BlockedScope blocked{thread};
    if (!packed.read(entry)) return Handle{};
  }
  if (is_closed(jar_of(resource.peek()))) return Handle{};
  const auto bytes = heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kByte),
                                          static_cast<int32_t>(entry.file_bytes));
  if (!bytes) return bytes;
  const std::span<std::byte> into = std::as_writable_bytes(heap::elements<int8_t>(*bytes));
  const ClassSource source{
      .digest = digest(packed.bytes), .bytes = entry.packed_bytes, .offset = packed.offset};
  if (copy_inflated(source.digest, into) != into.size() &&
      inflate_whole(packed.bytes, into) != into.size()) {
    return Handle{};
  }
  note_class_source(source, linker::string_to_utf8(zip_path.get(jar_of(resource.peek()))));
  return bytes;
}

Throws<Handle> call_library(Thread& thread, Method& method, Handle resource) {
  const JavaValue arguments[] = {resource};
  const auto result = call_java(thread, method, arguments);
  if (!result) return result.thrown();
  return result->as_handle();
}

}  // namespace

void link_jar_reader(Address read_jar_entry, Address map_resource) {
  if (!reads_as_usual()) return;
  library_reader =
      link_stand_in(*jar_resource_class.if_loaded(), "getBytes", "getBytes", read_jar_entry);
  for (BootClass* user : {&builtin_loader_class, &url_loader_class}) {
    if (user->if_loaded() == nullptr) continue;
    if (Method* named =
            link_stand_in(*user->if_loaded(), "defineClass", "getByteBuffer", map_resource))
      library_mapper = named;
  }
}

Throws<Handle> read_jar_entry(Thread& thread, Handle resource) {
  if (const std::optional<Entry> entry = find_plain_entry(resource.peek())) {
    const auto bytes = read_whole(thread, resource, *entry);
    if (!bytes || !bytes->is_null()) return bytes;
    log(LogTag::kCache, "A jar's entry is left to the library, as it does not inflate");
  }
  return call_library(thread, *library_reader, resource);
}

// The library opens a stream to see whether it has a buffer, which that of a jar's entry never has.
Throws<Handle> map_resource(Thread& thread, Handle resource) {
  const Class& type = class_of(resource.peek());
  if (&type == jar_resource_class.if_loaded() && reads_as_usual()) return Handle{};
  return call_library(thread, *select_method(type, *library_mapper, Dispatch::kVirtual), resource);
}

}  // namespace bromo::cache
