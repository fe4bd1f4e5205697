// For the commands that write their text to a file.
#pragma once

#include "base/os/output_file.h"
#include "threads/thread.h"

namespace bromo::diagnostics {

// A failure is an IOException.
inline Throws<void> write_report(Thread& thread, const std::string& path, IfExists if_exists,
                                 std::string_view text) {
  const auto write = [&] {
    const BlockedScope blocked{thread};
    OutputFile file{path, if_exists};
    file.write(text);
    return file.commit();
  };
  if (const Status status = write(); !status)
    return thread.raise(Error::kIo, "{}", status.message());
  return {};
}

}  // namespace bromo::diagnostics
