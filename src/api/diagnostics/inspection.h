// The running VM looks at itself with the code of the inspector. Each of these stops the world.
#pragma once

#include <string>

#include "base/os/output_file.h"
#include "threads/thread.h"

namespace bromo::heapwalk {
class Snapshot;
}

namespace bromo::diagnostics {

std::string print_threads(Thread& thread, bool with_synchronizers);

enum class Objects : uint8_t { kReachable, kAll };

std::string print_histogram(Thread& thread, Objects objects);

// What SIGQUIT asks for, on standard output.
void print_state(Thread& thread);

void with_stopped_vm(Thread& thread, const char* reason,
                     FunctionRef<void(heapwalk::Snapshot&)> read);

struct DumpRequest {
  std::string path;
  Objects objects = Objects::kReachable;
  int gzip_level = 0;
  IfExists if_exists = IfExists::kRefuse;
  bool is_for_out_of_memory = false;
};

struct DumpResult {
  bool succeeded;
  std::string message;  // For the user, in either case.
};

DumpResult dump_heap(Thread& thread, const DumpRequest& request);

// Dumps the heap as the HeapDump options say, the first time that it is called with them set.
void dump_heap_on_out_of_memory(Thread& thread, std::string_view message);

}  // namespace bromo::diagnostics
