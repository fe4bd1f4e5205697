// Finding classes by name (JVMS 5.3). Names have slashes; an array's name is its descriptor.
//
// A class that is found through a loader lives as long as that loader. Nothing here links a class.
#pragma once

#include <string>
#include <string_view>

#include "linker/loaders/loaders.h"

namespace bromo::linker {

// Returns the class that `loader` has already defined or initiated, or null. An array class is
// found only if it exists. Reaches no safepoint.
Class* find_loaded_class(const Loader& loader, std::string_view name);

// Returns null if the boot loader has no such class, if the name is malformed, or if a loader
// returns null or another class. Whatever `loadClass` throws, such as ClassNotFoundException, stays
// as it is.
Throws<Class*> load_class_or_null(Thread& thread, Loader& loader, std::string_view name);

// Throws NoClassDefFoundError for a name that no class file could hold.
Throws<void> check_name_length(Thread& thread, std::string_view name);

// Loads a class as resolution and JNI need it: a missing class is a NoClassDefFoundError.
Throws<Class*> load_class(Thread& thread, Loader& loader, std::string_view name);

// Like `load_class`, for a field descriptor or "V".
Throws<Class*> load_type(Thread& thread, Loader& loader, std::string_view descriptor);

// Returns the Class[] of a method descriptor's parameters.
Throws<Handle> load_parameter_types(Thread& thread, Loader& loader, std::string_view descriptor);

// `component` is not void, and has fewer than 255 dimensions. `component.array_class` caches the
// result.
Throws<Class*> array_class_of(Thread& thread, Class& component);

uint32_t array_dimensions(const Class& type);

// Returns text such as "Ljava/lang/String;", "[I" or "I".
std::string descriptor_of(const Class& type);

inline Handle mirror_of(Thread& thread, const Class& type) { return thread.handle(type.mirror); }

}  // namespace bromo::linker
