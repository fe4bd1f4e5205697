#include "api/profiler/stack_walk.h"

#include <optional>

#include "heap/evacuation/copier.h"

namespace bromo::profiler {
namespace {

// Lets a signal handler read the heap. Its thread counts as running, as in Thread::start_running,
// so no pause begins meanwhile. It cannot wait for one that has begun.
class HeapVisit : Immovable {
 public:
  explicit HeapVisit(Thread& self)
      : self_{self},
        state_{atomic_exchange(self.state, ThreadState::kRunning)},
        is_allowed_{load_acquire(self.stop_requested) == 0} {}
  ~HeapVisit() { store_release(self_.state, state_); }

  bool is_allowed() const { return is_allowed_; }

 private:
  Thread& self_;
  ThreadState state_;
  bool is_allowed_;
};

}  // namespace

bool walk_stack(const Thread& thread, const StackRegisters* registers,
                FunctionRef<bool(const Activation&)> visit) {
  std::optional<HeapVisit> heap_visit;
  const auto resolve = [&](Ref reference) {
    if (registers != nullptr && !heap_visit) heap_visit.emplace(*Thread::current());
    if (heap_visit && !heap_visit->is_allowed()) return Ref{};
    const Ref copy = heap::survivor_of(reference);
    return copy.is_null() ? reference : copy;
  };
  CautiousWalker walker{{thread.stack_bottom, thread.stack_top}, thread.anchor, registers};
  walker.for_each_activation(resolve, visit);
  return !walker.is_broken();
}

}  // namespace bromo::profiler
