// What the parts of escape analysis share during a walk over the graph: which value stands for
// which object, the edits, and the way to make an object real.
//
// A *trial* changes nothing. It takes each object to be virtual for as long as it can, and records
// in the TrackedObjects where that was wrong or did not pay. Once a trial has nothing to record,
// the *edit* takes the same steps for good.
#pragma once

#include "optimizer/passes/objects/virtual_heap.h"

namespace bromo::optimizer {

class EscapeWalk : Immovable {
 public:
  enum class Mode : bool { kTrial, kEdit };

  explicit EscapeWalk(Graph& graph);

  void start(Mode mode);
  void finish();
  bool is_trial() const { return mode_ == Mode::kTrial; }
  bool needs_another_trial() const { return needs_another_trial_; }
  // Whether the edit would do more than make the same objects in the same places.
  bool has_gained() const { return has_gained_; }
  void note_gain() { has_gained_ = true; }

  // --- Objects. Each is the same one in every walk.

  TrackedObject& object_defined_by(const Node& allocation_or_phi);
  TrackedObject& object_merged_in(TrackedObject& holder, size_t slot, const Block& merge);
  void begin_life(TrackedObject& object, const Node& allocation, const ObjectShape& shape,
                  Block* block, const ResumePoint& birth);
  void make_stay(TrackedObject& object);
  void note_store(TrackedObject& object, size_t slot, const Block& block);
  // A value that no TrackedObject::last_search has yet.
  uint32_t new_search() { return ++search_count_; }

  // --- Values

  // What a removed node has become: an object's name, or another value.
  Node* resolved(Node* value) { return value_of_[value] != nullptr ? value_of_[value] : value; }
  TrackedObject* object_of(Node* value) { return object_named_[resolved(value)]; }
  // The virtual objects that `object` leads to, itself included, with a holder after what it holds.
  // The result is valid until the next call.
  std::span<TrackedObject* const> virtual_objects_from(TrackedObject& object, VirtualHeap& heap);
  // The value as a node of the graph. A virtual object is made real before `position`.
  Node* real_value(Node* value, VirtualHeap& heap, Node* position);
  uint32_t materialization_count() const { return materialization_count_; }

  // --- Edits, which a trial only pretends

  // Uses of the node see the value from `finish` on. Null takes the replacement back.
  void replace(Node* node, Node* value);
  void remove(Node* node);
  void set_input(Node* node, size_t index, Node* value);
  // The phi is in no block yet, and has no inputs set.
  Node* new_phi(const Block& block, Type type, const Facts& facts);

  Graph& graph;

 private:
  TrackedObject& new_object();
  void add_virtual_objects(TrackedObject& object, VirtualHeap& heap);
  void materialize(TrackedObject& root, VirtualHeap& heap, Node* position);
  void judge_materialization(const ObjectContents& contents, const VirtualHeap& heap,
                             const Node& position);
  void allocate(std::span<TrackedObject* const> objects, VirtualHeap& heap, Node* position);
  void judge_life(TrackedObject& object);

  Mode mode_ = Mode::kTrial;
  bool needs_another_trial_ = false;
  bool has_gained_ = false;
  uint32_t object_count_ = 0;
  uint32_t search_count_ = 0;
  uint32_t materialization_count_ = 0;
  Node* placeholder_;  // Stands for each node that a trial would make.
  NodeMap<TrackedObject*> object_defined_by_;
  NodeMap<TrackedObject*> object_named_;
  NodeMap<Node*> value_of_;
  ArenaVector<Node*> replaced_;
  ArenaVector<TrackedObject*> born_;
  ArenaVector<TrackedObject*> reached_;
};

}  // namespace bromo::optimizer
