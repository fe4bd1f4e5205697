// Partial escape analysis (Stadler and others, CGO 2014): keeps each new object as the values of
// its slots, and allocates it only on the paths where it escapes, and only when it does.
//
// A walk goes forwards over the whole graph and never repeats a loop. What it guesses wrong is put
// right by the next one (see escape_walk.h), and two or three are usual.
#include <algorithm>

#include "optimizer/passes/objects/heap_merger.h"
#include "optimizer/passes/objects/memory_handlers.h"
#include "optimizer/passes/objects/state_describer.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr int kMaxTrials = 16;
// These bound what a frame state has to describe: for one value, and in all.
constexpr uint32_t kMaxClusterSize = 48;
constexpr size_t kMaxObjectsAtOnce = 512;

// Whether the node's state is the one before the node. A guard's state may hold only where the
// guard fails: it can be that of a branch's other arm, or precede a leaf call that has done its
// work.
bool can_resume_before(const Node& node) {
  switch (node.op) {
    case Op::kNew:
    case Op::kNewArray:
    case Op::kBox:
    case Op::kCheckpoint:
    case Op::kLoopEntry:
    case Op::kPoll:
    case Op::kCallRuntime:
    case Op::kThrow: return node.state->resume == Resume::kReexecute;
    default: return false;
  }
}

// The node before which the inputs of `user` are made real. A fault guard stays beside its access.
Node* start_of(Node* user) {
  return user->previous != nullptr && user->previous->is(Op::kFaultGuard) ? user->previous : user;
}

// Whether the node must not be executed again, or must not be followed by a new safepoint.
bool ends_resume_point(const Node& node) {
  return node.effects().writes != Location::kNone || node.is(Op::kCallRuntime) ||
         node.is(Op::kFaultGuard) || node.is(Op::kAddress) ||
         (node.has(kAccesses) && !node.access.is_plain());
}

bool is_recursive_call(const Node& node) {
  if (!node.is(Op::kCall)) return false;
  const FrameState* scope = node.state;
  while (scope != nullptr && scope->method != node.call.method) scope = scope->caller;
  return scope != nullptr;
}

bool try_to_join_clusters(TrackedObject& first, TrackedObject& second) {
  TrackedObject& root = first.cluster_root();
  TrackedObject& other = second.cluster_root();
  if (&root == &other) return true;
  if (root.cluster_size + other.cluster_size > kMaxClusterSize) return false;
  other.cluster = &root;
  root.cluster_size += other.cluster_size;
  return true;
}

class Virtualizer {
 public:
  Virtualizer(EscapeWalk& walk, ObjectLiveness& liveness)
      : walk_{walk},
        graph_{walk.graph},
        liveness_{liveness},
        states_{walk},
        incoming_{graph_.arena},
        at_end_{graph_},
        merger_of_{graph_} {}

  void run(EscapeWalk::Mode mode) {
    walk_.start(mode);
    for (Block* block : graph_.blocks()) {
      enter(block);
      for (Node* node : NodeRange{block->first_after_phis(), nullptr}) visit(node);
      const Block* next = block->successors.size() == 1 ? block->successors[0] : nullptr;
      if (next != nullptr && next->is_loop_header() && next->loop->latch() == block) {
        merger_of_[next]->close_loop(*heap_);
        describe_end_again(*block);
      }
    }
    walk_.finish();
  }

 private:
  // --- Edges

