// Where objects wait between a trace's stack and their scan, while their memory is on its way.
#pragma once

#include "layout/objects/object.h"

namespace bromo::heap {

class PrefetchQueue {
 public:
  bool empty() const { return head_ == tail_; }
  bool is_full() const { return tail_ - head_ == kLength; }

  // The fields that follow the header often lie in the next cache line.
  void push(Address object) {
    constexpr size_t kUsualObjectBytes = 24;
    __builtin_prefetch(at_address<void>(object));
    __builtin_prefetch(at_address<void>(object + kUsualObjectBytes));
    objects_[tail_++ % kLength] = object;
  }
  Ref pop() { return Ref::at(objects_[head_++ % kLength]); }

 private:
  // About as many scans as fit in the time of one miss.
  static constexpr uint32_t kLength = 16;

  uint32_t head_ = 0;
  uint32_t tail_ = 0;
  Address objects_[kLength];
};

}  // namespace bromo::heap
