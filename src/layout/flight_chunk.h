// The JDK's format of a chunk of a recording.
//
//   header | segment | segment | ...
//
// A segment is events, a checkpoint with the constants that they name, and the metadata if that has
// changed. A checkpoint with a copy of the header may end it, for readers that get only a stream.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "layout/flight_record.h"

namespace bromo {

inline constexpr size_t kChunkHeaderBytes = 68;
inline constexpr size_t kChunkGenerationOffset = 64;
inline constexpr char kChunkHeaderIsChanging = '\xFF';  // In place of the generation.
inline constexpr int64_t kTicksPerSecond = 1'000'000'000;

void put_varint(std::string& out, uint64_t value);
void put_big_endian(std::string& out, uint64_t value, size_t bytes);
// `body` starts with the event's type.
void put_event(std::string& out, std::string_view body);

FlightChunk new_chunk(ChunkTime start);
std::string chunk_header(const FlightChunk& chunk);

// The header's numbers, or a size of 0 if it is not that of a chunk.
FlightChunk read_chunk_header(std::string_view header);

enum class SegmentEnd : uint8_t {
  kSpill,  // Readers do not see it yet.
  kFlush,
  kChunk,
};

struct Segment {
  uint64_t event_bytes;
  std::span<const std::string_view> constants;  // Each is part of a buffer of constants.
  std::string_view metadata;
  uint64_t metadata_version;
  uint64_t header_type;
  ChunkTime time;
};

// Returns what follows the segment's events, and moves `chunk` past all of it.
std::string end_segment(FlightChunk& chunk, const Segment& segment, SegmentEnd end);

}  // namespace bromo
