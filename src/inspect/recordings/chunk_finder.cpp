#include "inspect/recordings/chunk_finder.h"

#include "base/format.h"
#include "inspect/recordings/encoding.h"
#include "layout/flight_chunk.h"

namespace bromo::inspect::jfr {
namespace {

// The chunk has the events that its header promises, as far as the file goes.
std::optional<ChunkExtent> read_header(std::string_view file, size_t offset) {
  ByteReader in{file.substr(offset)};
  const bool has_magic = in.take(kMagic.size()) == kMagic;
  const uint16_t major_version = in.u2();
  in.u2();
  const uint64_t size = in.u8();
  const auto take_signed = [&] { return static_cast<int64_t>(in.u8()); };
  ChunkExtent chunk{
      offset,        {},           false, in.u8(), in.u8(), take_signed(), take_signed(),
      take_signed(), take_signed()};
  in.u4();  // Its state. One that is still being written is whole up to its size.
  const bool has_sound_times = chunk.start_nanos >= 0 && chunk.duration_nanos >= 0 &&
                               chunk.duration_nanos <= INT64_MAX - chunk.start_nanos &&
                               chunk.ticks_per_second > 0;
  if (in.has_failed() || !has_magic || major_version != 2 || size < kChunkHeaderBytes ||
      !has_sound_times)
    return std::nullopt;
  chunk.events = in.rest().substr(0, size - kChunkHeaderBytes);
  chunk.is_cut = chunk.events.size() < size - kChunkHeaderBytes;
  return chunk;
}

// A chunk holds copies of its header. Only from the original do the positions lead to their events.
bool starts_chunk(std::string_view file, size_t offset) {
  const auto chunk = read_header(file, offset);
  const auto leads_to = [&](uint64_t position, TypeId type) {
    std::string_view from_there =
        chunk->events.substr(std::min(position - kChunkHeaderBytes, chunk->events.size()));
    const auto event = take_event(from_there);
    return event && event->type == type;
  };
  return chunk && leads_to(chunk->last_checkpoint, kCheckpointEvent) &&
         leads_to(chunk->last_metadata, kMetadataEvent);
}

// The size of the file if there is none.
size_t find_header(std::string_view file, size_t from) {
  while ((from = file.find(kMagic, from)) != std::string_view::npos && !starts_chunk(file, from))
    ++from;
  return std::min(from, file.size());
}

}  // namespace

std::vector<ChunkExtent> find_chunks(std::string_view file, std::string_view name,
                                     heapwalk::Caveats& caveats) {
  std::vector<ChunkExtent> chunks;
  for (size_t offset = 0; offset < file.size();) {
    auto chunk = read_header(file, offset);
    if (!chunk) {
      const size_t next = find_header(file, offset);
      caveats.push_back(
          format("{} has no readable chunk from byte {:L} to {:L}.", name, offset, next));
      offset = next;
      continue;
    }
    const size_t start = offset + kChunkHeaderBytes;
    offset = start + chunk->events.size();
    // One that was cut may have been followed by others.
    if (chunk->is_cut || (offset != file.size() && !read_header(file, offset))) {
      const size_t next = find_header(file, start);
      chunk->is_cut |= next < offset;
      offset = std::min(offset, next);
      chunk->events = file.substr(start, offset - start);
    }
    chunks.push_back(*chunk);
  }
  return chunks;
}

}  // namespace bromo::inspect::jfr
