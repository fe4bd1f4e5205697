// Where the VM's own messages go. `-Xlog` names its outputs itself.
#pragma once

#include "base/format.h"

namespace bromo {

// Standard output, unless -XX:+DisplayVMOutputToStderr is given.
std::FILE* vm_output();
// Standard error, unless -XX:+DisplayVMOutputToStdout is given.
std::FILE* vm_errors();

// Writes one line, in the form that tools know to skip: "... VM warning: TEXT".
void write_warning(std::string_view text);

template <typename... Args>
void warn(FormatString<Args...> pattern, const Args&... args) {
  write_warning(format_text(pattern, fmt::make_format_args(args...)));
}

}  // namespace bromo
