// Only allocations that need a new buffer reach the VM, so the rest run at full speed. An object is
// the more likely to be one of those the larger it is, which is the weighting that is wanted.
#include <random>

#include "api/profiler/samples.h"
#include "api/profiler/triggers.h"
#include "heap/allocation.h"
#include "heap/allocation_sampling.h"

namespace bromo::profiler {
namespace {

constexpr uint64_t kBytesPerSample = 256 * kKiB;
constexpr size_t kMaxJitterBytes = kKiB;

constinit uint32_t run_number = 0;

struct ThreadProgress {
  uint32_t run_number;
  uint64_t sampled_until;
};
constinit thread_local ThreadProgress progress{};

void on_allocation(Thread& thread, const Class& type, size_t bytes) {
  const uint64_t allocated = heap::allocated_bytes(thread);
  std::minstd_rand random{
      static_cast<uint32_t>((allocated + thread.os_id) * 0x9E3779B97F4A7C15 >> 32)};
  // Otherwise a loop could fall into step with the buffers, and always end them at one place.
  heap::shorten_buffer(thread, random() % kMaxJitterBytes);

  if (const uint32_t run = load_relaxed(run_number); progress.run_number != run) {
    progress = {run, allocated - bytes - random() % kBytesPerSample};
  }
  const auto unsampled = static_cast<int64_t>(allocated - progress.sampled_until);
  if (unsampled < int64_t{kBytesPerSample}) return;
  const uint64_t weight = align_down(unsampled, kBytesPerSample);
  progress.sampled_until += weight;

  Sample* sample = claim_sample(weight);
  if (sample == nullptr) return;
  sample->take_stack(thread, nullptr);
  sample->allocated = &type;
  sample->has_unloadable = true;
  submit_sample(*sample);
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
