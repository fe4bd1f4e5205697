// The input is the text of JAVA_TOOL_OPTIONS. After a NUL comes the text of every file that it
// names, and of the files of the control group.
#include <cerrno>
#include <csetjmp>

#include "base/log/log.h"
#include "base/options/flags.h"
#include "base/text.h"
#include "fuzzers/fuzzer.h"
#include "linker/classes/compile_commands.h"
#include "vm/options/command_line.h"

namespace bromo::fuzzers {
namespace {

// The VM never closes a log, so their number has to be bounded here.
int logs_left = 64;
std::optional<std::string> file_text;  // Only while an input runs.
std::jmp_buf on_exit;

std::FILE* open_instead(const char* mode) {
  static char log_text[64];
  if (mode[0] == 'r' && !file_text->empty()) {
    return fmemopen(file_text->data(), file_text->size(), "r");
  }
  if (mode[0] != 'r' && logs_left-- > 0) return fmemopen(log_text, sizeof log_text, "w");
  errno = EACCES;
  return nullptr;
}

void parse(vm::CommandLine& command_line, const Machine& machine) {
  if (!vm::expand_command_line(command_line)) return;
  Options& options = mutable_options() = {};
  if (!vm::parse_command_line(command_line, machine, options)) return;
  BROMO_CHECK(options.initial_heap_bytes <= options.max_heap_bytes && options.processor_count != 0);
  if (const Status status = linker::load_compile_commands(options.compile_commands); !status)
    touch(status.message());
  touch(describe_chosen_flags());
  log(LogTag::kGc, "a line, with the decorators that were chosen");
}

}  // namespace

void try_input(Input input) {
  const std::string_view text = text_of(input);
  const size_t end = std::min(text.find('\0'), text.size());
  file_text = text.substr(std::min(end + 1, text.size()));
  const std::string membership = file_text->substr(0, 64);
  const Machine machine{{8 * kGiB, 4}, read_control_group(membership, "groups")};
  vm::CommandLine command_line{.from_image = std::string{text.substr(0, end)}};
  if (setjmp(on_exit) == 0) parse(command_line, machine);
  file_text.reset();
}

}  // namespace bromo::fuzzers

// The linker sends the VM's calls here, so that no input reaches a real file or ends the process.
extern "C" {
std::FILE* __real_fopen(const char* path, const char* mode);
int __real_rename(const char* from, const char* to);
[[noreturn]] void __real_exit(int status);

std::FILE* __wrap_fopen(const char* path, const char* mode) {
  return bromo::fuzzers::file_text ? bromo::fuzzers::open_instead(mode) : __real_fopen(path, mode);
}
int __wrap_rename(const char* from, const char* to) {
  return bromo::fuzzers::file_text ? 0 : __real_rename(from, to);
}
[[noreturn]] void __wrap_exit(int status) {
  if (bromo::fuzzers::file_text && status == 0) std::longjmp(bromo::fuzzers::on_exit, 1);
  __real_exit(status);
}
}
