#include "threads/handle_areas.h"

#include <vector>

#include "base/address_budget.h"
#include "base/mutex.h"
#include "base/os.h"

namespace bromo {
namespace {

constexpr size_t kMostSpareAreas = 8;

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<Address> spare_areas;
constinit size_t promised_count = 0;

size_t area_bytes() { return within_address_budget(16 * kMiB, 8192); }

}  // namespace

std::span<Ref> take_handle_area() {
  const MutexLock lock{mutex};
  if (spare_areas.empty()) spare_areas.push_back(os::map_memory(area_bytes()));
  const Address area = spare_areas.back();
  spare_areas.pop_back();
  return {at_address<Ref>(area), area_bytes() / sizeof(Ref)};
}

void return_handle_area(std::span<Ref> area) {
  const MutexLock lock{mutex};
  if (spare_areas.size() < kMostSpareAreas) return spare_areas.push_back(address_of(area.data()));
  os::unmap_memory(address_of(area.data()), area.size_bytes());
}

HandleAreaPromise::HandleAreaPromise() {
  const MutexLock lock{mutex};
  // A promise still counts after its thread has taken the area, until the parent wakes.
  while (spare_areas.size() <= promised_count) {
    const Address area = os::try_map_memory(area_bytes());
    if (area == 0) break;
    spare_areas.push_back(area);
  }
  is_kept_ = spare_areas.size() > promised_count++;
}

HandleAreaPromise::~HandleAreaPromise() {
  const MutexLock lock{mutex};
  --promised_count;
}

}  // namespace bromo
