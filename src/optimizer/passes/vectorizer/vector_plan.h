// Chooses the sizes of a loop's batches.
#pragma once

#include "optimizer/passes/vectorizer/batch.h"

namespace bromo::optimizer {

struct VectorPlan {
  // Nothing if the processor cannot run the loop in vectors, or if that does not pay. The emitter
  // is left anywhere.
  static std::optional<VectorPlan> of(Emitter& emitter, const Candidate& candidate);

  int32_t iterations;  // Of a whole batch.
  int32_t copies = 1;  // How many batches the hottest loop has in its body.
  // The iterations that fill no whole batch run in one masked batch, or else in short batches of so
  // many iterations, if that is not 0.
  bool masks_remainder = false;
  int32_t short_iterations = 0;
  // Null, or the stream that a first, masked batch brings to a boundary of its vectors.
  const Stream* aligned = nullptr;
};

}  // namespace bromo::optimizer
