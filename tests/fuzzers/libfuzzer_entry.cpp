#include "fuzzers/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bromo::fuzzers::try_input({data, size});
  return 0;
}
