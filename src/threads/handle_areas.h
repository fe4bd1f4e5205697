// The memory of each thread's local handles. A few areas are kept for reuse.
#pragma once

#include <span>

#include "layout/object.h"

namespace bromo {

std::span<Ref> take_handle_area();
void return_handle_area(std::span<Ref> area);

// Sets one aside for a thread that is about to start, which could not report a lack of memory.
class HandleAreaPromise : Immovable {
 public:
  HandleAreaPromise();
  ~HandleAreaPromise();

  bool is_kept() const { return is_kept_; }

 private:
  bool is_kept_;
};

}  // namespace bromo
