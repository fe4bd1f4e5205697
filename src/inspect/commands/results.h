// How the commands hand over their results: printed, or in a file.
#pragma once

#include "base/os/output_file.h"
#include "inspect/commands/commands.h"
#include "inspect/io/terminal.h"
#include "inspect/output/output.h"

namespace bromo::inspect {

void print_text(std::string_view text, const heapwalk::Caveats& caveats);

template <typename Result>
void print_result(const Request& request, const Result& result, const heapwalk::Caveats& caveats) {
  if (request.json) return print_text(encode_json(result, caveats), {});
  print_text(to_text(result), caveats);
}

// The file that a command writes. It is opened first, so that a bad name costs the target nothing.
class ResultFile : public OutputFile {
 public:
  explicit ResultFile(const Request& request);
  void finish(const heapwalk::Caveats& caveats = {});
};

}  // namespace bromo::inspect
