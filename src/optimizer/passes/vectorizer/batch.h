// Emits the vector code for several iterations of a loop at once.
#pragma once

#include "optimizer/passes/vectorizer/partial_results.h"
#include "optimizer/passes/vectorizer/streams.h"

namespace bromo::optimizer {

// A loop whose shape suits vectors.
struct Candidate {
  const LoopBody& body;
  const Streams& streams;
  uint32_t packed;  // See `packed_elements`.
};

// Batches that follow each other with no safepoint between them, so that addresses stay valid. A
// strip starts where the loop's phis have their first inputs.
struct Strip {
  Strip(Emitter& emitter, const Candidate& candidate);

  const Candidate& candidate;
  // For each stream: an anchor's address in the first iteration, or the value of a fixed element.
  std::span<Node*> starts;
};

struct Batch {
  int32_t iterations;
  // The batch starts `done + offset` iterations into the strip.
  Node* done;
  int32_t offset = 0;
  // Null, or a kInt: only so many of the iterations run.
  Node* count = nullptr;
  // Runs the batch again in the interpreter. Null unless the loop may fault.
  FrameState* fault_state = nullptr;
};

// `leave_if` gets each test by which an iteration would leave the loop, while the batch has had no
// effect. Returns false if vectors cannot stand for the loop.
bool emit_batch(Emitter& emitter, const Strip& strip, const Batch& batch, PartialResults& results,
                FunctionRef<void(Test)> leave_if);

}  // namespace bromo::optimizer
