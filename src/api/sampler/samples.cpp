#include "api/sampler/samples.h"

#include "base/os/os.h"
#include "heapwalk/objects/class_table.h"
#include "linker/loading/unloading.h"

namespace bromo::sampler {
namespace {

enum State : uint32_t { kFree, kClaimed, kSubmitted };

constexpr uint32_t kPoolSize = 1024;

constinit SampleQueue queues[kClientCount];

}  // namespace

SampleQueue& queue_of(Client client) { return queues[raw(client)]; }

void Sample::take_stack(const Thread& thread, const StackRegisters* registers, StackStyle style) {
  os_id = thread.os_id;
  stack.take(thread, registers, style);
  for (const StackFrame& frame : stack.frames())
    has_unloadable |= !heapwalk::is_root_class(frame.method->keeper());
}

void Sample::set_thread_name(std::string_view name) {
  thread_name[name.copy(thread_name, sizeof thread_name - 1)] = 0;
}

bool Sample::is_stale() const {
  return (has_unloadable || allocated != nullptr) &&
         unloaded_classes != linker::unloaded_class_count();
}

void SampleQueue::open(StackStyle style) {
  if (pool_ == nullptr) pool_ = at_address<Sample>(os::map_memory(kPoolSize * sizeof(Sample)));
  drain([](const Sample& /*left_over*/) {});
  style_ = style;
  store_release(is_open_, true);
}

Sample* SampleQueue::claim(uint64_t weight) {
  if (!load_acquire(is_open_)) return nullptr;
  for (uint32_t index = 0; index < kPoolSize; ++index) {
    Sample& sample = pool_[index];
    if (!compare_and_set(sample.state, kFree, kClaimed)) continue;
    for (uint32_t limit = load_relaxed(used_limit_); limit <= index;) {
      limit =
          compare_and_set(used_limit_, limit, index + 1) ? index + 1 : load_relaxed(used_limit_);
    }
    sample.os_id = 0;
    sample.weight = weight;
    sample.nanos = os::monotonic_nanos();
    sample.unloaded_classes = linker::unloaded_class_count();
    sample.native_pc = 0;
    sample.allocated = nullptr;
    sample.thread_id = 0;
    sample.is_virtual = sample.is_in_native_method = false;
    sample.thread_name[0] = 0;
    sample.stack.frame_count = 0;
    sample.stack.is_cut = sample.has_unloadable = false;
    return &sample;
  }
  fetch_add(lost_weight_, weight);
  return nullptr;
}

void SampleQueue::submit(Sample& sample) { store_release(sample.state, kSubmitted); }

uint64_t SampleQueue::drain(FunctionRef<void(Sample&)> visit) {
  for (Sample& sample : std::span{pool_, load_acquire(used_limit_)}) {
    if (load_acquire(sample.state) != kSubmitted) continue;
    visit(sample);
    store_release(sample.state, kFree);
  }
  return atomic_exchange(lost_weight_, 0);
}

}  // namespace bromo::sampler
