// Reading a class file from a jar in one step.
//
// The library's loaders read a class file through two streams and four system calls, and inflate it
// in growing pieces. Their calls for that are linked to stand-ins, which read the entry at once,
// and inflate it or find that done ahead. The library still finds the entry and checks the CRC.
// Whatever is unusual, such as a signed jar or a damaged entry, is left to it.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// Each stand-in is a JNI function that passes its receiver to the function below of its name. Call
// this before any Java code runs. Does nothing without a snapshot.
void link_jar_reader(Address read_jar_entry, Address map_resource);

// Has the result of jdk.internal.loader.Resource.getBytes.
Throws<Handle> read_jar_entry(Thread& thread, Handle resource);
// Has the result of jdk.internal.loader.Resource.getByteBuffer.
Throws<Handle> map_resource(Thread& thread, Handle resource);

}  // namespace bromo::cache