  void enter(Block* block) {
    if (at_end_[block] == nullptr) at_end_[block] = graph_.arena.make<VirtualHeap>(graph_.arena);
    heap_ = at_end_[block];
    heap_->clear();
    heap_->resume = {};
    heap_->safepoints = heap_->handled_safepoints = 0;
    if (block->predecessors.empty()) return;
    incoming_.clear();
    for (const Block* from : block->predecessors) {
      incoming_.push_back(at_end_[from]);
      heap_->safepoints = std::max(heap_->safepoints, at_end_[from]->safepoints);
      heap_->handled_safepoints =
          std::max(heap_->handled_safepoints, at_end_[from]->handled_safepoints);
      if (block->is_loop_header()) break;
    }
    heap_->resume = resume_point_at(*block);

    const auto is_empty = [](VirtualHeap* heap) { return heap->objects().empty(); };
    if (block->is_loop_header()) {
      merger_of_[block] = graph_.arena.make<HeapMerger>(walk_, *block);
      merger_of_[block]->merge(incoming_, liveness_.live_into(block), *heap_);
      describe_end_again(*block->loop->preheader());
    } else if (!std::ranges::all_of(incoming_, is_empty)) {
      HeapMerger{walk_, *block}.merge(incoming_, liveness_.live_into(block), *heap_);
    }
  }

  ResumePoint resume_point_at(const Block& block) {
    const ResumePoint& first = incoming_[0]->resume;
    const auto agrees = [&](const VirtualHeap* heap) {
      return heap->resume.source == first.source && heap->resume.end == first.end;
    };
    if (!block.is_loop_header() && std::ranges::all_of(incoming_, agrees)) return first;
    ResumePoint point = at_end_[block.dominator]->resume;
    const auto goes_on = [&](const VirtualHeap* heap) {
      return heap->resume.is_open() && heap->resume.stretch == point.stretch;
    };
    if (block.is_loop_header() || !std::ranges::all_of(incoming_, goes_on))
      point.end_at(end_of(*block.dominator));
    return point;
  }

  // Objects may have become real just before a loop's entry or poll.
  void describe_end_again(const Block& block) {
    VirtualHeap& heap = *at_end_[&block];
    Node* marker = end_of(block);
    if (marker == heap.resume.source)
      marker->state = states_.describe(heap.resume.plain_state, heap);
  }

  // --- Nodes

  void visit(Node* node) {
    FrameState* state = node->state;
    const bool is_resumable = can_resume_before(*node);
    if (is_resumable) resume_from(*node, state);
    if (try_to_virtualize(node)) return;

    const uint32_t materializations = walk_.materialization_count();
    if (!heap_->objects().empty()) {
      const size_t first = node->has(kTests) && try_to_settle(node) ? 2 : 0;
      for (size_t i = first; i < node->inputs.size(); ++i) {
        if (walk_.object_of(node->input(i)) != nullptr)
          walk_.set_input(node, i, walk_.real_value(node->input(i), *heap_, start_of(node)));
      }
    }
    if (state != nullptr) {
      const bool is_described = is_resumable && walk_.materialization_count() == materializations;
      node->state = is_described ? heap_->resume.state : states_.describe(state, *heap_);
    }
    if (node->is_safepoint()) pass_safepoint(*node);
    if (ends_resume_point(*node)) heap_->resume.end_at(node);
    if (node->is(Op::kMonitorEnter)) resume_from(*node, state);
  }

  void pass_safepoint(const Node& node) {
    ++heap_->safepoints;
    if (heap_->objects().empty()) return;
    if (!node.is(Op::kPoll) && has_memory_handler(node.state))
      heap_->handled_safepoints = heap_->safepoints;
    if (!is_recursive_call(node)) return;
    for (const ObjectContents& each : heap_->objects()) {
      each.object->spans_recursion |=
          each.is_virtual() && each.object->phase == TrackedObject::Phase::kInConstructor;
    }
  }

  void resume_from(const Node& node, FrameState* state) {
    heap_->resume = {.source = &node,
                     .stretch = heap_->resume.is_open() ? heap_->resume.stretch : &node,
                     .plain_state = state,
                     .state = states_.describe(state, *heap_),
                     .safepoints = heap_->safepoints};
  }

  // Null unless the value is an object that is virtual here.
  ObjectContents* virtual_contents(Node* value) {
    const TrackedObject* object = walk_.object_of(value);
    return object != nullptr && (*heap_)[*object].is_virtual() ? &(*heap_)[*object] : nullptr;
  }

