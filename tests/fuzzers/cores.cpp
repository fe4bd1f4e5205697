// The commands of `bromo`, on a real core file with some words damaged. The input is a choice of
// core and command, and then a list of Damage. Each command runs in a child process, because it
// maps fixed addresses and ends by exiting.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <vector>

#include "fuzzers/fuzzer.h"
#include "fuzzers/inspector_child.h"
#include "inspect/commands/commands.h"
#include "inspect/io/fault_guard.h"
#include "layout/objects/region.h"

namespace bromo::fuzzers {
namespace {

using inspect::Request;

constexpr unsigned kPatienceSeconds = 60;  // Of the processor's time.

struct Command {
  void (*run)(const Request&);
  Request request;
};

std::span<const Command> commands() {
  static const Command kCommands[] = {
      {inspect::show_threads, {.locals = true}},
      {inspect::show_threads, {.json = true, .locals = true, .virtual_threads = true}},
      {inspect::show_histogram, {.all = true}},
      {inspect::show_retained, {}},
      {inspect::show_paths, {.subject = "java.lang.Thread"}},
      {inspect::show_object, {.subject = "0x80000000"}},
      {inspect::show_regions, {}},
      {inspect::show_code, {.subject = "Seeds.spin"}},
      {inspect::write_dump, {.file = "result", .force = true, .all = true}},
      {inspect::write_report, {.file = "result", .force = true}},
  };
  return kCommands;
}

struct Damage {
  enum class Kind : uint8_t { kReplace, kFlipBit, kAdd, kCopyNeighbour, kCount };

  uint16_t range;
  uint8_t kind;
  uint8_t spare;
  uint32_t position;  // In the range.
  uint32_t value;
};

// A part of the file that the inspector reads or maps with one call. Each is as likely to be
// damaged as any other, so a thread's record gets as much attention as a region of the heap.
struct Range {
  off_t offset;
  size_t bytes;

  auto operator<=>(const Range&) const = default;
};

struct RangeLog {
  size_t count;
  Range ranges[64 * kKiB];
};

RangeLog* range_log = nullptr;  // Shared with children, while one is taken.

void note_range(off_t offset, size_t bytes) {
  if (range_log == nullptr || range_log->count == std::size(range_log->ranges)) return;
  range_log->ranges[range_log->count++] = {offset, bytes};
}

// False if it has failed with a cause. A finding leaves the core damaged, for `bromo` to read.
bool run_in_child(const Command& command, const std::string& core) {
  const int child = fork();
  if (child == 0) {
    begin_child(kPatienceSeconds);
    Request request = command.request;
    request.target = core;
    _exit(inspect::run_guarded([&] { command.run(request); }) ? 0 : 1);
  }
  int status = 0;
  while (waitpid(child, &status, 0) != child) BROMO_CHECK(errno == EINTR);
  adopt_child_coverage();
  if (status != 0 && status != W_EXITCODE(kRefused, 0)) {
    fatal("command {} on {} ended with {:#x}", &command - commands().data(), core, status);
  }
  return status == 0;
}

class Core {
 public:
  explicit Core(const char* path) : path_{path}, file_{open(path, O_RDWR | O_CLOEXEC)} {
    constexpr size_t kHeaderBytes = 16 * kKiB;  // libelf reads these through a mapping of its own.
    range_log = static_cast<RangeLog*>(
        mmap(nullptr, sizeof(RangeLog), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    for (size_t offset = 0; offset < kHeaderBytes; offset += kKiB) note_range(off_t(offset), kKiB);
    for (const Command& command : commands()) BROMO_CHECK(run_in_child(command, path_));
    const std::set<Range> distinct{range_log->ranges, range_log->ranges + range_log->count};
    ranges_ = {distinct.begin(), distinct.end()};
    munmap(std::exchange(range_log, nullptr), sizeof(RangeLog));
  }

  void run_damaged(const Command& command, std::span<const Damage> damages) const {
    std::vector<std::pair<off_t, uint32_t>> originals;
    for (const Damage& damage : damages) {
      const off_t offset = place_of(damage);
      originals.emplace_back(offset, word_at(offset));
      set_word(offset, damaged_word(damage, offset));
    }
    run_in_child(command, path_);
    std::ranges::reverse(originals);
    for (const auto& [offset, word] : originals) set_word(offset, word);
  }

 private:
  uint32_t word_at(off_t offset) const {
    uint32_t word = 0;
    return pread(file_, &word, sizeof word, offset) == sizeof word ? word : 0;
  }
  void set_word(off_t offset, uint32_t word) const {
    BROMO_CHECK(pwrite(file_, &word, sizeof word, offset) == sizeof word);
  }

  // Much of a large range has never been used, and that part comes last.
  off_t place_of(const Damage& damage) const {
    constexpr size_t kDenseBytes = 4 * kKiB;
    const Range& range = ranges_[damage.range % ranges_.size()];
    size_t position = damage.position % std::max<size_t>(range.bytes, 1);
    const auto offset = [&] {
      return range.offset + off_t(align_down(position, sizeof(uint32_t)));
    };
    while (position > kDenseBytes && word_at(offset()) == 0) position -= position / 3;
    return offset();
  }

  uint32_t damaged_word(const Damage& damage, off_t offset) const {
    const auto small = off_t{static_cast<int8_t>(damage.value)};
    switch (Damage::Kind(damage.kind % raw(Damage::Kind::kCount))) {
      case Damage::Kind::kReplace: return damage.value;
      case Damage::Kind::kFlipBit: return word_at(offset) ^ (1U << damage.value % 32);
      case Damage::Kind::kAdd: return word_at(offset) + small;
      default: return word_at(offset + small * off_t{sizeof(uint32_t)});
    }
  }

  std::string path_;
  int file_;
  std::vector<Range> ranges_;
};

}  // namespace

void try_input(Input input) {
  static const Core kCores[] = {Core{"crashed.core"}, Core{"compacting.core"}};
  if (input.size() < 2 + sizeof(Damage)) return;
  std::vector<Damage> damages((input.size() - 2) / sizeof(Damage));
  std::memcpy(damages.data(), &input[2], damages.size() * sizeof(Damage));
  kCores[input[0] % std::size(kCores)].run_damaged(commands()[input[1] % commands().size()],
                                                   damages);
}

}  // namespace bromo::fuzzers

// The linker sends the inspector's calls here. They go straight to the system, because the
// sanitizer's own versions would keep books on the VM's addresses, where its tables are gone.
extern "C" {
ssize_t __real_pread(int file, void* to, size_t bytes, off_t offset);

ssize_t __wrap_pread(int file, void* to, size_t bytes, off_t offset) {
  bromo::fuzzers::note_range(offset, bytes);
  return __real_pread(file, to, bytes, offset);
}
void* __wrap_mmap(void* start, size_t bytes, int access, int flags, int file, off_t offset) {
  if (file >= 0 && (flags & MAP_PRIVATE) != 0) bromo::fuzzers::note_range(offset, bytes);
  return bromo::at_address<void>(syscall(SYS_mmap, start, bytes, access, flags, file, offset));
}
int __wrap_munmap(void* start, size_t bytes) {
  return static_cast<int>(syscall(SYS_munmap, start, bytes));
}
[[noreturn]] void __wrap__exit(int status) { bromo::fuzzers::end_child(status); }
}
