#include "inspect/commands/results.h"

#include <unistd.h>

#include <cstring>

namespace bromo::inspect {

void print_text(std::string_view text, const heapwalk::Caveats& caveats) {
  clear_progress();
  write_text(stdout, text);
  if (std::ferror(stdout) != 0) fail("cannot write the result: {}", std::strerror(errno));
  warn(caveats);
}

ResultFile::ResultFile(const Request& request)
    : OutputFile{request.file, request.force ? IfExists::kReplace : IfExists::kRefuse} {
  const bool force_may_help = !request.force && access(path().c_str(), F_OK) == 0;
  if (!status())
    fail("{}{}", status().message(), force_may_help ? " (--force replaces a file)" : "");
  remove_on_failure(partial_path());
}

void ResultFile::finish(const heapwalk::Caveats& caveats) {
  if (!commit()) fail_with(status().message());
  clear_progress();
  print(stdout, "Wrote {}, {:L} bytes.\n", path(), size());
  warn(caveats);
}

}  // namespace bromo::inspect
