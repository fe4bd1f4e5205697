// Where the buffers go: to the current chunk's file, or, in memory, to make way for newer ones.
// The class library names the files and keeps the finished ones.
//
// Each function that takes a thread may reach a safepoint.
#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::jfr {

void begin_recording(Thread& thread);
void end_recording(Thread& thread);
// Finishes the chunk, and begins the next in that file. Without a path, events stay in memory.
void set_output(Thread& thread, std::string path);
void set_repository(std::string_view folder);
// Of the current chunk.
void mark_final();

// Makes all that has been committed visible to readers of the file.
void flush(Thread& thread);
// Keeps the buffers within their limit.
void make_room(Thread& thread);

// Neither the file nor the buffers change while `read` runs. Its thread is blocked.
void with_chunk_at_rest(Thread& thread, FunctionRef<void()> read);

bool writes_to_disk();
bool chunk_is_full();
int64_t chunk_start_nanos();
// Since 1970. It never repeats, since chunks are found by their times.
int64_t chunk_clock_nanos();

void count_lost_bytes(size_t bytes);

// For a VM that is about to die: the chunk ends at its last flush, and no other follows. It takes
// no lock.
void abandon_chunk();

}  // namespace bromo::jfr
