// What batches have contributed to a loop's reductions so far.
#pragma once

#include "optimizer/passes/vectorizer/lane_values.h"

namespace bromo::optimizer {

// A reduction has one vector of each type that its terms come in. Which lane holds what does not
// matter.
class PartialResults {
 public:
  struct Part {
    const Reduction* reduction;
    Node* vector;
  };

  explicit PartialResults(Emitter& emitter)
      : parts{emitter.graph.arena}, ir_{emitter}, vectors_{emitter} {}

  // Adds the terms of one batch. `active` gives the mask of its iterations for lanes of so many
  // bytes, which is null if all count. `only_term` may stand for all the terms.
  void add_batch(const LoopBody& body, LaneValues& lanes, const Reduction& reduction,
                 Node* only_term, FunctionRef<Node*(uint32_t)> active);
  // The part with lanes of that type. A new one changes no result.
  Node*& part(const Reduction& reduction, Type type);
  // The scalar `first`, combined with all the lanes of the reduction's parts.
  Node* emit_total(const Reduction& reduction, Node* first);

  ArenaVector<Part> parts;

 private:
  void add(const Reduction& reduction, Node* vector);

  Emitter& ir_;
  VectorEmitter vectors_;
};

}  // namespace bromo::optimizer
