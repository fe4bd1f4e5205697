// The heap of a Bromo process or of its core file.
#pragma once

#include "heapwalk/objects/vm_object_reader.h"
#include "inspect/heaps/heap.h"
#include "inspect/targets/foreign_vm.h"
#include "inspect/vm/vm_graph.h"

namespace bromo::inspect {

// There can be only one.
class VmHeap final : public Heap {
 public:
  // A process id or a path. Fails with the cause.
  explicit VmHeap(const std::string& target);

  const std::string& name() const override { return target_->name; }
  heapwalk::Caveats caveats() const override;
  void release() override { target_->release(); }

  Address find_object(Address address) override;
  ObjectDetails read_object(Address object, size_t max_elements) override;
  std::vector<std::string> class_names() override;
  heapwalk::Histogram histogram(Garbage garbage) override;
  const ObjectGraph& graph() override;
  heapwalk::ThreadDump threads(ThreadOptions options) override;
  std::optional<RegionMap> regions() override;

  heapwalk::Snapshot& snapshot() { return snapshot_; }
  // The first call finds them. Later ones must ask for the same.
  const heapwalk::ObjectSet& objects(Garbage garbage);

 private:
  void add_threads_outside_vm();

  std::unique_ptr<Target> target_;
  ForeignVm vm_{*target_};
  heapwalk::Snapshot snapshot_{vm_};
  heapwalk::VmObjectReader reader_{snapshot_.heap};
  bool stays_held_ = false;
  std::optional<heapwalk::ObjectSet> objects_;
  std::optional<VmGraph> graph_;
};

// For the commands that need more than a heap dump has. Fails if the target is one.
VmHeap open_vm(const std::string& target);

}  // namespace bromo::inspect
