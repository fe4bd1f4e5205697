// Nothing is ever patched once it has left the block, so the file can be compressed as it goes: a
// segment either fits the block, or holds one part, whose length is known.
#include "heapwalk/hprof/hprof_stream.h"

#include <libdeflate.h>

#include <algorithm>
#include <utility>

#include "heapwalk/hprof/hprof_format.h"

namespace bromo::heapwalk {
namespace {

constexpr size_t kRecordHeaderBytes = 9;

}  // namespace

HprofStream::HprofStream(OutputFile& file, int gzip_level)
    : file_{file},
      compressor_{gzip_level == 0 ? nullptr : libdeflate_alloc_compressor(gzip_level)},
      block_(kBlockBytes) {
  if (compressor_ != nullptr) {
    compressed_.resize(libdeflate_gzip_compress_bound(compressor_, kBlockBytes));
  }
}

HprofStream::~HprofStream() { libdeflate_free_compressor(compressor_); }

void HprofStream::begin_record(uint8_t tag, size_t bytes) {
  end_segment();
  put(tag);
  put(uint32_t{0});  // Microseconds since the header's time.
  put(static_cast<uint32_t>(bytes));
}

void HprofStream::begin_segment(size_t first_part_bytes) {
  finish();
  begin_record(hprof::kHeapDumpSegment, first_part_bytes);
  if (first_part_bytes <= kBlockBytes - kRecordHeaderBytes) segment_ = used_;
}

void HprofStream::end_segment() {
  if (segment_ == kNoSegment) return;
  store(&block_[segment_ - sizeof(uint32_t)], static_cast<uint32_t>(used_ - segment_));
  segment_ = kNoSegment;
}

void HprofStream::finish() {
  end_segment();
  flush();
}

void HprofStream::put_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    if (used_ == kBlockBytes) flush();
    const size_t count = bytes.copy(&block_[used_], kBlockBytes - used_);
    used_ += count;
    bytes.remove_prefix(count);
  }
}

void HprofStream::flush() {
  const size_t bytes = std::exchange(used_, 0);
  if (compressor_ == nullptr || bytes == 0) return file_.write({block_.data(), bytes});
  file_.write(
      {compressed_.data(), libdeflate_gzip_compress(compressor_, block_.data(), bytes,
                                                    compressed_.data(), compressed_.size())});
}

}  // namespace bromo::heapwalk
