// -XX:+VerifyHeap.
#pragma once

namespace bromo::heap {

// Checks every root, frame slot, old object and reachable young object, and the cards and bits that
// describe them. The first fault is fatal. The world is stopped, and no evacuation is in progress.
void verify_heap(const char* when);

}  // namespace bromo::heap
