#include "cache/loading/inflated_classes.h"

#include <algorithm>

#include "base/log/log.h"
#include "cache/application/stand_ins.h"
#include "cache/application/store.h"
#include "cache/loading/jar_search.h"
#include "cache/loading/load_order.h"
#include "cache/loading/read_ahead.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

constinit linker::BootClass inflater_class{"java/util/zip/Inflater"};
linker::BootField bytes_read{inflater_class, "bytesRead"};

// The library's result has the bytes read, the bytes written and whether the stream has ended.
constexpr int kWrittenShift = 31;
constexpr int64_t kCountMask = (int64_t{1} << kWrittenShift) - 1;
constexpr int64_t kFinished = int64_t{1} << 62;

constexpr uint8_t kClassMagic[] = {0xCA, 0xFE, 0xBA, 0xBE};
constexpr int8_t kEmptyStream[] = {3, 0};

Method* library_inflater = nullptr;

std::span<std::byte> bytes_of(ByteRange range) {
  return std::as_writable_bytes(heap::elements<int8_t>(range.array))
      .subspan(range.offset, range.length);
}

// An Inflater that expects zlib's header refuses any other start in the same way as `kEmptyStream`.
bool may_have_zlib_header(std::span<const std::byte> packed) {
  constexpr int kHeaderCheck = 31;
  return (std::to_integer<int>(packed[0]) << 8 | std::to_integer<int>(packed[1])) % kHeaderCheck ==
         0;
}

class Inflation {
 public:
  Inflation(Thread& thread, Handle inflater, int64_t stream, ByteRange output)
      : thread_{thread}, inflater_{inflater}, stream_{stream}, output_{output} {}

  Throws<int64_t> call_zlib(ByteRange input) {
    const JavaValue arguments[] = {inflater_,    stream_,       input.array,    input.offset,
                                   input.length, output_.array, output_.offset, output_.length};
    const auto result = call_java(thread_, *library_inflater, arguments);
    if (!result) return result.thrown();
    return result->as_long();
  }

  Throws<int64_t> begin_stream(ByteRange input) {
    const uint64_t packed_digest = digest(bytes_of(input));
    const auto result = recall_or_inflate(input, packed_digest);
    if (result && has_class_file(*result)) {
      note_unlocated_source(packed_digest, bytes_of(input));
    }
    return result;
  }

 private:
  Throws<int64_t> recall_or_inflate(ByteRange input, uint64_t packed_digest) {
    const std::optional<size_t> size = announce_entry(packed_digest);
    if (!size || std::cmp_greater(*size, output_.length) || may_have_zlib_header(bytes_of(input))) {
      return call_zlib(input);
    }
    std::vector<std::byte> file(*size);
    if (copy_inflated(packed_digest, file) != size) return call_zlib(input);
    // The empty stream takes zlib to its end, or gets the error that the real one would.
    const auto empty = heap::allocate_array(
        thread_, linker::primitive_array_class(ValueKind::kByte), std::size(kEmptyStream));
    if (!empty) return empty.thrown();
    std::ranges::copy(kEmptyStream, heap::elements<int8_t>(*empty).begin());
    if (!call_zlib({*empty, 0, std::size(kEmptyStream)})) return thread_.thrown();
    std::ranges::copy(file, bytes_of(output_).begin());
    log(LogTag::kCache, "Already inflated: {} bytes", *size);
    return kFinished | static_cast<int64_t>(*size) << kWrittenShift | input.length;
  }

  // A stream that has neither ended nor filled the buffer was not given whole.
  bool has_class_file(int64_t result) const {
    const int64_t written = result >> kWrittenShift & kCountMask;
    return ((result & kFinished) != 0 || written == output_.length) &&
           std::cmp_greater(written, sizeof kClassMagic) &&
           std::ranges::equal(bytes_of(output_).first(sizeof kClassMagic),
                              std::as_bytes(std::span{kClassMagic}));
  }

  Thread& thread_;
  Handle inflater_;
  int64_t stream_;
  ByteRange output_;
};

}  // namespace

void link_inflater(Address stand_in) {
  if (store == nullptr || inflater_class.if_loaded() == nullptr) return;
  library_inflater =
      link_stand_in(*inflater_class.if_loaded(), "inflate", "inflateBytesBytes", stand_in);
}

Throws<int64_t> inflate_bytes(Thread& thread, Handle inflater, int64_t stream, ByteRange input,
                              ByteRange output) {
  Inflation inflation{thread, inflater, stream, output};
  const bool may_be_class = bytes_read.at<int64_t>(inflater.peek()) == 0 &&
                            std::cmp_greater_equal(input.length, kEntryHeadBytes) &&
                            std::cmp_less_equal(input.length, ClassSource::kMaxBytes);
  return may_be_class ? inflation.begin_stream(input) : inflation.call_zlib(input);
}

}  // namespace bromo::cache
