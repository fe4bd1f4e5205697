// A segment is written whole or not at all. When a write fails, the file is cut back to the segment
// before, and the events wait in memory as far as there is room.
#include "api/jfr/store/chunks.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "api/jfr/store/event.h"
#include "api/jfr/store/log.h"
#include "layout/flight_chunk.h"
#include "threads/blocking_mutex.h"

namespace bromo::jfr {
namespace {

constexpr int kNoFile = -1;

constinit Mutex file_mutex;  // Guards these, and comes before the store's lock.
[[clang::no_destroy]] constinit std::vector<char> next_path;
constinit int file = kNoFile;
constinit bool is_failing = false;
constinit uint64_t flush_count = 0;

constinit int64_t latest_nanos = 0;
constinit uint64_t lost_bytes = 0;

template <size_t kSize>
void set_path(char (&field)[kSize], std::string_view path) {
  field[path.copy(field, kSize - 1)] = 0;
}

ChunkTime time_now() { return {chunk_clock_nanos(), ticks_now()}; }

bool write_at(uint64_t& position, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
    position += std::max<ssize_t>(count, 0);
  }
  return true;
}

// A reader checks that the generation is the same before and after it reads the rest.
bool write_header(const FlightChunk& chunk) {
  std::string header = chunk_header(chunk);
  const char generation = std::exchange(header[kChunkGenerationOffset], kChunkHeaderIsChanging);
  const auto write = [](uint64_t position, std::string_view bytes) {
    return write_at(position, bytes);
  };
  return write(kChunkGenerationOffset, {&kChunkHeaderIsChanging, 1}) && write(0, header) &&
         write(kChunkGenerationOffset, {&generation, 1});
}

void report_failure(int error) {
  if (std::exchange(is_failing, true)) return;
  log_error(
      format("Cannot write the recording to {}: {}. What is there already is safe. New "
             "events wait in memory, and the oldest of them are lost when that is full.",
             +flight_record().chunk_path, std::strerror(error)));
}

bool write_segment(Thread& thread, SegmentEnd end, ChunkTime time) {
  FlightRecord& record = flight_record();
  Backlog waiting;
  FlightChunk chunk;
  std::string metadata;
  uint64_t metadata_version = 0;
  {
    const StoreLock lock;
    if (end == SegmentEnd::kChunk) change_epoch(lock);
    if (end == SegmentEnd::kFlush) collect_thread_buffers(lock);
    chunk = record.chunk;
    if (record.metadata != nullptr) metadata_version = record.metadata->epoch;
    if (chunk.metadata_version != metadata_version)
      metadata.assign(record.metadata->bytes(), record.metadata->committed);
    // A stream of some updates of the library forgets its strings when the metadata changes.
    if (!metadata.empty()) take_no_constants_as_written(lock);
    waiting = backlog(lock);
  }
  {
    const BlockedScope blocked{thread};
    uint64_t position = chunk.bytes;
    const std::string tail = end_segment(chunk,
                                         {waiting.event_bytes, waiting.constants, metadata,
                                          metadata_version, record.header_type, time},
                                         end);
    const auto write = [&](std::string_view bytes) { return write_at(position, bytes); };
    if (!std::ranges::all_of(waiting.events, write) || !write(tail) ||
        (end != SegmentEnd::kSpill && !write_header(chunk))) {
      report_failure(errno);
      static_cast<void>(ftruncate(file, static_cast<off_t>(record.chunk.bytes)));
      return false;
    }
  }
  is_failing = false;
  const StoreLock lock;
  chunk.is_final = record.chunk.is_final;
  record.chunk = chunk;
  release(lock, waiting);
  return true;
}

// Ends the chunk at its last whole segment. An empty file adds nothing to a recording.
void end_chunk_early(FlightChunk chunk) {
  chunk.generation = 0;
  if (chunk.metadata_position == 0 || !write_header(chunk)) static_cast<void>(ftruncate(file, 0));
}

void close_chunk(Thread& thread, ChunkTime time) {
  if (file == kNoFile) return;
  if (!write_segment(thread, SegmentEnd::kChunk, time)) {
    FlightChunk chunk = flight_record().chunk;
    chunk.duration_nanos = time.nanos - chunk.start_nanos;
    end_chunk_early(chunk);
  }
  close(atomic_exchange(file, kNoFile));
}

void open_chunk(Thread& thread, ChunkTime time) {
  FlightRecord& record = flight_record();
  {
    const StoreLock lock;
    record.chunk = new_chunk(time);
    record.recent_ticks = time.ticks;
    set_path(record.chunk_path, {next_path.data(), next_path.size()});
    take_no_constants_as_written(lock);
  }
  if (next_path.empty()) return;
  const BlockedScope blocked{thread};
  store_relaxed(file, open(record.chunk_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  is_failing = false;
  if (file == kNoFile || !write_header(record.chunk)) report_failure(errno);
}

void discard_all(const StoreLock& lock) {
  change_epoch(lock);
  discard_oldest_epochs(lock, 0);
}

void keep_only_newest() {
  constexpr size_t kEpochsInMemory = 4;
  const size_t limit = load_relaxed(settings.memory_bytes);
  size_t discarded = 0;
  {
    const StoreLock lock;
    if (epoch_bytes() > limit / kEpochsInMemory) change_epoch(lock);
    discarded = discard_oldest_epochs(lock, limit);
  }
  // A recording in memory is meant to have only the newest.
  if (discarded != 0 && !next_path.empty()) count_lost_bytes(discarded);
}

}  // namespace

void begin_recording(Thread& thread) {
  const BlockingLock turn{thread, file_mutex};
  if (is_recording()) return;
  {
    const StoreLock lock;
    collect_thread_buffers(lock);  // What was committed since the last recording goes nowhere.
    store_release(flight_record().is_recording, true);
    discard_all(lock);
  }
  open_chunk(thread, time_now());
}

void end_recording(Thread& thread) {
  const BlockingLock turn{thread, file_mutex};
  close_chunk(thread, time_now());
  const StoreLock lock;
  store_release(flight_record().is_recording, false);
  discard_all(lock);
}

void set_output(Thread& thread, std::string path) {
  const BlockingLock turn{thread, file_mutex};
  next_path.assign(path.begin(), path.end());
  if (!is_recording()) return;
  const ChunkTime time = time_now();
  close_chunk(thread, time);
  open_chunk(thread, time);
}

void set_repository(std::string_view folder) {
  const StoreLock lock;
  set_path(flight_record().repository, folder);
}

void mark_final() {
  const StoreLock lock;
  flight_record().chunk.is_final = true;
}

void flush(Thread& thread) {
  const BlockingLock turn{thread, file_mutex};
  if (file == kNoFile) return;
  const ChunkTime time = time_now();
  const uint64_t before = flight_record().chunk.bytes;
  if (!write_segment(thread, SegmentEnd::kFlush, time)) return keep_only_newest();
  emit(Type::kFlush, {time.ticks, ticks_now()},
       {{"flushId", ++flush_count}, {"size", flight_record().chunk.bytes - before}});
}

void make_room(Thread& thread) {
  constexpr size_t kSmallestSpillBytes = 256 * kKiB;
  const BlockingLock turn{thread, file_mutex};
  store_relaxed(flight_record().recent_ticks, ticks_now());
  // After a failure, only flushes try again.
  if (file == kNoFile || is_failing) return keep_only_newest();
  if (waiting_bytes() >= kSmallestSpillBytes) write_segment(thread, SegmentEnd::kSpill, time_now());
}

void with_chunk_at_rest(Thread& thread, FunctionRef<void()> read) {
  const BlockingLock turn{thread, file_mutex};
  const BlockedScope blocked{thread};
  const StoreLock lock;
  flight_record().recent_ticks = ticks_now();
  read();
}

bool writes_to_disk() { return load_relaxed(file) != kNoFile; }

bool chunk_is_full() {
  const StoreLock lock;
  return writes_to_disk() && flight_record().chunk.bytes > load_relaxed(settings.max_chunk_bytes);
}

int64_t chunk_start_nanos() {
  const StoreLock lock;
  return flight_record().chunk.start_nanos;
}

int64_t chunk_clock_nanos() {
  while (true) {
    const int64_t latest = load_relaxed(latest_nanos);
    const int64_t now = std::max(os::wall_clock_nanos(), latest + 1);
    if (compare_and_set(latest_nanos, latest, now)) return now;
  }
}

void count_lost_bytes(size_t bytes) {
  emit(Type::kDataLoss, Interval::now(),
       {{"amount", bytes}, {"total", fetch_add(lost_bytes, bytes) + bytes}});
}

void abandon_chunk() {
  if (!writes_to_disk()) return;
  FlightChunk chunk = flight_record().chunk;
  chunk.is_final = true;
  end_chunk_early(chunk);
}

}  // namespace bromo::jfr
