// The sizes of the linker's hash tables, for the diagnostic commands.
#pragma once

#include <cstddef>

namespace bromo::linker {

struct TableStatistics {
  size_t buckets;
  size_t bucket_bytes;
  size_t entries;
  size_t text_bytes;  // Of what the entries hold.
};

TableStatistics symbol_table_statistics();
// The caller is running.
TableStatistics string_table_statistics();

}  // namespace bromo::linker
