// Reading a class file from a jar in one step.
//
// The library's loaders inflate a class file in growing pieces, with zlib. That one call is linked
// to a stand-in, which inflates the whole entry at once or finds that done ahead. The library still
// finds the entry, reads the jar and checks the CRC. Whatever is unusual, such as a signed jar or a
// damaged entry, is left to it.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// `stand_in` is a JNI function that passes its receiver to `read_jar_entry`. Call this before any
// Java code runs. Does nothing without a snapshot.
void link_jar_reader(Address stand_in);

// Has the result of jdk.internal.loader.Resource.getBytes.
Throws<Handle> read_jar_entry(Thread& thread, Handle resource);

}  // namespace bromo::cache
