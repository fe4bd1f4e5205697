// What escape analysis knows of the new objects at one point of a graph.
//
// An object is *virtual* while it exists only as the values of its slots, and *real* from where it
// has been allocated. One object may be virtual on one path and real on another.
#pragma once

#include "optimizer/passes/objects/object_shape.h"

namespace bromo::optimizer {

// The latest place at which an allocation may stop for a collection, and so deoptimize.
//
// A state that re-executes stays good until the next side effect. Stores into virtual objects are
// none, as the state has the objects as they were. So all states of one *stretch*, which is a part
// of the graph without side effects, are good up to its end.
struct ResumePoint {
  bool is_open() const { return source != nullptr && end == nullptr; }
  void end_at(Node* node) {
    if (end == nullptr) end = node;
  }

  const Node* source = nullptr;   // The node that has the state, or null if there is no point.
  const Node* stretch = nullptr;  // The first source of the stretch.
  FrameState* plain_state = nullptr;
  FrameState* state = nullptr;  // With the virtual objects described.
  Node* end = nullptr;          // The state is good up to just before this node; null if still.
  uint32_t safepoints = 0;      // VirtualHeap::safepoints, at the source.
};

// An allocation, or the object that several others become at a merge.
struct TrackedObject {
  // What a loop does to an object that is older than the loop.
  struct LoopUse {
    const Loop* loop;
    uint64_t written_slots = 0;
    bool escapes = false;
  };
  // The object that a slot holds after a merge, where it held different ones before.
  struct MergedSlot {
    const Block* merge;
    size_t slot;
    TrackedObject* object;
  };

  TrackedObject(Arena& arena, uint32_t number)
      : number{number}, loops{arena}, merged_slots{arena} {}

  LoopUse& use_in(const Loop& loop);
  TrackedObject& cluster_root();

  const uint32_t number;
  Node* name = nullptr;  // The kVirtualObject that stands for the object in slots and states.

  // --- What all trials so far have found. Each only ever makes more objects real or slots vary.

  bool stays = false;  // The object is never virtual: its allocation or phi is left alone.
  bool is_real_once_constructed = false;
  ArenaVector<LoopUse> loops;
  ArenaVector<MergedSlot> merged_slots;

  // --- Of the current walk

  const ObjectShape* shape = nullptr;
  const Node* allocation = nullptr;  // A copy of this node makes the object real.
  Block* birthplace = nullptr;
  // The allocation, or after a side effect, the end of the constructor. Has no source if the object
  // was born at a merge.
  ResumePoint birth;
  enum class Phase : uint8_t { kNoConstructor, kInConstructor, kConstructed } phase{};
  bool gains_from_delay = false;  // It has been locked, or written in a loop.
  bool spans_recursion = false;   // A recursive call lies within its `new` expression.
  uint32_t materializations = 0;
  float materialized_frequency = 0;
  // The objects that have been stored in each other, as a union-find forest.
  TrackedObject* cluster = nullptr;
  uint32_t cluster_size = 1;
  // Of an object that is born at a loop's header: the one that the latch passes on in its place.
  TrackedObject* next_iteration = nullptr;
  uint32_t last_search = 0;  // See EscapeWalk::new_search.
};

struct ObjectContents {
  bool is_virtual() const { return real == nullptr; }
  void set_slot(Arena& arena, size_t slot, Node* value);

  TrackedObject* object;
  std::span<Node*> slots;     // A slot that holds a tracked object has its name.
  bool shares_slots = false;  // With the heap of an earlier block.
  Node* real = nullptr;
  uint32_t lock_count = 0;
  TrackedObject* heir = nullptr;  // During a merge: what the object has become.
};

class VirtualHeap {
 public:
  explicit VirtualHeap(Arena& arena) : objects_{arena} {}

  // A result is valid until the next `add`.
  ObjectContents* find(const TrackedObject& object);
  ObjectContents& operator[](const TrackedObject& object) { return *find(object); }
  void add(const ObjectContents& contents);
  void clear() { objects_.clear(); }
  std::span<ObjectContents> objects() { return objects_; }

  ResumePoint resume;
  uint32_t safepoints = 0;          // Grows along each path.
  uint32_t handled_safepoints = 0;  // What it was after the last one with a memory handler.

 private:
  ArenaVector<ObjectContents> objects_;  // By number.
};

}  // namespace bromo::optimizer
