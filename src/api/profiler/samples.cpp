#include "api/profiler/samples.h"

#include "api/profiler/stack_walk.h"
#include "base/os/os.h"
#include "heapwalk/class_table.h"
#include "linker/loading/unloading.h"

namespace bromo::profiler {
namespace {

enum State : uint32_t { kFree, kClaimed, kSubmitted };

constexpr uint32_t kPoolSize = 1024;

// The lowest free sample is taken, so only as many are ever touched as wait at one time.
constinit Sample* pool = nullptr;
constinit uint32_t used_limit = 0;
constinit uint64_t lost_weight = 0;

}  // namespace

void Sample::take_stack(const Thread& thread, const StackRegisters* registers) {
  os_id = thread.os_id;
  const bool is_whole = walk_stack(thread, registers, [&](const Activation& activation) {
    const Method& method = *activation.place.method;
    if (method.is_hidden) return true;
    has_unloadable |= !heapwalk::is_root_class(method.keeper());
    frames[frame_count++] = &method;
    return frame_count < kMaxFrames;
  });
  is_cut = !is_whole || frame_count == kMaxFrames;
}

void Sample::set_root(std::string_view name) { root[name.copy(root, sizeof root - 1)] = 0; }

void reserve_samples() {
  if (pool == nullptr) pool = at_address<Sample>(os::map_memory(kPoolSize * sizeof(Sample)));
}

Sample* claim_sample(uint64_t weight) {
  for (uint32_t index = 0; index < kPoolSize; ++index) {
    Sample& sample = pool[index];
    if (!compare_and_set(sample.state, kFree, kClaimed)) continue;
    for (uint32_t limit = load_relaxed(used_limit); limit <= index;) {
      limit = compare_and_set(used_limit, limit, index + 1) ? index + 1 : load_relaxed(used_limit);
    }
    sample.frame_count = 0;
    sample.os_id = 0;
    sample.weight = weight;
    sample.unloaded_classes = linker::unloaded_class_count();
    sample.native_pc = 0;
    sample.allocated = nullptr;
    sample.is_cut = sample.has_unloadable = false;
    sample.root[0] = 0;
    return &sample;
  }
  fetch_add(lost_weight, weight);
  return nullptr;
}

void submit_sample(Sample& sample) { store_release(sample.state, kSubmitted); }

uint64_t drain_samples(FunctionRef<void(Sample&)> visit) {
  for (Sample& sample : std::span{pool, load_acquire(used_limit)}) {
    if (load_acquire(sample.state) != kSubmitted) continue;
    visit(sample);
    store_release(sample.state, kFree);
  }
  return atomic_exchange(lost_weight, 0);
}

}  // namespace bromo::profiler
