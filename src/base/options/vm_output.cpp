#include "base/options/vm_output.h"

#include "base/options/options.h"
#include "base/version.h"

namespace bromo {

std::FILE* vm_output() { return options().vm_output_to_stderr ? stderr : stdout; }
std::FILE* vm_errors() { return options().vm_output_to_stdout ? stdout : stderr; }

void write_warning(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (options().print_warnings) print(vm_errors(), "{} warning: {}\n", kVmName, text);
}

}  // namespace bromo
