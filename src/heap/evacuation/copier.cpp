#include "heap/evacuation/copier.h"

#include "heap/space/cards.h"
#include "layout/shapes/object_move.h"

namespace bromo::heap {
namespace {

// Effort is counted in tasks. This many bytes or slots cost about one task.
constexpr size_t kBytesPerEffort = 128;
constexpr size_t kSlotsPerEffort = 8;
constexpr int32_t kEffortOfCard = 16;
constexpr size_t kLineBytes = 64;

// A wrong answer does no harm: a large object may be about to become old.
bool remains_young(Ref survivor) {
  return is_one_of<RegionKind::kSurvivor, RegionKind::kStayingLarge>(regions.kind_of(survivor));
}

}  // namespace

// Pushes the slots backwards, so that the copies come out in the order of the slots.
[[gnu::always_inline]] inline void Copier::find_tasks(std::span<Ref> slots) {
  if (slots.size() > Task::kPieceSlots) [[unlikely]]
    slots = stack.split(slots);
  for (size_t i = slots.size(); i-- > 0;) {
    const Ref object = load_relaxed(slots[i]);
    const RegionKind kind = regions.kind_of(object);
    if (kind < RegionKind::kCandidate) continue;
    if (kind == RegionKind::kCandidate) [[unlikely]] {
      cards.remember(slots[i], object);
    } else {
      __builtin_prefetch(&object.header(), 1);
      stack.push(Task{address_of(&slots[i])});
    }
  }
}

[[gnu::always_inline]] inline void Copier::scan(Ref survivor, const Class& type) {
  for_each_strong_run(survivor, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
    find_tasks(slots);
  });
  if (type.kind == ClassKind::kReference) [[unlikely]]
    scan_referent(survivor, type);
}

// Only marking judges how long a soft referent has been idle.
[[gnu::noinline]] void Copier::scan_referent(Ref reference, const Class& type) {
  Ref& slot = referent_slot(reference);
  if (is_for_cleanup(type) && !remains_young(reference) && !load_relaxed(slot).is_null()) {
    ++outcome_.promoted_owners;
  }
  if (is_collected(regions.kind_of(load_relaxed(slot))) &&
      is_discoverable(reference, type, SoftPolicy::keep_all())) {
    discovered.add(reference, type);
  } else {
    find_tasks({&slot, 1});
  }
}

// The referent of an old Reference is strong here: the Reference may be dead itself, and must then
// not be enqueued.
[[gnu::noinline]] void Copier::scan_card(Address card) {
  effort_ -= kEffortOfCard;
  for (Address line = card; line < card + kCardBytes; line += kLineBytes)
    __builtin_prefetch(at_address<void>(line));
  for_each_run_in(card, card + kCardBytes, [&](std::span<Ref> slots) { find_tasks(slots); });
}

// Returns the header's previous value.
Header Copier::swap_header(Ref object, Header expected, Header replacement) const {
  if (!is_alone_) return compare_and_exchange(object.header(), expected, replacement);
  store_release(object.header(), replacement);
  return expected;
}

// Race: two workers copy one object. Each copies first, and then tries to swap the original's
// header for a forwarding one. Nobody else has seen the loser's copy, so the loser takes it back.
//
// Race: a thread gets the copy from the header before the copying worker goes on. The weak barrier
// takes an old object without a start bit for dead, so the bit is set before the swap.
[[gnu::always_inline]] inline Ref Copier::copy_inline(Ref object, Header header, RegionKind kind) {
  const Class& type = Class::from_id(header.class_id());
  const size_t end = payload_end(object, type);
  const size_t bytes = size_after_move(header, end);
  const uint32_t age = AgeBits::decode(header.word());
  CopyBuffer* buffer = age < tenuring_age_ && kind == RegionKind::kFromYoung ? &young_ : &old_;
  if (!buffer->has_room(bytes)) [[unlikely]] {
    buffer = find_room(*buffer, bytes);
    if (buffer == nullptr) return stay_for_lack_of_room(object, header);
  }

  // The swap below waits for the stores of the copy.
  __builtin_prefetch(at_address<void>(buffer->top + 8 * kLineBytes), 1);
  const Ref copy = Ref::at(buffer->top);
  const uint32_t new_age = buffer == &young_ ? age + 1 : 0;
  const Header moved =
      ObjectMove{object, copy, header, end, regions[region_of(object)]}.carry_out();
  copy.header() = Header::from_word(AgeBits::update(moved.word(), new_age));
  if (new_age == 0) regions.object_starts.add(copy);
  const Header seen =
      swap_header(object, header, CopyForwarding::encode(buffer->destination, copy));
  if (seen != header) [[unlikely]] {
    if (new_age == 0) regions.object_starts.remove(copy);
    return survivor_of(object);
  }

  buffer->top += bytes;
  outcome_.survivor_bytes[new_age] += bytes;
  effort_ -= static_cast<int32_t>(bytes / kBytesPerEffort);
  scan(copy, type);
  return copy;
}

