#include "api/profiler/triggers.h"
#include "api/sampler/allocations.h"
#include "heap/allocation.h"
#include "heap/allocation_sampling.h"

namespace bromo::profiler {
namespace {

constexpr uint64_t kBytesPerSample = 256 * kKiB;

constinit uint32_t run_number = 0;

struct ThreadProgress {
  uint32_t run_number;
  uint64_t sampled_until;
};
constinit thread_local ThreadProgress progress{};

void on_allocation(Thread& thread, const Class& type, size_t bytes) {
  const uint64_t allocated = heap::allocated_bytes(thread);
  const uint32_t random = sampler::vary_buffer_end(thread, kKiB);
  if (const uint32_t run = load_relaxed(run_number); progress.run_number != run) {
    progress = {run, allocated - bytes - random % kBytesPerSample};
  }
  const auto unsampled = static_cast<int64_t>(allocated - progress.sampled_until);
  if (unsampled < int64_t{kBytesPerSample}) return;
  const uint64_t weight = align_down(unsampled, kBytesPerSample);
  progress.sampled_until += weight;

  Sample* sample = sample_queue().claim(weight);
  if (sample == nullptr) return;
  sample->take_stack(thread, nullptr, sample_queue().style());
  sample->allocated = &type;
  sampler::SampleQueue::submit(*sample);
}

class Allocations final : public Trigger {
 public:
  Allocations() {
    fetch_add(run_number, 1);
    store_release(heap::allocation_sampler, on_allocation);
  }
  ~Allocations() override { store_release(heap::allocation_sampler, nullptr); }
};

}  // namespace

std::unique_ptr<Trigger> sample_allocations() { return std::make_unique<Allocations>(); }

}  // namespace bromo::profiler
