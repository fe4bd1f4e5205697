#include "base/options/options.h"

namespace bromo {

// Never destroyed: daemon threads read it while the process exits.
Options& mutable_options() {
  static auto* const instance = new Options;
  return *instance;
}

const Options& options() { return mutable_options(); }

}  // namespace bromo
