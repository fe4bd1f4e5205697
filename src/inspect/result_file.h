#pragma once

#include <unistd.h>

#include "base/os/output_file.h"
#include "inspect/commands.h"
#include "inspect/terminal.h"

namespace bromo::inspect {

// The file that a command writes. It is opened first, so that a bad name costs the target nothing.
class ResultFile : public OutputFile {
 public:
  explicit ResultFile(const Request& request)
      : OutputFile{request.file, request.force ? IfExists::kReplace : IfExists::kRefuse} {
    const bool force_may_help = !request.force && access(path().c_str(), F_OK) == 0;
    if (!status())
      fail("{}{}", status().message(), force_may_help ? " (--force replaces a file)" : "");
    remove_on_failure(partial_path());
  }

  void finish() {
    if (!commit()) fail_with(status().message());
    clear_progress();
    print(stdout, "Wrote {}, {:L} bytes.\n", path(), size());
  }
};

}  // namespace bromo::inspect
