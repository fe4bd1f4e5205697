#include "heapwalk/flight_recovery.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_set>

#include "base/format.h"
#include "layout/flight_chunk.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heapwalk {
namespace {

class ChunkFile : Immovable {
 public:
  explicit ChunkFile(const std::string& path)
      : descriptor_{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)} {}
  ~ChunkFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  bool has(uint64_t bytes) const {
    struct stat status{};
    return bytes != 0 && fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) &&
           static_cast<uint64_t>(status.st_size) >= bytes;
  }

  FlightChunk header() const { return read_chunk_header(read(0, kChunkHeaderBytes)); }

  void copy(uint64_t start, uint64_t end, OutputFile& to) const {
    for (; start < end; start += kMiB) to.write(read(start, std::min<uint64_t>(kMiB, end - start)));
  }

 private:
  std::string read(uint64_t start, size_t bytes) const {
    std::string text(bytes, 0);
    text.resize(std::max<ssize_t>(0, pread(descriptor_, text.data(), bytes, start)));
    return text;
  }

  int descriptor_;
};

template <size_t kSize>
std::string path_in(const char (&field)[kSize]) {
  return {field, strnlen(field, kSize)};
}

size_t copy_finished_chunks(const FlightRecord& record, OutputFile& file) {
  const std::string folder = path_in(record.repository);
  DIR* entries = opendir(folder.c_str());
  if (entries == nullptr) return 0;
  std::map<int64_t, std::string> by_start;
  while (const dirent* entry = readdir(entries)) {
    const std::string path = format("{}/{}", folder, +entry->d_name);
    const FlightChunk chunk = ChunkFile{path}.header();
    if (chunk.generation == 0 && chunk.start_nanos < record.chunk.start_nanos)
      by_start[chunk.start_nanos] = path;
  }
  closedir(entries);
  size_t count = 0;
  for (const auto& [start, path] : by_start) {
    const ChunkFile chunk{path};
    const uint64_t bytes = chunk.header().bytes;
    if (!chunk.has(bytes)) continue;
    chunk.copy(0, bytes, file);
    ++count;
  }
  return count;
}

enum class Part : bool { kUntaken, kAll };

struct BufferContents {
  std::vector<std::vector<char>> parts;
  size_t bytes = 0;
  uint64_t epoch = 0;
  bool is_whole = true;

  void add_list(Memory& memory, const FlightBuffer* next, Part part) {
    std::unordered_set<const FlightBuffer*> seen;
    while (next != nullptr) {
      const auto buffer = seen.insert(next).second ? memory.read_value(next) : std::nullopt;
      const uint32_t end = buffer ? buffer->committed & ~FlightBuffer::kInterrupted : 0;
      const uint32_t start = buffer && part == Part::kUntaken ? buffer->taken : 0;
      if (!buffer || start > end || end > buffer->capacity ||
          !memory.read_array(next->bytes() + start, end - start, parts.emplace_back())) {
        is_whole = false;
        return;
      }
      bytes += end - start;
      epoch = buffer->epoch;
      next = buffer->next;
    }
  }

  std::vector<std::string_view> views() const {
    std::vector<std::string_view> result;
    for (const std::vector<char>& part : parts) result.emplace_back(part.data(), part.size());
    return result;
  }
};

}  // namespace

std::optional<RecoveredRecording> recover_recording(Memory& memory, OutputFile& file) {
  const FlightRecord* address = vm_descriptor().flight_record;
  const auto record = address == nullptr ? std::nullopt : memory.read_value(address);
  if (!record || !record->is_recording) return std::nullopt;

  RecoveredRecording result{.finished_chunks = copy_finished_chunks(*record, file)};
  BufferContents events;
  BufferContents constants;
  BufferContents metadata;
  events.add_list(memory, record->events, Part::kUntaken);
  events.add_list(memory, record->thread_buffers, Part::kUntaken);
  constants.add_list(memory, record->constants, Part::kAll);
  metadata.add_list(memory, record->metadata, Part::kAll);
  if (!events.is_whole || !constants.is_whole)
    result.caveats.emplace_back("Some of the recorder's buffers cannot be read.");
  if (metadata.bytes == 0) {
    result.caveats.emplace_back("The types of the events cannot be read, so neither can they.");
    return result;
  }
  result.unwritten_bytes = events.bytes;

  const std::string path = path_in(record->chunk_path);
  const ChunkFile written{path};
  FlightChunk chunk = record->chunk;
  if (!written.has(chunk.bytes)) {
    if (!path.empty())
      result.caveats.push_back(format("The events that were written to {} are missing.", path));
    chunk = new_chunk({chunk.start_nanos, chunk.start_ticks});
  }
  const uint64_t written_bytes = chunk.bytes;
  const ChunkTime end{chunk.start_nanos + record->recent_ticks - chunk.start_ticks,
                      record->recent_ticks};
  const std::vector<std::string_view> constant_views = constants.views();
  chunk.is_final = true;
  const std::string tail = end_segment(chunk,
                                       {events.bytes, constant_views, metadata.views().back(),
                                        metadata.epoch, record->header_type, end},
                                       SegmentEnd::kChunk);
  file.write(chunk_header(chunk));
  written.copy(kChunkHeaderBytes, written_bytes, file);
  for (const std::string_view part : events.views()) file.write(part);
  file.write(tail);
  return result;
}

}  // namespace bromo::heapwalk
