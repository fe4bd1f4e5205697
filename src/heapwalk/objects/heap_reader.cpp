#include "heapwalk/objects/heap_reader.h"

namespace bromo::heapwalk {
namespace {

// The copy may have a stored hash that the original had no room for.
size_t size_of_original(Ref original, Ref copy, Address end) {
  const size_t payload = payload_end(copy, class_of(copy));
  const size_t offset = hash_offset(payload);
  const bool had_hash = copy.header().hash_state() == HashState::kStored &&
                        original.address() + offset < end &&
                        original.field<int32_t>(offset) == copy.field<int32_t>(offset);
  return object_size(payload, had_hash);
}

}  // namespace

HeapReader::HeapReader(Memory& memory, Caveats& caveats)
    : memory_{memory}, record_{vm_descriptor().heap}, presence_(kRegionLimit) {
  record_.capacity = std::min(record_.capacity, kRegionLimit - kFirstRegion);
  read_region_tables(caveats);
  for (RegionIndex region = kFirstRegion; region < limit(); ++region) {
    if (kind(region) != RegionKind::kFree) presence_[region] = Presence::kUnfetched;
  }
  // The compaction is still being planned.
  std::ranges::replace(kinds_, RegionKind::kSliding, RegionKind::kOld);
  const auto is_unknown = [](RegionKind kind) { return kind > RegionKind::kFromOld; };
  if (std::ranges::any_of(kinds_, is_unknown)) {
    caveats.emplace_back("The table of regions is damaged, so some wrongly count as old.");
    std::ranges::replace_if(kinds_, is_unknown, RegionKind::kOld);
  }
  if (record_.forwarding == nullptr) return;
  forwarding_ = std::make_unique<CopyForwarding>();
  if (!memory.read(address_of(record_.forwarding), forwarding_.get(), sizeof(CopyForwarding))) {
    forwarding_.reset();
  }
}

void HeapReader::read_region_tables(Caveats& caveats) {
  if (memory_.read_array(record_.kinds, record_.capacity, kinds_)) {
    while (!kinds_.empty() && kinds_.back() == RegionKind::kFree) kinds_.pop_back();
    if (memory_.read_array(record_.regions, kinds_.size(), regions_)) return;
  }
  caveats.emplace_back("The table of regions is missing, so each counts as old and full.");
  kinds_.assign(record_.capacity, RegionKind::kOld);
  regions_.clear();
  for (RegionIndex region = kFirstRegion; region < limit(); ++region) {
    regions_.push_back({.top = start_of(region + 1)});
  }
}

bool HeapReader::fetch(RegionIndex region) {
  if (presence_[region] != Presence::kUnfetched) return false;
  presence_[region] = memory_.fetch(region) ? Presence::kReadable : Presence::kMissing;
  return presence_[region] == Presence::kReadable;
}

void HeapReader::fetch_all() {
  for (RegionIndex region = kFirstRegion; region < limit(); ++region) {
    memory_.note_progress("Reading the heap", region - kFirstRegion, kinds_.size());
    fetch(region);
  }
}

size_t HeapReader::used_bytes(RegionIndex region) const {
  const bool is_tail = kind(region) == RegionKind::kLargeTail;
  const RegionIndex first = is_tail ? regions_[region - kFirstRegion].first : region;
  if (first < kFirstRegion || first > region || kind(first) == RegionKind::kFree) return 0;
  const Address top = regions_[first - kFirstRegion].top;
  return std::clamp(top, start_of(region), start_of(region + 1)) - start_of(region);
}

bool HeapReader::has_sound_shape(Ref candidate, const Class& type) {
  if (type.is_array()) return candidate.array_length() >= 0;
  if (type.kind != ClassKind::kMirror) return !type.is_primitive();
  const Class* mirrored = classes.find(candidate.field<Link<Class>>(kMirrorClassOffset));
  return mirrored != nullptr && mirrored->statics_end >= type.fields_end;
}

bool HeapReader::is_large_object(Ref candidate, Address last) {
  if (candidate.address() % kRegionBytes != 0 || last >= start_of(limit())) return false;
  for (RegionIndex region = region_of(candidate); region <= region_of(last); ++region) {
    if (!is_readable(region)) return false;
  }
  return true;
}

Ref HeapReader::resolve_forwarded(Ref reference) {
  if (forwarding_ == nullptr) return {};
  const Ref copy = forwarding_->decode(reference.header());
  return is_readable(region_of(copy)) && !copy.header().is_forwarded() && is_object(copy) ? copy
                                                                                          : Ref{};
}

const ObjectSet& HeapReader::old_starts() {
  if (!old_starts_) {
    const std::span<uint64_t> words = old_starts_.emplace(limit()).words();
    memory_.read(address_of(record_.object_starts), words.data(), words.size_bytes());
  }
  return *old_starts_;
}

bool HeapReader::can_parse(RegionIndex region) const {
  const bool is_being_filled =
      kind(region) == RegionKind::kSurvivor && record_.is_filling_survivors;
  return is_young(kind(region)) && !is_large(kind(region)) && !is_being_filled;
}

std::vector<Ref> HeapReader::parse(Address start, Address end) {
  std::vector<Ref> objects;
  while (start < end) {
    const Ref candidate = Ref::at(start);
    const Ref object = resolve(candidate);
    const size_t bytes = object.is_null()      ? 0
                         : object == candidate ? size_of(object)
                                               : size_of_original(candidate, object, end);
    const bool is_whole = bytes != 0 && bytes <= end - start;
    if (is_whole) objects.push_back(object);
    start += is_whole ? bytes : object_alignment();
  }
  return objects;
}

Ref HeapReader::resolve_guess(Ref candidate) {
  const Ref object = resolve(candidate);
  if (object.is_null()) return {};
  const RegionIndex region = region_of(object);
  if (object.address() == start_of(region)) {
    return kind(region) == RegionKind::kLargeTail ? Ref{} : object;
  }
  if (is_large(kind(region)) || kind(region) == RegionKind::kLargeTail) return {};
  if (is_old(kind(region)) && phase() != CollectorPhase::kEvacuating) {
    return old_starts().contains(object) ? object : Ref{};
  }
  if (!can_parse(region)) return object;  // Nothing says where its objects start.
  const std::vector<Ref> objects = parse(start_of(region), start_of(region) + used_bytes(region));
  return std::ranges::count(objects, object) != 0 ? object : Ref{};
}

void HeapReader::add_garbage(ObjectSet& known) {
  const auto add = [&](Ref candidate) {
    if (const Ref object = resolve(candidate); !object.is_null()) known.add(object);
  };
  for (RegionIndex region = kFirstRegion; region < limit(); ++region) {
    if (!is_readable(region) ||
        is_one_of<RegionKind::kLargeTail, RegionKind::kReserved>(kind(region)))
      continue;
    const Address start = start_of(region);
    if (is_large(kind(region))) {
      add(Ref::at(start));
    } else if (!is_young(kind(region))) {
      old_starts().bitmap().for_each(start, start_of(region + 1), add);
    } else if (can_parse(region)) {
      // Only what lies between two known objects is parsed, so no mistake carries further.
      std::vector<Ref> anchors;
      known.bitmap().for_each(start, start_of(region + 1), [&](Ref o) { anchors.push_back(o); });
      Address next = start;
      for (const Ref anchor : anchors) {
        std::ranges::for_each(parse(next, anchor.address()), add);
        next = anchor.address() + size_of(anchor);
      }
      std::ranges::for_each(parse(next, start + used_bytes(region)), add);
    }
  }
}

}  // namespace bromo::heapwalk
