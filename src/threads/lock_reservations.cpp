#include "threads/lock_reservations.h"

#include <algorithm>

#include "base/mutex.h"
#include "base/os/os.h"
#include "threads/safepoint.h"

namespace bromo {
namespace {

// Revoking a thread's reservations may take a thousandth of the time, in bursts of a millisecond.
constexpr int64_t kNanosPerRevokingNano = 1000;
constexpr int64_t kMostDebtNanos = os::kNanosPerMilli * kNanosPerRevokingNano;

// An object keeps its number when the thread gives that up, and the number's next holder inherits
// the reservation. So whoever frees an object whose number has no holder keeps the mutex meanwhile.
constinit Mutex holders_mutex;
constinit Thread* holders[Header::kLastReserver + 1];

uint32_t reserver_of(Ref object) { return load_relaxed(object.header()).reserver(); }
uint32_t number_of(const Thread& thread) {
  return Header::from_word(thread.reserved_header).reserver();
}

// Retries only because other threads may be setting hash bits or collector bits.
void end_reservation(Ref object, LockState state) {
  Header seen = load_relaxed(object.header());
  while (!compare_and_set(object.header(), seen, seen.without_reservation().with(state)))
    seen = load_relaxed(object.header());
}

void settle(LockEntry& oldest) {
  end_reservation(oldest.object, LockState::kHeld);
  oldest.is_recursive = 0;
}

// The entries from the oldest, without those of frozen frames, which are never reserved.
std::array<std::span<LockEntry>, 2> lock_entries(const Thread& thread) {
  const auto [newer, older] = thread.thawed_locks();
  return {older, newer};
}

// The holder is the caller, or is stopped.
void revoke_from(const Thread& holder, Ref object) {
  for (const std::span<LockEntry> entries : lock_entries(holder)) {
    const auto oldest = std::ranges::find(entries, object, &LockEntry::object);
    if (oldest != entries.end()) return settle(*oldest);
  }
  end_reservation(object, LockState::kFree);
}

// Returns the thread whose number the object has. If none has, it frees the object.
Thread* holder_of(Ref object) {
  const MutexLock lock{holders_mutex};
  const uint32_t number = reserver_of(object);
  if (number != 0 && holders[number] == nullptr) end_reservation(object, LockState::kFree);
  return holders[number];
}

void charge_for_revocation(Thread& holder, int64_t start_nanos) {
  const int64_t now = os::monotonic_nanos();
  int64_t& repaid = holder.revocations_repaid_nanos;
  repaid = std::max(repaid, now) + (now - start_nanos) * kNanosPerRevokingNano;
  if (repaid - now > kMostDebtNanos) stop_reserving_locks(holder);
}

}  // namespace

void start_reserving_locks(Thread& thread) {
  if (number_of(thread) != 0 || os::monotonic_nanos() < thread.revocations_repaid_nanos) return;
  const MutexLock lock{holders_mutex};
  Thread** holder = std::find(holders + 1, std::end(holders), nullptr);
  if (holder == std::end(holders)) return;
  *holder = &thread;
  thread.reservable_header = ~Header::kReservationMask;
  thread.reserved_header = Header::from_word(thread.reservable_header)
                               .reserved_for(static_cast<uint32_t>(holder - holders))
                               .word();
}

void stop_reserving_locks(Thread& thread) {
  if (number_of(thread) == 0) return;
  settle_reserved_locks(thread);
  const MutexLock lock{holders_mutex};
  holders[number_of(thread)] = nullptr;
  thread.reservable_header = thread.reserved_header = 0;
}

void settle_reserved_locks(Thread& thread) {
  if (number_of(thread) == 0) return;
  for (const std::span<LockEntry> entries : lock_entries(thread)) {
    for (LockEntry& entry : entries) {
      if (reserver_of(entry.object) != 0) settle(entry);
    }
  }
}

bool revoke_reservation(Thread& self, Handle object) {
  if (reserver_of(object.peek()) == 0) return false;
  const int64_t start_nanos = os::monotonic_nanos();
  while (const Thread* seen = holder_of(object.peek())) {
    if (seen == &self) {
      revoke_from(self, object.peek());
      break;
    }
    // The holder may have given up its number, or ended, by the time that it can be stopped.
    const ThreadListScope list{self};
    Thread* holder = holder_of(object.peek());
    if (holder == nullptr) break;
    const ThreadStop stop{self, *holder};
    if (holder_of(object.peek()) != holder) continue;
    revoke_from(*holder, object.peek());
    charge_for_revocation(*holder, start_nanos);
  }
  return true;
}

}  // namespace bromo
