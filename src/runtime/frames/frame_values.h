// Reads the values that an optimized frame's site describes.
#pragma once

#include "layout/code/site_description.h"
#include "layout/frames/frame_walker.h"
#include "threads/java_call.h"
#include "threads/thread.h"

namespace bromo::runtime {

class FrameValues {
 public:
  explicit FrameValues(const Frame& frame)
      : frame_{frame}, description_{SiteDescription::decode(*frame.code, *frame.site)} {}

  const SiteDescription& description() const { return description_; }

  // Allocates and fills the scalar-replaced objects. The frame stays on the stack meanwhile, so
  // collections keep its references current.
  Throws<void> materialize(Thread& thread);

  // Call this after `materialize`. A reference is stale after the next safepoint.
  uint64_t read(ValueLocation location) const;

  // --- For a debugger, which sees and changes the values before the frame is deoptimized
  const Frame& frame() const { return frame_; }
  // Copies the virtual objects' field values, so that `materialize` can do without the frame, whose
  // thread may run again.
  void copy_fields(Thread& thread);
  const std::vector<Handle>& objects() const { return objects_; }
  // Makes the next `materialize` reuse the objects that an earlier one made.
  void adopt_objects(std::vector<Handle> objects) { objects_ = std::move(objects); }
  // `index` is an index into `description().values`.
  void replace(size_t index, JavaValue value) { replaced_.emplace_back(index, value); }
  uint64_t read_value(size_t index) const;

 private:
  Throws<Handle> allocate(Thread& thread, const VirtualObject& object) const;
  void fill(Ref target, const VirtualObject& object) const;

  Frame frame_;
  SiteDescription description_;
  std::vector<Handle> objects_;
  std::vector<Handle> copied_;                          // Numbered after the virtual objects.
  std::vector<std::pair<size_t, JavaValue>> replaced_;  // A later entry overrides.
};

}  // namespace bromo::runtime
