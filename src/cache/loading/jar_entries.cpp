#include "cache/loading/jar_entries.h"

#include <algorithm>

#include "base/digest.h"
#include "base/log/log.h"
#include "cache/application/stand_ins.h"
#include "cache/loading/load_order.h"
#include "cache/loading/read_ahead.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

using linker::BootClass;
using linker::BootField;
using linker::BootMethod;

constinit BootClass jar_resource_class{"jdk/internal/loader/URLClassPath$JarLoader$1"};

constinit BootClass resource_class{"jdk/internal/loader/Resource"};
BootField cached_stream{resource_class, "cis"};
BootMethod open_stream{resource_class, "cachedInputStream", "()Ljava/io/InputStream;"};
BootMethod content_length{resource_class, "getContentLength", "()I"};

constinit BootClass stream_class{"java/io/InputStream"};
BootMethod read_stream{stream_class, "read", "([BII)I"};
BootMethod close_stream{stream_class, "close", "()V"};

constinit BootClass filter_class{"java/io/FilterInputStream"};
BootField filtered_stream{filter_class, "in"};

constinit BootClass inflater_stream_class{"java/util/zip/InflaterInputStream"};
BootField input_buffer{inflater_stream_class, "buf"};
constinit BootClass entry_stream_class{"java/util/zip/ZipFile$ZipFileInflaterInputStream"};

constinit BootClass packed_stream_class{"java/util/zip/ZipFile$ZipFileInputStream"};
BootField stream_zip{packed_stream_class, "this$0"};
BootField stream_start{packed_stream_class, "startingPos"};  // 0 until the first read.
BootField stream_remaining{packed_stream_class, "rem"};

constinit BootClass zip_class{"java/util/zip/ZipFile"};
BootField zip_path{zip_class, "filePath"};

Method* library_reader = nullptr;

// An agent may have changed how an entry is read, say to decrypt it.
bool reads_as_usual() {
  for (BootClass* each : {&resource_class, &inflater_stream_class, &entry_stream_class}) {
    const Class* type = each->if_loaded();
    if (type == nullptr || type->is_redefined) return false;
  }
  return true;
}

// Whether the stream would inflate all of one entry from a single read into its buffer.
bool is_plain_entry(Ref stream) {
  if (!entry_stream_class.is_instance(stream) || !reads_as_usual()) return false;
  const Ref packed = filtered_stream.get(stream);
  return stream_start.at<int64_t>(packed) == 0 &&
         stream_remaining.at<int64_t>(packed) == heap::array_length(input_buffer.get(stream));
}

// The stream's buffer holds the deflated entry.
bool inflate_entry(Ref stream, std::span<std::byte> into) {
  const auto packed = std::as_bytes(heap::elements<int8_t>(input_buffer.get(stream)));
  const uint64_t packed_digest = digest(packed);
  const std::optional<uint64_t> ready = copy_inflated(packed_digest, into);
  if (!ready && !inflate_whole(packed, into)) return false;
  const Ref packed_stream = filtered_stream.get(stream);
  note_class_source(
      {.file_digest = ready ? *ready : digest(into),
       .bytes = static_cast<uint32_t>(into.size()),
       .packed_digest = packed_digest,
       .packed_offset = static_cast<uint64_t>(stream_start.at<int64_t>(packed_stream)),
       .packed_bytes = packed.size()},
      linker::string_to_utf8(zip_path.get(stream_zip.get(packed_stream))));
  return true;
}

// Uses the stream up. Returns null if the entry is short or damaged.
Throws<Handle> read_whole(Thread& thread, Handle stream, int32_t length) {
  const Handle buffer = input_buffer.get(thread, stream);
  const int32_t packed_bytes = heap::array_length(buffer);
  const auto count =
      read_stream.call(thread, {filtered_stream.get(thread, stream), buffer, 0, packed_bytes});
  if (!count) return count.thrown();
  const auto bytes =
      heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kByte), length);
  if (!bytes) return bytes;
  const bool is_whole =
      count->as_int() == packed_bytes &&
      inflate_entry(stream.peek(), std::as_writable_bytes(heap::elements<int8_t>(*bytes)));
  if (!close_stream.call(thread, {stream})) return thread.thrown();
  return is_whole ? *bytes : Handle{};
}

}  // namespace

void link_jar_reader(Address stand_in) {
  const Class* user = jar_resource_class.if_loaded();
  if (user == nullptr) return;
  library_reader = link_stand_in(*user, "getBytes", "getBytes", stand_in);
  // Code that calls a stand-in cannot be cached, and the loaders' code should be.
  if (Method* caller = linker::find_declared_method(*user, "getBytes", "()[B"))
    caller->is_dont_inline = true;
}

Throws<Handle> read_jar_entry(Thread& thread, Handle resource) {
  const auto stream = open_stream.call(thread, {resource});
  if (!stream) return stream.thrown();
  const auto length = content_length.call(thread, {resource});
  if (!length) return length.thrown();
  if (length->as_int() > 0 && std::cmp_less_equal(length->as_int(), ClassSource::kMaxBytes) &&
      is_plain_entry(stream->as_handle().peek())) {
    const auto bytes = read_whole(thread, stream->as_handle(), length->as_int());
    if (!bytes || !bytes->is_null()) return bytes;
    log(LogTag::kCache, "A jar's entry is left to the library, as it does not inflate");
    cached_stream.set(resource, {});
  }
  const JavaValue arguments[] = {resource};
  const auto bytes = call_java(thread, *library_reader, arguments);
  if (!bytes) return bytes.thrown();
  return bytes->as_handle();
}

}  // namespace bromo::cache
