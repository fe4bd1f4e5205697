// Reads the values that an optimized frame's site describes.
#pragma once

#include "layout/frame_walker.h"
#include "layout/site_description.h"
#include "threads/thread.h"

namespace bromo::runtime {

class FrameValues {
 public:
  explicit FrameValues(const Frame& frame)
      : frame_{frame}, description_{SiteDescription::decode(*frame.code, *frame.site)} {}

  const SiteDescription& description() const { return description_; }

  // Allocates and fills the objects that the optimizer removed. The frame stays on the stack
  // meanwhile, so collections keep its references current.
  Throws<void> materialize(Thread& thread);

  // After `materialize`. A reference is stale after the next safepoint.
  uint64_t read(ValueLocation location) const;

 private:
  Throws<Handle> allocate(Thread& thread, const VirtualObject& object) const;
  void fill(Ref target, const VirtualObject& object) const;

  Frame frame_;
  SiteDescription description_;
  std::vector<Handle> objects_;
};

}  // namespace bromo::runtime
