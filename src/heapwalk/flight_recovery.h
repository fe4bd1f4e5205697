// A readable recording from a VM that will not write one: it is crashing, hangs, or is a core file.
#pragma once

#include "base/os/output_file.h"
#include "heapwalk/objects/memory.h"

namespace bromo::heapwalk {

struct RecoveredRecording {
  size_t finished_chunks = 0;  // From the repository.
  size_t unwritten_bytes = 0;  // Of the events that were only in memory.
  Caveats caveats;
};

// Writes the repository's chunks, as far as they can be read here, and the events in memory.
// Nothing if the VM is not recording. The caller commits the file.
std::optional<RecoveredRecording> recover_recording(Memory& memory, OutputFile& file);

}  // namespace bromo::heapwalk
