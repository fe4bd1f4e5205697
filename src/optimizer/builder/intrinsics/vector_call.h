// What the intrinsics of the Vector API share: its species, and its objects as values.
//
// The library calls VectorSupport with constant classes and operations, and with the Java code to
// run instead. It has checked bounds and species before.
#pragma once

#include "optimizer/builder/intrinsics/invocation.h"
#include "optimizer/folding/vector_emitter.h"
#include "optimizer/ir/vector_support.h"

namespace bromo::optimizer {

// A class of vectors, masks or shuffles, and the type of its values.
struct Species {
  Class* klass;
  Type type;
};

class VectorCall : public Invocation {
 public:
  VectorCall(const Invocation& call) : Invocation{call} {}

  // From the arguments that give the class and the class of its elements, which the length follows.
  // Empty unless all are constants, and the processor has such vectors.
  std::optional<Species> species(size_t class_argument, size_t element_argument) const;
  // -1 unless the argument is a constant.
  int64_t code(size_t argument) const {
    return arguments[argument]->is_constant() ? arguments[argument]->bits : -1;
  }

  // Null if the object's class cannot be relied on. After a null, the intrinsic has to decline.
  Node* unbox(const Species& species, size_t argument) const;
  // The same for a mask that may be null, which selects all the lanes of `vector`.
  Node* unbox_mask(Type vector, size_t class_argument, size_t argument) const;
  // Declines for a null `value`.
  IntrinsicResult box(const Species& species, Node* value) const;

  // Between one lane and the long that the library passes for it.
  Node* lane_from_bits(Type vector, Node* bits) const;
  Node* bits_of_lane(Node* lane) const;
  // Each lane holds its own number, also as floating point.
  Node* lane_numbers(Type type) const;

  mutable VectorEmitter vectors{ir};

 private:
  bool is_static_value(const Node* object, Class& holder, std::string_view field) const;
};

// The bits of a lane of `vector` that holds the number.
int64_t bits_of_number(Type vector, double number);

}  // namespace bromo::optimizer
