// Memory may be damaged and locks held, so each section may fault without harm to the next, and a
// timer ends a report that hangs.
#include "vm/signals/crash_report.h"

#include <setjmp.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/options/options.h"
#include "base/text.h"
#include "code/installer.h"
#include "heap/heap.h"
#include "target/disassembler.h"
#include "target/target_description.h"
#include "vm/signals/stack_dump.h"

namespace bromo::vm {
namespace {

constexpr unsigned kReportSeconds = 10;
constexpr size_t kCodeBytesBefore = 80;
constexpr size_t kCodeBytesAfter = 40;
constexpr size_t kStackWords = 12;

int reporting_thread = 0;
bool is_in_section = false;
bool is_done = false;
sigjmp_buf section_start;
std::FILE* report_file = nullptr;

void write_line(std::string_view line) {
  print(options().error_file_to_stdout ? stdout : stderr, "{}\n", line);
  if (report_file != nullptr) print(report_file, "{}\n", line);
}

constexpr auto kWriteItem = [](std::string_view line) { write_line(format("  {}", line)); };

void write_section(const char* title, FunctionRef<void()> write_items) {
  write_line(format("\n{}:", title));
  is_in_section = true;
  if (sigsetjmp(section_start, 1) == 0) {
    write_items();
  } else {
    kWriteItem("(the rest cannot be read)");
  }
  is_in_section = false;
}

// Copies without faulting.
template <typename T>
bool try_read(Address address, T& value) {
  const iovec to{&value, sizeof value};
  const iovec from{at_address<void>(address), sizeof value};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof value;
}

std::string describe_object(Address address) {
  Header header;
  Class type;
  if (address % object_alignment() != 0 || !heap::contains(address) || !try_read(address, header)) {
    return {};
  }
  if (header.is_forwarded()) return "a forwarded object";
  const Class& original = Class::from_id(header.class_id());
  const bool has_class = try_read(address_of(&original), type) && type.display[0] != nullptr &&
                         heap::contains(type.mirror.address()) &&
                         &class_from_mirror(type.mirror) == &original;
  return has_class ? "a " + original.external_name() : "the heap, but no object";
}

std::string describe_value(uint64_t value) {
  std::string meaning = describe_code_address(value);
  if (meaning.empty() && value != 0 && value == address_of(Thread::current()))
    meaning = "the thread";
  if (meaning.empty() && value <= UINT32_MAX) {
    meaning = describe_object(Ref::from_bits(static_cast<uint32_t>(value)).address());
    if (!meaning.empty()) meaning.insert(0, "refers to ");
  }
  return format("{:#018x}{}{}", value, meaning.empty() ? "" : "  ", meaning);
}

void write_thread() {
  constexpr const char* kStates[] = {"running", "in native code", "blocked"};
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  const Thread* thread = Thread::current();
  kWriteItem(format("\"{}\", id {}, {}", +name, gettid(),
                    thread == nullptr ? "not attached" : kStates[raw(thread->state)]));
  if (thread != nullptr && thread->has_exception()) {
    kWriteItem("pending: " + describe_object(thread->pending_exception.address()));
  }
}

DisassembledInstruction instruction_at(Address pc) {
  return disassemble_one({at_address<uint8_t>(pc), target_description().longest_instruction_bytes},
                         pc);
}

// Instructions can be decoded only forwards, from a known start.
Address first_listed_instruction(Address pc) {
  const Code* code = generated_code_at(pc);
  if (code == nullptr || pc < code->start()) return pc;
  // Data between instructions can mislead the decoder, so a start counts only if it leads to `pc`.
  for (Address start = std::max(code->start(), pc - kCodeBytesBefore); start < pc; ++start) {
    Address next = start;
    while (next < pc) next += instruction_at(next).length;
    if (next == pc) return start;
  }
  return pc;
}

void write_instructions(Address pc) {
  for (Address next = first_listed_instruction(pc); next < pc + kCodeBytesAfter;) {
    const auto [text, length] = instruction_at(next);
    write_line(format("{} {:#x}  {}", next == pc ? "=>" : "  ", next, text));
    next += length;
  }
}

void write_machine_state(const SignalContext& context) {
  write_section("Code", [&] { write_instructions(context.pc()); });
  write_section("Registers", [&] {
    for (const auto& [name, value] : context.general_registers()) {
      kWriteItem(format("{:3} {}", name, describe_value(value)));
    }
  });
  write_section("Top of the stack", [&] {
    for (size_t i = 0; i < kStackWords; ++i) {
      const Address slot = context.sp() + i * sizeof(uint64_t);
      kWriteItem(format("{:#x}: {}", slot, describe_value(*at_address<uint64_t>(slot))));
    }
  });
}

void write_stacks(const SignalContext* context) {
  const Address own_frame = address_of(__builtin_frame_address(0));
  const StackRegisters registers =
      context != nullptr ? context->stack_registers()
                         : StackRegisters{address_of(&write_stacks), own_frame, own_frame};
  const Address pc = registers.pc;
  write_section("Native and generated frames", [&] {
    const bool has_unwinding_tables =
        generated_code_at(pc) == nullptr && !describe_code_address(pc).empty();
    if (has_unwinding_tables) return dump_unwound_stack(context != nullptr ? pc : 0, kWriteItem);
    dump_machine_stack(pc, registers.fp, kWriteItem);
  });
  write_section("Java frames", [&] { dump_java_stack(registers, kWriteItem); });
}

std::string open_report_file() {
  if (options().error_file_to_stderr || options().error_file_to_stdout) return {};
  const std::string name = format("bromo_crash_{}.log", getpid());
  const std::string chosen = with_process_id(options().error_file);
  for (const std::string& path : {chosen, name, "/tmp/" + name}) {
    // Only the path that the user chose may exist already.
    report_file = std::fopen(path.c_str(), path == chosen ? "ae" : "wxe");
    if (report_file != nullptr) return path;
  }
  return {};
}

}  // namespace

void write_crash_report(std::string_view cause, const SignalContext* context) {
  const int first = compare_and_exchange(reporting_thread, 0, gettid());
  if (first == gettid()) return;
  while (first != 0) pause();
  if (options().suppress_crash_report) return store_release(is_done, true);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kReportSeconds);

  const std::string path = open_report_file();
  if (report_file != nullptr) print(report_file, "Bromo: fatal error: {}\n", cause);
  if (options().error_file_to_stdout) print(stdout, "Bromo: fatal error: {}\n", cause);
  write_section("Thread", [] { write_thread(); });
  write_stacks(context);
  if (context != nullptr) write_machine_state(*context);
  write_section("Recent compilations, newest first", [] {
    code::for_each_recent_code([](const Code& code) {
      kWriteItem(format("{:#x}  {}", code.start(), describe_code_address(code.start())));
    });
  });
  write_section("VM arguments", [] {
    for (const std::string& argument : options().vm_arguments) kWriteItem(argument);
  });
  if (!path.empty()) print(stderr, "\nBromo: fatal error: {}\nThis report is in {}\n", cause, path);
  store_release(is_done, true);
}

bool crash_report_is_done() { return load_acquire(is_done); }

void abandon_report_section() {
  if (load_acquire(reporting_thread) == gettid() && is_in_section) siglongjmp(section_start, 1);
}

}  // namespace bromo::vm
