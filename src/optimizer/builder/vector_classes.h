// The classes of the Vector API: vectors, masks and shuffles, each of which wraps an array.
#pragma once

#include <span>

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

// The field that holds the array, or null if the class is none of the API's.
const Field* payload_field(const Class& type);
bool is_mask_class(const Class& type);
// The class of a value that is known to be an object of exactly one of those classes, or null.
Class* exact_vector_class(const Facts& facts);
// The class that the receiver of `method` must have if the call is to go well, or null. Vectors
// that meet in an operation are of one species.
Class* likely_vector_receiver(Emitter& ir, const Method& method, std::span<Node* const> arguments);

}  // namespace bromo::optimizer
