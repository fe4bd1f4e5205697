// Writes a program's file anew, from its old records and the new ones.
#pragma once

#include "cache/application/new_records.h"
#include "cache/application/old_records.h"
#include "cache/application/run_identity.h"

namespace bromo::cache {

// Of processes that do this at once, the last wins. Returns the file's size, or 0 if the file stays
// as it was.
size_t write_merged(const std::string& path, mode_t mode, const RunIdentity& run,
                    const OldRecords& old, const NewRecords::Contents& learnt, size_t max_bytes);

}  // namespace bromo::cache
