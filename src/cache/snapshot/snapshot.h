// The boot snapshot: the class library's common classes, loaded and linked, with the part of their
// heap that does not depend on the machine or the program. docs/startup.md has the rules.
#pragma once

#include <string>

#include "base/status.h"
#include "cache/snapshot/written_pages.h"
#include "layout/metadata/class.h"
#include "threads/thread.h"
#include "threads/watched_loading.h"

namespace bromo::cache {

// Fills the metadata spaces and the heap, which are still empty, unless the snapshot is missing,
// stale, damaged or ruled out by an option. The snapshot's classes exist without any class loading
// events, so Java agents get a snapshot of only the classes that precede them anyway.
void load_snapshot(WatchedLoading watched);
bool has_snapshot();
// Tells the snapshot in use from any other; 0 if there is none.
uint64_t snapshot_id();
// The snapshot's pages that this run has written to so far.
std::vector<PageRun> written_snapshot_pages();
// For the build: stores those pages in the snapshot's file, so that every start has them copied
// ahead.
Status mark_written_pages();

// Call this once the stubs exist and the linker has started, before any other Java code.
Throws<void> start_snapshot_classes(Thread& thread);

// For the library's archive hooks: a class is about to use the objects that it finds in its fields.
Throws<void> prepare_archived_objects(Thread& thread, const Class& holder);

// Called at the end of the training run. The VM is of no further use afterwards.
Status write_snapshot(Thread& thread, const std::string& path);

}  // namespace bromo::cache
