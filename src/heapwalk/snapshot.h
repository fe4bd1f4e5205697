// A VM at one moment: its heap, its threads and its roots.
#pragma once

#include "heapwalk/threads/thread_reader.h"

namespace bromo::heapwalk {

class Snapshot : Immovable {
 public:
  explicit Snapshot(Memory& source);

  // Fills `roots`, and reads the whole heap. The VM may run on afterwards.
  void read_heap();

  Memory& memory;
  Caveats caveats;
  HeapReader heap;
  std::vector<ThreadView> threads;  // Oldest first.

  std::vector<Root> roots;  // By kind.
  std::vector<std::string> root_tables;

 private:
  void read_root_tables();
};

}  // namespace bromo::heapwalk
