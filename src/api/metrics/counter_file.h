// The file of counters through which `jps` finds a JVM and `jstat` watches it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/units.h"

namespace bromo::metrics {

struct Counter {
  enum class Unit : uint8_t { kNone = 1, kBytes, kTicks, kEvents, kText, kHertz };
  // There is always room for a text of this length.
  static constexpr size_t kChangingTextLength = 159;

  std::string name;
  Unit unit;
  int64_t number = 0;
  std::string text;
};

// The layout depends only on the names and on the lengths of long texts, so a later encoding of the
// same counters can be written over an earlier one.
std::string encode_counters(std::span<const Counter> counters);

// Makes this process's file, and removes those that killed processes have left. -1 on failure,
// which is no reason to trouble the program. The caller holds a lock on it until it is closed.
int create_counter_file(std::string& path);

// The files that a process with that id may have made.
std::vector<std::string> counter_files_of(int process);

}  // namespace bromo::metrics
