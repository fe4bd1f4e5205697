#include "layout/flight_chunk.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "classfile/big_endian.h"

namespace bromo {
namespace {

constexpr std::string_view kMagicAndVersion{"FLR\0\0\2\0\1", 8};
constexpr uint64_t kMetadataEvent = 0;
constexpr uint64_t kCheckpointEvent = 1;
constexpr uint8_t kEndsFlush = 1;  // These two are a checkpoint's flags.
constexpr uint8_t kHasHeader = 2;
constexpr uint8_t kCompressedIntegers = 1;  // These two are the header's.
constexpr uint8_t kFinalChunk = 2;

struct Pool {
  uint64_t count = 0;
  std::string entries;
};
using Pools = std::map<uint64_t, Pool>;

// A size that damage has made too large ends the buffer.
Pools sort_into_pools(std::span<const std::string_view> buffers) {
  Pools pools;
  for (std::string_view rest : buffers) {
    for (ConstantPrefix prefix{}; rest.size() >= sizeof prefix; rest.remove_prefix(prefix.bytes)) {
      std::memcpy(&prefix, rest.data(), sizeof prefix);
      rest.remove_prefix(sizeof prefix);
      if (prefix.bytes > rest.size()) break;
      Pool& pool = pools[prefix.type];
      ++pool.count;
      pool.entries += rest.substr(0, prefix.bytes);
    }
  }
  return pools;
}

std::string start_body(uint64_t type, int64_t ticks) {
  std::string body;
  put_varint(body, type);
  put_varint(body, ticks);
  put_varint(body, 0);  // The duration.
  return body;
}

std::string checkpoint(FlightChunk& chunk, int64_t ticks, uint8_t flags, const Pools& pools) {
  std::string body = start_body(kCheckpointEvent, ticks);
  put_varint(body, chunk.last_checkpoint == 0 ? 0 : chunk.last_checkpoint - chunk.bytes);
  body += static_cast<char>(flags);
  put_varint(body, pools.size());
  for (const auto& [type, pool] : pools) {
    put_varint(body, type);
    put_varint(body, pool.count);
    body += pool.entries;
  }
  std::string event;
  put_event(event, body);
  chunk.last_checkpoint = chunk.bytes;
  chunk.bytes += event.size();
  return event;
}

std::string metadata_event(FlightChunk& chunk, const Segment& segment) {
  std::string body = start_body(kMetadataEvent, segment.time.ticks);
  put_varint(body, segment.metadata_version);
  body += segment.metadata;
  std::string event;
  put_event(event, body);
  chunk.metadata_version = segment.metadata_version;
  chunk.metadata_position = chunk.bytes;
  chunk.bytes += event.size();
  return event;
}

// The copy counts the checkpoint that holds it, so a trial finds that one's size first.
std::string header_checkpoint(FlightChunk& chunk, const Segment& segment, uint8_t flags) {
  const auto write = [&](FlightChunk& state, const FlightChunk& shown) {
    Pool pool{.count = 1};
    put_varint(pool.entries, 1);
    put_varint(pool.entries, kChunkHeaderBytes);
    pool.entries += chunk_header(shown);
    return checkpoint(state, segment.time.ticks, flags, {{segment.header_type, pool}});
  };
  FlightChunk after = chunk;
  write(after, chunk);
  return write(chunk, after);
}

}  // namespace

// Seven bits a byte, lowest first, but all eight in the ninth.
void put_varint(std::string& out, uint64_t value) {
  for (int left = 8; left > 0 && value >= 0x80; --left, value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

void put_big_endian(std::string& out, uint64_t value, size_t bytes) {
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
}

// The size includes its own bytes.
void put_event(std::string& out, std::string_view body) {
  size_t size_bytes = 1;
  while ((body.size() + size_bytes) >> (7 * size_bytes) != 0) ++size_bytes;
  put_varint(out, body.size() + size_bytes);
  out += body;
}

FlightChunk new_chunk(ChunkTime start) {
  return {.bytes = kChunkHeaderBytes,
          .start_nanos = start.nanos,
          .start_ticks = start.ticks,
          .generation = 1};
}

std::string chunk_header(const FlightChunk& chunk) {
  std::string header{kMagicAndVersion};
  for (const uint64_t word : {chunk.bytes, chunk.last_checkpoint, chunk.metadata_position})
    put_big_endian(header, word, sizeof word);
  for (const int64_t word :
       {chunk.start_nanos, chunk.duration_nanos, chunk.start_ticks, kTicksPerSecond})
    put_big_endian(header, word, sizeof word);
  header += static_cast<char>(chunk.generation);
  put_big_endian(header, kCompressedIntegers | (chunk.is_final ? kFinalChunk : 0), 3);
  return header;
}

FlightChunk read_chunk_header(std::string_view header) {
  if (header.size() < kChunkHeaderBytes || !header.starts_with(kMagicAndVersion)) return {};
  const auto* bytes = reinterpret_cast<const uint8_t*>(header.data());
  const auto word = [&](size_t index) { return classfile::read_u8(bytes + 8 * index); };
  return {.bytes = word(1),
          .last_checkpoint = word(2),
          .metadata_position = word(3),
          .start_nanos = static_cast<int64_t>(word(4)),
          .duration_nanos = static_cast<int64_t>(word(5)),
          .start_ticks = static_cast<int64_t>(word(6)),
          .generation = bytes[kChunkGenerationOffset],
          .is_final = (bytes[kChunkHeaderBytes - 1] & kFinalChunk) != 0};
}

std::string end_segment(FlightChunk& chunk, const Segment& segment, SegmentEnd end) {
  chunk.bytes += segment.event_bytes;
  chunk.duration_nanos = std::max<int64_t>(1, segment.time.nanos - chunk.start_nanos);
  std::string tail;
  const Pools pools = sort_into_pools(segment.constants);
  if (!pools.empty() || chunk.last_checkpoint == 0)
    tail += checkpoint(chunk, segment.time.ticks, 0, pools);
  if (chunk.metadata_position == 0 || chunk.metadata_version != segment.metadata_version)
    tail += metadata_event(chunk, segment);
  if (end == SegmentEnd::kSpill) return tail;

  constexpr uint8_t kLastGeneration = 254;
  const bool is_flush = end == SegmentEnd::kFlush;
  chunk.generation = is_flush ? chunk.generation % kLastGeneration + 1 : 0;
  return tail + header_checkpoint(chunk, segment, kHasHeader | (is_flush ? kEndsFlush : 0));
}

}  // namespace bromo
