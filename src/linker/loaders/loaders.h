// The VM's record of each ClassLoader. Whoever uses a Loader keeps its object alive, directly or
// through one of its classes.
#pragma once

#include <string>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

Loader& boot_loader();
// Returns the boot loader until `set_system_loader` is called.
Loader& system_loader();

// In these three functions, a null ClassLoader stands for the boot loader. `loader_of` makes the
// record if there is none yet.
Throws<Loader*> loader_of(Thread& thread, Handle class_loader);
// Returns null for a loader that has no record, and so no classes or named modules.
Loader* find_loader(Ref class_loader);
Ref loader_object(const Loader& loader);

// Returns text such as "'app'" or "com.example.Plugins @1b6d3586", for messages.
std::string describe_loader(const Loader& loader);
std::string describe_loader(Ref class_loader);

// Visits every class, array class and primitive type. `visit` reaches no safepoint and defines
// nothing.
void for_each_class(FunctionRef<void(Class&)> visit);

// Visits every module, unnamed ones too. `visit` has the same limits as in `for_each_class`.
void for_each_module(FunctionRef<void(const Module&)> visit);

struct ClassCounts {
  uint64_t loaded;  // Since the start, without arrays.
  uint64_t unloaded;
  uint64_t loaded_bytes;  // The size of the loaded classes' files.
  uint64_t unloaded_bytes;
};
ClassCounts class_counts();

}  // namespace bromo::linker