  // Returns whether the node is done with.
  bool try_to_virtualize(Node* node) {
    if (const ObjectShape* shape = liveness_.shape_of(node)) return try_to_define(node, *shape);
    if (heap_->objects().empty() || node->inputs.empty()) return false;
    ObjectContents* contents = virtual_contents(node->input(0));
    if (contents == nullptr) return false;
    const ObjectShape& shape = *contents->object->shape;
    switch (node->op) {
      case Op::kLoadClass: return fold(node, graph_.class_constant(*shape.klass));
      case Op::kLoad: return try_to_load(node, *contents);
      case Op::kStore: return !shape.is_box && try_to_store(node, *contents);
      case Op::kMonitorEnter: return !shape.is_box && elide_lock(node, *contents, 1);
      case Op::kMonitorExit: return contents->lock_count != 0 && elide_lock(node, *contents, -1);
      case Op::kCheckpoint: return end_constructor(node, *contents->object);
      // The object gets a fence of its own if it is ever made.
      case Op::kFence: walk_.remove(node); return true;
      case Op::kKeepAlive: return keep_contents_alive(node, *contents->object);
      default: return false;
    }
  }

  bool try_to_define(Node* allocation, const ObjectShape& shape) {
    TrackedObject& object = walk_.object_defined_by(*allocation);
    if (object.stays || heap_->objects().size() >= kMaxObjectsAtOnce) return false;
    const std::span<Node*> slots = graph_.arena.make_array<Node*>(shape.slots.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      slots[i] = shape.is_box ? walk_.resolved(allocation->input(1))
                              : graph_.constant(type_of(shape.slots[i].access.kind), 0);
    }
    walk_.begin_life(object, *allocation, shape, allocation->block, heap_->resume);
    if (liveness_.has_constructor(allocation)) object.phase = TrackedObject::Phase::kInConstructor;
    heap_->add({.object = &object, .slots = slots});
    walk_.replace(allocation, object.name);
    return true;
  }

  // Returns whether the checkpoint is done with. If not, its input escapes like any other.
  bool end_constructor(Node* checkpoint, TrackedObject& object) {
    if (object.birth.stretch != heap_->resume.stretch) {
      const uint32_t safepoints = object.birth.safepoints;
      object.birth = heap_->resume;
      object.birth.safepoints = safepoints;
    }
    object.phase = TrackedObject::Phase::kConstructed;
    if (object.is_real_once_constructed) return false;
    checkpoint->state = heap_->resume.state;
    if (!walk_.is_trial()) checkpoint->inputs = {};
    return true;
  }

  bool fold(Node* node, Node* value) {
    walk_.replace(node, value);
    walk_.note_gain();
    return true;
  }

  bool try_to_load(Node* load, const ObjectContents& contents) {
    const ObjectShape& shape = *contents.object->shape;
    if (load->is_array_length())
      return shape.klass->is_array() && fold(load, graph_.int_constant(shape.length));
    const std::optional<size_t> slot = shape.slot_of(*load);
    return slot && fold(load, virtual_or_real(contents.slots[*slot]));
  }

  // An object that is real need not be followed any further.
  Node* virtual_or_real(Node* value) {
    const TrackedObject* object = walk_.object_of(value);
    Node* real = object == nullptr ? nullptr : (*heap_)[*object].real;
    return real != nullptr ? real : walk_.resolved(value);
  }

  bool try_to_store(Node* store, ObjectContents& contents) {
    TrackedObject& object = *contents.object;
    const std::optional<size_t> slot = object.shape->slot_of(*store);
    if (!slot) return false;
    const ObjectContents* held = virtual_contents(store->input(2));
    if (held != nullptr && !try_to_join_clusters(object, *held->object)) return false;

    contents.set_slot(graph_.arena, *slot, as_stored(store, virtual_or_real(store->input(2))));
    walk_.note_store(object, *slot, *store->block);
    walk_.remove(store);
    return true;
  }

