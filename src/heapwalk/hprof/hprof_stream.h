// The framing of an HPROF file: big-endian numbers, in records that start with their length.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "base/os/output_file.h"

struct libdeflate_compressor;

namespace bromo::heapwalk {

class HprofStream : Immovable {
 public:
  // A record's length has 32 bits, and some readers take it as signed.
  static constexpr size_t kMaxPartBytes = INT32_MAX;

  // Level 0 does not compress. The others write gzip, a member for each block.
  HprofStream(OutputFile& file, int gzip_level);
  ~HprofStream();

  void begin_record(uint8_t tag, size_t bytes);
  // Starts a part of the heap dump, which has `bytes` after its tag. Parts share segments.
  void begin_part(uint8_t tag, size_t bytes) {
    if (segment_ == kNoSegment || bytes >= kBlockBytes - used_) [[unlikely]]
      begin_segment(bytes + 1);
    put(tag);
  }
  void finish();

  template <typename Number>
  void put(Number value) {
    if (used_ + sizeof value > kBlockBytes) [[unlikely]]
      flush();
    store(&block_[used_], value);
    used_ += sizeof value;
  }
  void put_bytes(std::string_view bytes);

 private:
  static constexpr size_t kBlockBytes = kMiB;
  static constexpr size_t kNoSegment = SIZE_MAX;

  template <typename Number>
  static void store(char* to, Number value) {
    const uint64_t swapped = __builtin_bswap64(uint64_t{value} << (64 - 8 * sizeof value));
    std::memcpy(to, &swapped, sizeof value);
  }

  void begin_segment(size_t first_part_bytes);
  void end_segment();
  void flush();

  OutputFile& file_;
  libdeflate_compressor* compressor_;
  std::vector<char> block_;
  std::vector<char> compressed_;
  size_t used_ = 0;
  size_t segment_ = kNoSegment;  // Where the parts start of a segment whose length is still open.
};

}  // namespace bromo::heapwalk
