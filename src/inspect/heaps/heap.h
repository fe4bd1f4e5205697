// What the commands ask of a heap, whether it is that of a process, a core file or a heap dump.
#pragma once

#include "heapwalk/histogram.h"
#include "heapwalk/thread_dump.h"
#include "inspect/analyses/object_details.h"
#include "inspect/analyses/object_graph.h"
#include "inspect/vm/region_map.h"

namespace bromo::inspect {

enum class Garbage : uint8_t { kLeftOut, kIncluded };

struct ThreadOptions {
  bool locals;
  bool native;
  bool unmounted;
};

// A process is held from the start, and let go as soon as what is needed has been copied.
class Heap : Immovable {
 public:
  virtual ~Heap() = default;

  virtual const std::string& name() const = 0;
  virtual heapwalk::Caveats caveats() const = 0;
  // It must come before anything is printed: a pager must not keep a process waiting.
  virtual void release() {}

  // Fails unless an object starts there. Gives the address that the object has moved to, if it has.
  virtual Address find_object(Address address) = 0;
  virtual ObjectDetails read_object(Address object, size_t max_elements) = 0;
  // Of all loaded classes, as in source code.
  virtual std::vector<std::string> class_names() = 0;

  virtual heapwalk::Histogram histogram(Garbage garbage) = 0;
  virtual const ObjectGraph& graph() = 0;
  virtual heapwalk::ThreadDump threads(ThreadOptions options) = 0;
  // A dump has none.
  virtual std::optional<RegionMap> regions() = 0;
};

// A process id or a path. Fails with the cause.
std::unique_ptr<Heap> open_heap(const std::string& target);

}  // namespace bromo::inspect
