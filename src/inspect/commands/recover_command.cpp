// `bromo recover`: the flight recording of a VM that will not write it.
#include "heapwalk/flight_recovery.h"
#include "inspect/commands/results.h"
#include "inspect/heaps/vm_heap.h"
#include "inspect/io/size_text.h"

namespace bromo::inspect {

void recover_recording(const Request& request) {
  ResultFile file{request};
  VmHeap vm = open_vm(request.target);
  const auto recovered = heapwalk::recover_recording(vm.snapshot().memory, file);
  vm.release();
  if (!recovered) fail("{} has no flight recording under way", vm.name());
  heapwalk::Caveats caveats = vm.caveats();
  caveats.insert(caveats.end(), recovered->caveats.begin(), recovered->caveats.end());
  if (file.size() == 0 && file.status()) {
    warn(caveats);
    fail("nothing is left of the recording of {}", vm.name());
  }
  file.finish(caveats);
  print(stdout, "It has {:L} finished chunks, and {} of events that were only in memory.\n",
        recovered->finished_chunks, size_text(recovered->unwritten_bytes));
}

}  // namespace bromo::inspect
