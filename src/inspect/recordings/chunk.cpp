#include "inspect/recordings/chunk.h"

#include "base/format.h"

namespace bromo::inspect::jfr {

// Types are only ever added, so the last metadata event describes the whole chunk.
Chunk::Chunk(const ChunkExtent& found) : extent{found} {
  std::string_view last_metadata;
  std::vector<std::string_view> checkpoints;
  std::string_view rest = extent.events;
  while (const auto event = take_event(rest)) {
    if (event->type == kMetadataEvent) last_metadata = event->fields;
    if (event->type == kCheckpointEvent) checkpoints.push_back(event->fields);
  }
  has_metadata_ = metadata_.read(last_metadata);
  if (!has_metadata_) return;
  whole_events_ = extent.events.substr(0, extent.events.size() - rest.size());
  for (const std::string_view checkpoint : checkpoints)
    damaged_events_ += read_checkpoint(checkpoint) ? 0 : 1;
}

bool Chunk::read_checkpoint(std::string_view event) {
  ByteReader in{event};
  for (int i = 0; i < 3; ++i)
    take_integer(in);  // Its time, its duration, and where the one before is.
  in.u1();             // Why it was written.
  for (uint64_t pools = take_count(in); pools != 0; --pools) {
    const auto found = metadata_.types.find(TypeId{take_integer(in)});
    if (found == metadata_.types.end()) return false;
    Type& type = found->second;
    for (uint64_t count = take_count(in); count != 0; --count) {
      const uint64_t key = take_integer(in);
      const std::string_view value = in.rest();
      skip_value(in, type);
      if (in.has_failed()) return false;
      type.constants[key] = value;
    }
  }
  return !in.has_failed();
}

void Chunk::for_each_event(FunctionRef<Handler(std::string_view)> choose) {
  std::unordered_map<TypeId, std::pair<const Type*, Handler>> handlers;
  for (const auto& [id, type] : metadata_.types) handlers[id] = {&type, choose(type.name)};
  std::string_view rest = whole_events_;
  while (const auto event = take_event(rest)) {
    if (event->type == kMetadataEvent || event->type == kCheckpointEvent) continue;
    const auto found = handlers.find(event->type);
    if (found == handlers.end()) {
      ++damaged_events_;
      continue;
    }
    const auto& [type, handler] = found->second;
    if (!handler) continue;
    ByteReader in{event->fields};
    skip_value(in, *type);
    if (in.has_failed()) {
      ++damaged_events_;
    } else {
      handler({*type, event->fields});
    }
  }
}

std::string Chunk::complaint() const {
  const char* fault = extent.is_cut ? "cut short" : "damaged";
  if (!has_metadata_)
    return format("is {}, and has no readable metadata, so it is left out", fault);
  if (extent.is_cut || whole_events_.size() != extent.events.size()) {
    return format(
        "is {} after {:L} bytes of events. Later ones are missing, and so may be the stacks of "
        "others",
        fault, whole_events_.size());
  }
  return damaged_events_ == 0
             ? ""
             : format("has {:L} events that are damaged or of unknown types", damaged_events_);
}

}  // namespace bromo::inspect::jfr
