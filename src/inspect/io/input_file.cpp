// zlib unpacks here, because libdeflate needs a whole member in memory and its size beforehand.
#include "inspect/io/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "inspect/io/terminal.h"

namespace bromo::inspect {
namespace {

// It reads a plain file as it is.
using Stream = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

// A pipe must not keep it waiting.
int open_for_reading(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

// Null if the file is of no use. Otherwise the stream owns the descriptor.
Stream stream_of(int descriptor) {
  struct stat status{};
  const bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  if (!is_regular) close(descriptor);
  return {is_regular ? gzdopen(descriptor, "rb") : nullptr, gzclose};
}

// Gives zlib's complaint, if it has one.
std::string unpack(gzFile stream, size_t packed_bytes, TemporaryFile& to) {
  std::vector<char> block(256 * kKiB);
  size_t unpacked = 0;
  for (int count; (count = gzread(stream, block.data(), block.size())) > 0; unpacked += count) {
    to.write_at(unpacked, {block.data(), static_cast<size_t>(count)});
    show_progress("Unpacking", gzoffset(stream), packed_bytes);
  }
  int error = Z_OK;
  const std::string_view message = gzerror(stream, &error);
  return error == Z_OK ? "" : std::string{message.substr(message.find(": ") + 2)};
}

size_t size_of_file(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return status.st_size;
}

}  // namespace

bool file_starts_with(const std::string& path, std::string_view magic) {
  const Stream stream = stream_of(open_for_reading(path));
  std::string start(magic.size(), 0);
  return stream && gzread(stream.get(), start.data(), start.size()) == std::ssize(start) &&
         start == magic;
}

InputFile::InputFile(const std::string& path, heapwalk::Caveats& caveats) {
  const int descriptor = open_for_reading(path);
  if (descriptor < 0) fail("cannot open {}: {}", path, std::strerror(errno));
  const Stream stream = stream_of(descriptor);
  if (!stream) fail("{} is not a regular file", path);
  if (gzdirect(stream.get()) != 0) {
    map(path, descriptor);
    return;
  }
  TemporaryFile unpacked;
  const std::string complaint = unpack(stream.get(), size_of_file(descriptor), unpacked);
  if (!complaint.empty())
    caveats.push_back(format("{} cannot be unpacked to its end: {}.", path, complaint));
  map(path, unpacked.descriptor());
}

InputFile::~InputFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void InputFile::map(const std::string& path, int descriptor) {
  const size_t size = size_of_file(descriptor);
  if (size == 0) fail("{} is empty", path);
  const void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) fail("cannot map {}: {}", path, std::strerror(errno));
  bytes_ = {static_cast<const char*>(start), size};
}

}  // namespace bromo::inspect