  // Memory holds only the low bits of a value.
  Node* as_stored(Node* store, Node* value) {
    const ValueKind kind = store->access.kind;
    const Facts range = Facts::of(kind);
    if (walk_.is_trial() || value->type != Type::kInt ||
        (value->facts.min >= range.min && value->facts.max <= range.max)) {
      return value;
    }
    Node* narrowed = graph_.new_node(Op::kNarrow, Type::kInt, {value});
    narrowed->narrow_kind = kind == ValueKind::kBoolean ? ValueKind::kByte : kind;
    narrowed->facts = Facts::of(narrowed->narrow_kind);
    return Graph::insert_before(store, narrowed);
  }

  bool elide_lock(Node* node, ObjectContents& contents, int change) {
    contents.lock_count += change;
    contents.object->gains_from_delay = true;
    walk_.remove(node);
    return true;
  }

  bool keep_contents_alive(Node* node, TrackedObject& object) {
    if (!walk_.is_trial()) {
      for (const TrackedObject* reached : walk_.virtual_objects_from(object, *heap_)) {
        for (Node* slot : (*heap_)[*reached].slots) {
          Node* value = virtual_or_real(slot);
          if (value->type == Type::kRef && !value->has(kFloating))
            Graph::insert_before(node, graph_.new_node(Op::kKeepAlive, Type::kVoid, {value}));
        }
      }
    }
    walk_.remove(node);
    return true;
  }

  // --- Tests

  // Whether the operands match. Nothing unless a virtual object decides that.
  std::optional<bool> match(const Node& test) {
    const ObjectContents* left = virtual_contents(test.input(0));
    const ObjectContents* right = virtual_contents(test.input(1));
    if (left == nullptr && right == nullptr) return std::nullopt;
    if (is_class_test(test.condition)) {
      if (!test.input(1)->is(Op::kClass)) return std::nullopt;
      const Class* actual = left->object->shape->klass;
      const Class* tested = test.input(1)->klass;
      return tests_exact_class(test.condition) ? actual == tested : actual->is_subtype_of(*tested);
    }
    // A box may be the same object from the cache as another box, or as any real object.
    const auto may_be_cached = [&](const ObjectContents* contents, size_t operand) {
      return contents != nullptr ? contents->object->shape->is_box
                                 : !test.input(operand)->is_null();
    };
    if (left != right && may_be_cached(left, 0) && may_be_cached(right, 1)) return std::nullopt;
    return left == right;
  }

  // Returns whether the test is settled. Its node stays for `simplify`.
  bool try_to_settle(Node* node) {
    const std::optional<bool> matches = match(*node);
    if (!matches) return false;
    walk_.note_gain();
    if (!walk_.is_trial()) graph_.settle_test(node, *matches != is_negated(node->condition));
    return true;
  }

  EscapeWalk& walk_;
  Graph& graph_;
  ObjectLiveness& liveness_;
  StateDescriber states_;
  VirtualHeap* heap_ = nullptr;
  ArenaVector<VirtualHeap*> incoming_;  // At the ends of the block's predecessors, a latch aside.
  BlockMap<VirtualHeap*> at_end_;
  BlockMap<HeapMerger*> merger_of_;
};

}  // namespace

bool replace_allocations(Graph& graph) {
  ObjectLiveness liveness{graph};
  if (!liveness.has_objects()) return false;
  EscapeWalk walk{graph};
  Virtualizer virtualizer{walk, liveness};
  for (int trial = 0; trial < kMaxTrials; ++trial) {
    virtualizer.run(EscapeWalk::Mode::kTrial);
    if (walk.needs_another_trial()) continue;
    if (!walk.has_gained()) return false;
    virtualizer.run(EscapeWalk::Mode::kEdit);
    return true;
  }
  return false;
}

}  // namespace bromo::optimizer
