// Makes the vector that holds a value of the loop for each iteration of a batch.
#pragma once

#include "optimizer/folding/vector_emitter.h"
#include "optimizer/passes/vectorizer/loop_body.h"

namespace bromo::optimizer {

// Vectors are made on demand, at the width that their user needs, so arithmetic on bytes stays in
// lanes of bytes. A lane whose iteration would not compute the value holds anything.
class LaneValues : Immovable {
 public:
  // The values that arithmetic starts from.
  class Leaves {
   public:
    // In lanes as wide as the elements.
    virtual Node* loaded(Node* load) = 0;
    // In lanes of so many bytes, four at most.
    virtual Node* induced(Node* phi, uint32_t bytes) = 0;

   protected:
    ~Leaves() = default;
  };

  LaneValues(Emitter& emitter, const LoopBody& body, Leaves& leaves, uint32_t lanes);

  // Each lane has the low bytes of an integer, or the integer with its sign extended.
  // Floating-point values keep their own width.
  Node* of(Node* value, uint32_t bytes);
  Node* of(Node* value) { return of(value, bytes_of(value->type)); }
  // What a select or the phi of a merge is, given the vectors of its alternatives.
  Node* choose(Node* choice, FunctionRef<Node*(Node*)> vector_of_alternative);

  // Masks for lanes of so many bytes.
  Node* mask_of(Test test, uint32_t bytes);
  // The iterations that reach the block. Null if all do.
  Node* mask_of(const Block* block, uint32_t bytes);
  // Either mask may be null.
  Node* both(Node* first, Node* second);

  Type type_for(Type scalar, uint32_t bytes) const;
  // The width at which the operands of the test are best compared.
  uint32_t compared_bytes(Test test) const;

  // Notes that vectors cannot do something. The result only stands in for a value.
  Node* fail(Type type);
  bool has_failed() const { return has_failed_; }

 private:
  // Indexed by the log2 of the lanes' bytes.
  using Widths = std::array<Node*, 4>;

  Node* resize(Node* vector, uint32_t bytes);
  Node* zero_extend(Node* vector, uint32_t bytes);
  Node* broadcast(Node* scalar, uint32_t bytes);
  Node* shift(Op op, Node* vector, int64_t count) { return ir_.binary_constant(op, vector, count); }
  Node* mask_of_edge(const Block* from, const Block* to, uint32_t bytes);

  Node* compute(Node* node, uint32_t bytes);
  Node* compute_integer(Node* node, uint32_t bytes);
  Node* lanewise(Node* node, uint32_t bytes);
  Node* low_bytes(Node* value, uint32_t kept, bool is_signed, uint32_t bytes);
  Node* compute_shift(Node* node, uint32_t bytes);
  Node* compute_extremum(Node* node, uint32_t bytes);
  Node* compute_division(Node* node, uint32_t bytes);

  Emitter& ir_;
  VectorEmitter vectors_;
  const LoopBody& body_;
  Leaves& leaves_;
  const uint32_t lanes_;
  std::span<Widths> values_;  // By position.
  std::span<Widths> masks_;   // By block.
  bool has_failed_ = false;
};

// The fewest bytes that hold all values of an integer, with a sign and without. The latter is more
// than any lane has if the integer may be negative.
uint32_t signed_bytes(const Node* value);
uint32_t unsigned_bytes(const Node* value);

// The operand of an integer's Math.abs, or null.
Node* operand_of_abs(const Node& node);

}  // namespace bromo::optimizer
