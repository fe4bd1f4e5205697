// Changing a loader's record: what the rest of the linker needs beyond loaders.h.
#pragma once

#include "linker/loaders/loaders.h"

namespace bromo::linker {

void create_boot_loader();
// Replaces `create_boot_loader` in a process that has taken over a snapshot's records.
void adopt_boot_loader();
void set_system_loader(Loader& loader);

// Throws InternalError for a ClassLoader that was allocated without its constructor, and so has no
// module.
Throws<void> check_constructed(Thread& thread, const Loader& loader);

// Keeps `object` alive as long as the loader.
Throws<void> hold_for_loader(Thread& thread, Loader& loader, Handle object);

// Puts a class on its loader's list, from where it is visited and unloaded.
void enlist_class(Class& type);
void count_unloaded_class(const Class& type);
// Resets the counts, as if the classes on the loaders' lists were all that had ever been loaded.
void recount_classes();

// Records `loader` as an initiating loader of `type`. If the loader already has a class of that
// name, returns that class. A broken loader constraint is a LinkageError.
Throws<Class*> record_class(Thread& thread, Loader& loader, Class& type);

// Returns the run-time package of that name, creating it if need be. A new package belongs to the
// unnamed module.
Throws<Package*> package_in(Thread& thread, Loader& loader, std::string_view name);

}  // namespace bromo::linker
