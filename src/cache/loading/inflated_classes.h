// Class files that a loader of the program's own inflates, as Spring Boot's does from nested jars.
//
// Inflater's call of zlib is linked to a stand-in. That notes each stream which is given whole and
// turns out to hold a class file. If such a stream has been inflated ahead, and its file fits in
// the caller's buffer, the stand-in leaves the buffer and the Inflater as zlib would.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// `stand_in` is a JNI function that passes its arguments to `inflate_bytes`. Call this before any
// Java code runs. Does nothing without a snapshot and a cache.
void link_inflater(Address stand_in);

// A part of a byte[], whose bounds the library has checked.
struct ByteRange {
  Handle array;
  int32_t offset;
  int32_t length;
};

// Has the result of java.util.zip.Inflater.inflateBytesBytes.
Throws<int64_t> inflate_bytes(Thread& thread, Handle inflater, int64_t stream, ByteRange input,
                              ByteRange output);

}  // namespace bromo::cache