Ref Copier::copy(Ref object, Header header) {
  return copy_inline(object, header, regions.kind_of(object));
}

// Returns the buffer to use when `wanted` has no room, or null.
[[gnu::noinline]] CopyBuffer* Copier::find_room(CopyBuffer& wanted, size_t bytes) {
  if (to_space.renew(wanted, bytes)) return &wanted;
  if (&wanted == &old_) return nullptr;
  has_filled_survivor_space_ = true;
  tenuring_age_ = 0;
  return old_.has_room(bytes) || to_space.renew(old_, bytes) ? &old_ : nullptr;
}

// Handles an evacuation failure. Race: one worker has room for an object and another has none.
// Staying swaps the header too, so the object never both moves and stays. StaysBit lasts until the
// trace is over, so a copy that was made while threads changed the object always loses.
[[gnu::noinline]] Ref Copier::stay_for_lack_of_room(Ref object, Header header) {
  const Header staying = Header::from_word(StaysBit::update(header.word(), true));
  if (swap_header(object, header, staying) != header) return survivor_of(object);
  outcome_.ran_out_of_space = true;
  regions.object_starts.add_atomically(object);
  stay(object);
  return object;
}

[[gnu::noinline]] void Copier::stay(Ref object) {
  if (region_of(object) != stayed_in_) {
    flush_stayed_bytes();
    stayed_in_ = region_of(object);
  }
  stayed_bytes_ += size_of(object);
  scan(object, class_of(object));
}

void Copier::flush_stayed_bytes() {
  if (stayed_bytes_ == 0) return;
  const size_t bytes = std::min(std::exchange(stayed_bytes_, 0), kRegionBytes);
  fetch_add(regions[stayed_in_].live_bytes, static_cast<uint32_t>(bytes));
  if (!is_large(regions.kind(stayed_in_))) outcome_.promoted_bytes += bytes;
}

[[gnu::always_inline]] inline Ref Copier::reach(Ref object, RegionKind kind) {
  if (is_from_space(kind)) [[likely]] {
    const Header header = load_acquire(object.header());
    if (header.is_forwarded()) return to_space.forwarding.decode(header);
    return StaysBit::decode(header.word()) ? object : copy_inline(object, header, kind);
  }
  if (!regions.object_starts.contains(object) && regions.object_starts.add_atomically(object)) {
    stay(object);
  }
  return object;
}

Ref Copier::evacuate(Ref object) {
  const RegionKind kind = regions.kind_of(object);
  return is_collected(kind) ? reach(object, kind) : object;
}

// Race: a thread stores into the slot, or heals it, after it was read. The compare-and-swap then
// fails, and the thread has marked the card. Marking the card of a young slot is harmless, and
// cheaper than asking.
void Copier::update(Ref& slot, Ref object, Ref survivor) const {
  if (is_alone_) {
    slot = survivor;
  } else if (survivor != object) {
    compare_and_set(slot, object, survivor);
  }
  if (remains_young(survivor)) mark_card(&slot);
}

void Copier::drain(int32_t effort) {
  for (effort_ = effort; effort_ > 0 && !stack.empty(); --effort_) {
    const Task task = stack.pop();
    if (task.is_range()) [[unlikely]] {
      effort_ -= Task::kPieceSlots / kSlotsPerEffort;
      find_tasks(task.range());
    } else if ((task.address() & kIsCard) != 0) [[unlikely]] {
      scan_card(task.address() - kIsCard);
    } else {
      Ref& slot = *at_address<Ref>(task.address());
      const Ref object = load_relaxed(slot);
      const RegionKind kind = regions.kind_of(object);
      if (is_collected(kind)) update(slot, object, reach(object, kind));
    }
  }
  charge(effort - effort_);
}

void Copier::report(EvacuationOutcome& total) {
  flush_stayed_bytes();
  to_space.retire(young_);
  to_space.retire(old_);
  for (uint32_t age = 1; age <= kMaxAge; ++age) {
    total.survivor_bytes[age] += outcome_.survivor_bytes[age];
  }
  total.promoted_bytes += outcome_.promoted_bytes + old_.filled_bytes;
  total.promoted_owners += outcome_.promoted_owners;
  total.effort += outcome_.effort;
  total.ran_out_of_space |= outcome_.ran_out_of_space;
}

}  // namespace bromo::heap
