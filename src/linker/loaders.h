// The VM's record of each ClassLoader. Whoever uses a Loader keeps its object alive, directly or
// through one of its classes.
#pragma once

#include <string>

#include "layout/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

Loader& boot_loader();
// The boot loader until `set_builtin_loaders`.
Loader& system_loader();

// Null stands for the boot loader. Neither reaches a safepoint.
Loader& loader_of(Ref class_loader);
Ref loader_object(const Loader& loader);

// "'app'", or "com.example.Plugins @1b6d3586", for messages.
std::string describe_loader(const Loader& loader);

// Every class, array class and primitive type. `visit` reaches no safepoint and defines nothing.
void for_each_class(FunctionRef<void(Class&)> visit);

// The same for every module, the unnamed ones too.
void for_each_module(FunctionRef<void(const Module&)> visit);

struct ClassCounts {
  uint64_t loaded;  // Since the start, without arrays.
  uint64_t unloaded;
  uint64_t loaded_bytes;  // Of their class files.
  uint64_t unloaded_bytes;
};
ClassCounts class_counts();

}  // namespace bromo::linker
