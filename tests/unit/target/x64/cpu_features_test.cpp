#include <gtest/gtest.h>

#include "base/options/options.h"
#include "target/target_description.h"

namespace bromo {
namespace {

// Cached code with 64-byte vectors must not run where only they are missing.
TEST(ProcessorFeatures, TellVectorWidthsApart) {
  if (target_description().vector_bytes != 64) GTEST_SKIP() << "needs AVX-512";
  const uint64_t with_avx512 = processor_features();
  const uint32_t level = std::exchange(mutable_options().avx_level, 2);
  EXPECT_NE(processor_features(), with_avx512);
  mutable_options().avx_level = level;
}

}  // namespace
}  // namespace bromo
