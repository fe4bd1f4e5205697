// What Flight Recorder has in memory, as plain data. The VM's descriptor leads to it, so that a
// crashing VM and the inspector can write the events out: see heapwalk/flight_recovery.h.
#pragma once

#include <climits>
#include <cstdint>

namespace bromo {

// Whole records in the format of a chunk. The bytes follow the struct.
struct FlightBuffer {
  // Set in a thread's `committed` when the epoch changes. The event that the thread is writing may
  // name constants of the old epoch, so it has to be written again.
  static constexpr uint32_t kInterrupted = 1U << 31;

  const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }
  char* bytes() { return reinterpret_cast<char*>(this + 1); }

  FlightBuffer* next;
  FlightBuffer** link;  // What points at it.
  // Events name only the constants of their own epoch. Of the metadata, its version.
  uint64_t epoch;
  uint32_t capacity;
  uint32_t taken;      // The bytes before this are in the chunk's file, or in another buffer.
  uint32_t committed;  // The bytes before this are whole records.
};

// What precedes each constant in a buffer. Its key and its fields follow.
struct ConstantPrefix {
  uint32_t type;
  uint32_t bytes;
};

// What a chunk's header says, and what the next segment of the chunk depends on.
struct FlightChunk {
  uint64_t bytes;
  uint64_t last_checkpoint;  // These two are positions in the chunk, and 0 before the first.
  uint64_t metadata_position;
  uint64_t metadata_version;
  int64_t start_nanos;  // Since 1970.
  int64_t duration_nanos;
  int64_t start_ticks;
  uint8_t generation;  // It changes with each flush, and is 0 once the chunk is finished.
  bool is_final;       // No chunk will follow in its folder.
};

// A moment by both of a chunk's clocks.
struct ChunkTime {
  int64_t nanos;
  int64_t ticks;
};

struct FlightRecord {
  FlightBuffer* events;  // These two lists start with the oldest.
  FlightBuffer* constants;
  FlightBuffer* thread_buffers;
  FlightBuffer* metadata;
  uint64_t header_type;  // The id of jdk.types.ChunkHeader.
  FlightChunk chunk;     // As far as it is in the file.
  int64_t recent_ticks;  // At most a second old, or else the process hangs.
  bool is_recording;
  char chunk_path[PATH_MAX];  // Empty while the recording is in memory only.
  char repository[PATH_MAX];  // The folder of the finished chunks.
};

}  // namespace bromo
