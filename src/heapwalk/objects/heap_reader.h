// Reads objects in any phase of the collector, and from memory that may be damaged or incomplete.
//
// A reference that comes out of the VM's memory must go through `resolve`. What that returns is an
// *object*: all of it can be read, and its class can be trusted.
#pragma once

#include <memory>

#include "heapwalk/objects/class_table.h"
#include "heapwalk/objects/object_set.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/objects/pinned_fields.h"
#include "layout/shapes/object_shape.h"

namespace bromo::heapwalk {

class HeapReader : Immovable {
 public:
  HeapReader(Memory& memory, Caveats& caveats);

  // Reads every region in use, so that the VM may run on.
  void fetch_all();

  // Where old objects start. `add_garbage` needs it, and it is read at the first call.
  const ObjectSet& old_starts();

  // Null if the reference is null or leads to no object.
  Ref resolve(Ref reference) {
    if (!is_readable(region_of(reference))) return {};
    if (reference.header().is_forwarded()) [[unlikely]]
      return resolve_forwarded(reference);
    return is_object(reference) ? reference : Ref{};
  }

  // The same for a word that may be no reference at all.
  Ref resolve_guess(Ref candidate);

  Ref mirror_of(const Class* type) {
    return classes.find(type) == nullptr ? Ref{} : resolve(type->mirror);
  }

  // Each reference that keeps its object alive, unresolved and not null. A soft referent counts.
  template <typename Visit>
  void for_each_reference(Ref object, Visit visit);

  // Every object that the collector has not yet freed, as far as `known`, which are some of them,
  // and the collector's own tables tell where they start. Adds them to `known`.
  void add_garbage(ObjectSet& known);

  CollectorPhase phase() const { return record_.phase; }

  RegionIndex limit() const { return kFirstRegion + kinds_.size(); }
  RegionKind kind(RegionIndex region) const { return kinds_[region - kFirstRegion]; }
  // How much of the region itself is in use.
  size_t used_bytes(RegionIndex region) const;
  size_t missing_regions() const { return std::ranges::count(presence_, Presence::kMissing); }

  ClassTable classes;

 private:
  enum class Presence : uint8_t { kUnused, kUnfetched, kMissing, kReadable };

  bool is_readable(RegionIndex region) {
    return presence_[region] == Presence::kReadable || fetch(region);
  }

  bool is_object(Ref candidate) {
    const Class* type = classes.find(candidate.header().class_id());
    if (type == nullptr) return false;
    if (type->kind > ClassKind::kInstance && !has_sound_shape(candidate, *type)) return false;
    const Address last = candidate.address() + payload_end(candidate, *type) - 1;
    return region_of(last) == region_of(candidate) || is_large_object(candidate, last);
  }

  bool has_sound_shape(Ref candidate, const Class& type);
  bool is_large_object(Ref candidate, Address last);
  Ref resolve_forwarded(Ref reference);
  bool fetch(RegionIndex region);
  void read_region_tables(Caveats& caveats);
  // Whether it is young, and nothing but objects and zeros lies below its top.
  bool can_parse(RegionIndex region) const;
  // The objects of such a region from `start` up to `end`, and the copies of those that have left.
  std::vector<Ref> parse(Address start, Address end);

  Memory& memory_;
  HeapRecord record_;
  std::vector<RegionKind> kinds_;  // These two end with the last region in use.
  std::vector<Region> regions_;
  std::vector<Presence> presence_;  // For every region that a reference can name.
  std::unique_ptr<CopyForwarding> forwarding_;
  std::optional<ObjectSet> old_starts_;
};

template <typename Visit>
void HeapReader::for_each_reference(Ref object, Visit visit) {
  const auto visit_run = [&](ReferenceRun run) {
    for (const Ref slot : std::span{&object.field<Ref>(run.offset), run.count}) {
      if (!slot.is_null()) visit(slot);
    }
  };
  const auto visit_class = [&](const Class* type) {
    if (classes.find(type) != nullptr && !type->mirror.is_null()) visit(type->mirror);
  };

  const Class& type = class_of(object);
  if (!is_root_class(type)) visit_class(&type);
  for (const ReferenceRun run : type.reference_runs) visit_run(run);
  if (type.kind == ClassKind::kReferenceArray) {
    visit_run({kArrayElementsOffset, static_cast<uint32_t>(object.array_length())});
  } else if (type.kind == ClassKind::kReference) {
    visit_run({kReferenceDiscoveredOffset, 1});
    const bool is_weak = type.reference_strength == ReferenceStrength::kWeak ||
                         type.reference_strength == ReferenceStrength::kPhantom;
    if (!is_weak) visit_run({kReferenceReferentOffset, 1});
  } else if (type.kind == ClassKind::kMirror) {
    const Class& mirrored = class_from_mirror(object);
    visit_run(mirrored.static_references);
    for (const Class* relative : {mirrored.super, mirrored.component, mirrored.array_class}) {
      visit_class(relative);
    }
    if (mirrored.is_array()) return;
    for (const Class* interface : mirrored.interfaces) visit_class(interface);
  }
}

}  // namespace bromo::heapwalk
