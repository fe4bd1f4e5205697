// All that the page of `bromo recording` shows. Time is cut into a few thousand equal slices, and
// what is alike within a slice is added up, so the page of a long recording stays small.
#pragma once

#include "heapwalk/objects/memory.h"
#include "pages/stack_tree.h"

namespace bromo::inspect {

enum class Slice : uint32_t {};
using StackIndex = pages::StackTree::NodeIndex;
using NameIndex = pages::StackTree::NameIndex;

struct Sample {
  Slice slice;
  StackIndex stack;
  NameIndex thread;
  uint64_t weight;
};

struct SampledProfile {
  std::string name;
  std::string unit;  // "samples" or "bytes".
  std::vector<Sample> samples;
};

// Waits for a monitor or a java.util.concurrent lock. The newest frame is "lock" and its class.
struct LockWait {
  Slice first;
  Slice last;
  StackIndex stack;
  NameIndex thread;
  NameIndex owner;  // 0 if it is not known.
  uint64_t count;
  uint64_t nanos;
  uint64_t longest_nanos;
};

// As fractions of all processors.
struct CpuLoad {
  Slice slice;
  double process;
  double machine;
};

struct HeapUse {
  Slice slice;
  uint64_t least_used;
  uint64_t most_used;
  uint64_t committed;
};

struct Pauses {
  Slice slice;
  uint64_t count;
  uint64_t nanos;
  uint64_t longest_nanos;
  std::string cause;  // Of the longest.
};

// The series are in the order of time, and leave out the slices with nothing in them.
struct Timeline {
  std::string file;
  std::string vm;
  std::string command;
  int64_t start_millis;  // Since 1970.
  int64_t slice_nanos;
  uint32_t slice_count;

  pages::StackTree stacks;               // It has the threads' names too.
  std::vector<SampledProfile> profiles;  // Those that have samples.
  std::vector<LockWait> locks;
  std::vector<CpuLoad> cpu;
  std::vector<HeapUse> heap;
  std::vector<Pauses> pauses;
};

// Nothing if no chunk can be read. Each that cannot be read whole is named in a caveat.
std::optional<Timeline> read_timeline(std::string_view recording, std::string_view name,
                                      heapwalk::Caveats& caveats);

}  // namespace bromo::inspect
