#pragma once

#include <functional>

#include "inspect/recordings/chunk_finder.h"
#include "inspect/recordings/value.h"

namespace bromo::inspect::jfr {

// One chunk, with its types and constants. Of a damaged one, it has what comes before the damage.
class Chunk : Immovable {
 public:
  explicit Chunk(const ChunkExtent& found);

  // In the order of the file, which is not that of time. `choose` is asked once for each type of
  // event, and says what to call for its events; by default, nothing.
  using Handler = std::function<void(Value event)>;
  void for_each_event(FunctionRef<Handler(std::string_view type)> choose);

  // Since the chunk's start.
  double nanos_at(int64_t ticks) const { return nanos_in(ticks) - nanos_in(extent.start_ticks); }
  double nanos_in(int64_t ticks) const {
    return static_cast<double>(ticks) * 1e9 / static_cast<double>(extent.ticks_per_second);
  }

  bool has_metadata() const { return has_metadata_; }
  // The end of a sentence that starts with the chunk; empty if all was well so far.
  std::string complaint() const;

  const ChunkExtent extent;

 private:
  bool read_checkpoint(std::string_view event);

  Metadata metadata_;
  bool has_metadata_ = false;
  std::string_view whole_events_;
  size_t damaged_events_ = 0;
};

}  // namespace bromo::inspect::jfr
