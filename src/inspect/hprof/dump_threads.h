// The threads of a heap dump, which has their stacks but not their locks.
#pragma once

#include <map>

#include "heapwalk/thread_dump.h"
#include "inspect/hprof/dump_reader.h"

namespace bromo::inspect {

class DumpThreads {
 public:
  explicit DumpThreads(DumpReader& reader);

  // These two take a root's thread and detail, which may be damaged.
  std::string name_of(uint32_t thread) const;
  std::string place_of(uint32_t thread, uint32_t depth) const;

  // The only locals that a dump has are references, without names.
  heapwalk::ThreadDump to_dump(bool with_locals, bool with_unmounted) const;

 private:
  struct Entry {
    Address object;
    std::string_view frame_ids;
  };

  DumpReader& reader_;
  std::map<uint32_t, Entry> threads_;  // By serial number.
};

}  // namespace bromo::inspect
