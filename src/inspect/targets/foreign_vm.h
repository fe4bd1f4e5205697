// Puts another VM's metadata, code and heap at their own addresses in this process, so that the
// layout code reads them unchanged.
//
// What cannot be mapped from a core file is copied into a temporary file. A compaction that was
// under way is finished in that copy.
#pragma once

#include "heapwalk/objects/finished_compaction.h"
#include "inspect/io/temporary_file.h"
#include "inspect/targets/target.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::inspect {

// There can be only one. It holds the target, or fails unless that is a VM of this layout.
class ForeignVm final : public heapwalk::Memory {
 public:
  explicit ForeignVm(Target& target);

  bool read(Address from, void* to, size_t bytes) override;
  bool fetch(RegionIndex region) override;
  std::span<const heapwalk::ThreadRegisters> registers() override { return registers_; }
  bool attempt(FunctionRef<void()> action) override;
  void note_progress(const char* step, size_t done, size_t total) override;

  // Those of the thread that faulted, at its fault; null if none has.
  const heapwalk::ThreadRegisters* crash() const {
    return has_crashed_ ? registers_.data() : nullptr;
  }

 private:
  VmDescriptor hold_outside_compaction(Address descriptor);
  void open_backing_file();
  void place_metadata(const VmDescriptor& descriptor);
  bool place(Address start, size_t bytes);
  void read_registers(const VmDescriptor& descriptor);

  Target& target_;
  std::optional<TemporaryFile> backing_file_;  // Its offsets are those of the VM's window.
  std::vector<char> buffer_;
  std::vector<heapwalk::ThreadRegisters> registers_;
  bool has_crashed_ = false;
  bool is_writable_ = false;
  std::vector<bool> is_fetched_;  // By region.
  std::unique_ptr<heapwalk::FinishedCompaction> compaction_;
};

}  // namespace bromo::inspect
