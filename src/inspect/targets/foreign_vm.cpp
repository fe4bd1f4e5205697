#include "inspect/targets/foreign_vm.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/os/os.h"
#include "inspect/io/fault_guard.h"
#include "inspect/io/terminal.h"
#include "target/signal_context.h"

namespace bromo::inspect {
namespace {

constexpr int64_t kCompactionPatienceNanos = 2 * os::kNanosPerSecond;
constexpr useconds_t kCompactionPollMicros = 5'000;

Address find_window(Target& target) {
  Address base = 0;
  do {
    uint64_t magic = 0;
    if (target.read(base + kMetadataSpaceOffset, &magic, sizeof magic) &&
        magic == BuildIdentity::kMagic)
      return base;
    base = next_window_base(base);
  } while (base != 0);
  warn(target.caveats);
  fail("{} is not a Bromo VM{}", target.name,
       target.caveats.empty() ? "" : ", or too little is left of it");
}

template <typename T>
T read_start(Target& target, Address descriptor) {
  T value{};
  if (!target.read(descriptor, &value, sizeof value)) fail("too little is left of {}", target.name);
  return value;
}

}  // namespace

ForeignVm::ForeignVm(Target& target)
    : target_{target}, buffer_(kRegionBytes), is_fetched_(kRegionLimit) {
  place_window(find_window(target));
  address_space.is_copy = true;
  const Address start = address_space.metadata_space;
  if (auto build = read_start<BuildIdentity>(target, start); build.layout_hash != layout_hash()) {
    build.java_home[sizeof build.java_home - 1] = 0;
    fail(
        "{} comes from another build of Bromo, with layout {:016x} where this one has {:016x}. "
        "Use that build's own command, which was {}/bin/bromo",
        target.name, build.layout_hash, layout_hash(), +build.java_home);
  }
  const VmDescriptor descriptor = hold_outside_compaction(start);

  const size_t alignment = descriptor.heap.object_alignment;
  if (std::has_single_bit(alignment)) {
    set_object_encoding(std::clamp(alignment, kFinestAlignment, kCoarsestAlignment),
                        descriptor.heap.reference_scale != 1);
  }
  open_backing_file();
  is_writable_ = descriptor.heap.compaction != nullptr;
  place_metadata(descriptor);
  read_registers(descriptor);
  if (descriptor.heap.compaction == nullptr) return;
  compaction_ =
      std::make_unique<heapwalk::FinishedCompaction>(*this, descriptor.heap, target.caveats);
}

bool ForeignVm::read(Address from, void* to, size_t bytes) {
  if (!target_.read(from, to, bytes)) return false;
  if (compaction_ != nullptr) compaction_->amend(from, {static_cast<std::byte*>(to), bytes});
  return true;
}

bool ForeignVm::fetch(RegionIndex region) {
  if (!is_fetched_[region]) is_fetched_[region] = place(start_of(region), kRegionBytes);
  return is_fetched_[region];
}

// A running process had better finish its compaction itself: that takes no copy of the heap.
VmDescriptor ForeignVm::hold_outside_compaction(Address descriptor) {
  const int64_t deadline = os::deadline_after(kCompactionPatienceNanos);
  const auto must_wait = [&] {
    return target_.is_running() && os::monotonic_nanos() < deadline &&
           read_start<VmDescriptor>(target_, descriptor).heap.compaction != nullptr;
  };
  for (target_.hold(); must_wait(); target_.hold()) {
    target_.release();
    while (must_wait()) usleep(kCompactionPollMicros);
  }
  return read_start<VmDescriptor>(target_, descriptor);
}

void ForeignVm::open_backing_file() {
  backing_file_.emplace(heap_limit(reference_scale()));
  if (mmap(at_address<void>(window_base + kCodeIndexOffset),
           heap_limit(reference_scale()) - kCodeIndexOffset, PROT_READ,
           MAP_SHARED | MAP_FIXED_NOREPLACE, backing_file_->descriptor(),
           kCodeIndexOffset) == MAP_FAILED) {
    fail("cannot map the addresses of {}: {}", target_.name, std::strerror(errno));
  }
}

void ForeignVm::place_metadata(const VmDescriptor& descriptor) {
  const auto used = [&](Space space, size_t capacity) {
    return std::min(descriptor.committed_bytes[raw(space)], capacity);
  };
  const auto place_space = [&](const char* what, Address start, size_t bytes) {
    bool is_whole = true;
    for (size_t offset = 0; offset < bytes; offset += kRegionBytes) {
      is_whole &=
          place(start + offset, std::min(kRegionBytes, align_up(bytes - offset, os::page_bytes())));
    }
    if (!is_whole) target_.caveats.push_back(format("Part of the {} is missing.", what));
  };
  const size_t code_bytes = used(Space::kCode, kCodeSpaceBytes);
  place_space("class space", address_space.class_space, used(Space::kClasses, kClassSpaceBytes));
  place_space("code space", address_space.code_space, code_bytes);
  place_space("metadata", address_space.metadata_space,
              std::max(used(Space::kMetadata, kMetadataSpaceBytes), sizeof descriptor));
  place_space("index of the code", address_of(address_space.code_by_granule),
              code_index_bytes(code_bytes));
  address_space.indexed_code_bytes = code_bytes;
}

bool ForeignVm::place(Address start, size_t bytes) {
  if (!is_writable_ && target_.map(start, bytes)) return true;
  if (!target_.read(start, buffer_.data(), bytes)) return false;
  backing_file_->write_at(start - window_base, {buffer_.data(), bytes});
  // Only what has been copied, so that no damaged size can fill the disk.
  return !is_writable_ || os::set_access(start, bytes, os::Access::kWrite);
}

// The thread that faulted has since gone on into its signal handler.
void ForeignVm::read_registers(const VmDescriptor& descriptor) {
  auto fault =
      descriptor.crash_context == nullptr ? std::nullopt : read_value(descriptor.crash_context);
  has_crashed_ = fault.has_value();
  if (has_crashed_) {
    const SignalContext context{&*fault};
    heapwalk::ThreadRegisters& crashed = registers_.emplace_back();
    crashed.stack = context.stack_registers();
    for (const SignalContext::Register& each : context.general_registers()) {
      crashed.general.push_back(each.value);
    }
  }
  registers_.insert(registers_.end(), target_.threads.begin(), target_.threads.end());
}

bool ForeignVm::attempt(FunctionRef<void()> action) { return run_guarded(action); }

void ForeignVm::note_progress(const char* step, size_t done, size_t total) {
  show_progress(step, done, total);
}

}  // namespace bromo::inspect
