#include "inspect/heaps/heap.h"

#include "inspect/heaps/dumped_heap.h"
#include "inspect/heaps/vm_heap.h"

namespace bromo::inspect {

std::unique_ptr<Heap> open_heap(const std::string& target) {
  return is_heap_dump(target) ? open_heap_dump(target) : std::make_unique<VmHeap>(target);
}

}  // namespace bromo::inspect
