// A heap with fabricated classes and no Java code, for tests of the collector.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

#include "base/options/options.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/identity_hash.h"
#include "heap/roots/root_table.h"
#include "layout/objects/pinned_fields.h"

namespace bromo::heap {

// The fields of `node`. It has no padding, so its stored hash takes another word.
inline constexpr uint32_t kId = 4;
inline constexpr uint32_t kLeft = 8;
inline constexpr uint32_t kRight = 12;

// The fields of the reference classes.
inline constexpr uint32_t kReferent = kReferenceReferentOffset;
inline constexpr uint32_t kNext = kReferenceNextOffset;
inline constexpr uint32_t kDiscovered = kReferenceDiscoveredOffset;
inline constexpr uint32_t kTimestamp = 16;

// Every mirror has one reference field, and then one static reference and a static long.
inline constexpr uint32_t kStaticReference = 12;
inline constexpr uint32_t kStaticLong = 16;

// Each one starts a new heap, which is verified around every collection.
class TestHeap : Immovable {
 public:
  explicit TestHeap(size_t max_bytes = 32 * kMiB, uint32_t processors = 1);
  ~TestHeap();

  // It dies unless something holds its mirror or an instance.
  Class& define_unloadable(uint32_t fields_end, const std::vector<ReferenceRun>& runs = {});

  Handle make_node(int32_t id, Handle left = {}, Handle right = {});
  Handle make_array(const Class& type, int32_t length);
  Handle make_reference(const Class& type, Handle referent);
  // A node that only the new reference leads to.
  Handle make_reference_to_garbage(const Class& type, int32_t id);

  // From now on a pause does as little as it can, and an old cycle evacuates all that it may.
  static void shorten_pauses() { mutable_options().stress_concurrent_cycles = true; }
  // The first pause of an evacuation. By default it copies all of eden.
  void begin_evacuation(void (*adjust)(EvacuationPlan&) = nullptr);
  // Takes the collector's steps, one at a time, until the condition holds.
  void step_until(FunctionRef<bool()> condition);
  void finish_evacuation();
  // Whatever is under way.
  void finish_collections();

  void collect_young() {
    begin_evacuation();
    finish_evacuation();
  }
  void collect_old();
  void collect_full() { collect(*thread, Cause::kExplicit); }
  void pack() { collect(*thread, Cause::kFragmentation); }

  std::vector<Ref> take_pending();

  Thread* thread;
  Class* class_class;
  Class* empty;  // Only a header, so its hash fits in its padding.
  Class* node;
  Class* objects;
  Class* bytes;
  Class* longs;
  Class* soft;
  Class* weak;
  Class* finalizer;
  Class* phantom;

  std::vector<Class*> unloadable;
  std::string last_error;  // The class and message of the last exception.

 private:
  Class& define(ClassKind kind, uint32_t fields_end, const std::vector<ReferenceRun>& runs);
  Class* define_root(ClassKind kind, uint32_t fields_end, const std::vector<ReferenceRun>& runs);
  Class* define_array(ValueKind element_kind);
  Class* define_reference(ReferenceStrength strength);
  void install_hooks();

  std::vector<Class*> roots_;
  std::vector<Address> blocks_;
};

// Another thread, which is blocked for as long as this lasts.
class IdleThread : Immovable {
 public:
  explicit IdleThread(Thread& creator);
  ~IdleThread();

  Thread* operator->() const { return thread_; }
  void hold(Ref object) const;
  Ref held() const { return thread_->scoped_value_cache; }

 private:
  Thread& creator_;
  Thread* thread_ = nullptr;
  std::thread runner_;
};

inline int32_t id_of(AnyRef auto node) { return load<int32_t>(node, kId); }
// What generated code does for Reference.get.
inline Ref load_referent(Ref reference) {
  return after_weak_load(load_reference(reference, kReferent));
}
inline void drop(Handle handle) { *handle.slot() = Ref{}; }

inline uint64_t old_cycles_at_start = 0;  // Those of earlier tests.

// Of whole collections: an old cycle is reported in parts.
inline uint64_t count_of(Collector collector) {
  return collector == Collector::kOld ? gc.old_cycle.ended_count() - old_cycles_at_start
                                      : last_collection(collector).count;
}

}  // namespace bromo::heap
