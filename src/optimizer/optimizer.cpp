#include "optimizer/optimizer.h"

#include "layout/method.h"

namespace bromo::optimizer {

// There is no graph builder yet, so every method stays in baseline code.
Code* compile(Thread& /*thread*/, Method& method, int32_t /*osr_bci*/) {
  method.is_unoptimizable = true;
  return nullptr;
}

}  // namespace bromo::optimizer
