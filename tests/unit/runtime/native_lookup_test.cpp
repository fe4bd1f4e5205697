#include "runtime/objects/native_lookup.h"

#include <gtest/gtest.h>

namespace bromo::runtime {
namespace {

TEST(NativeLookupTest, ManglesAsJniSpecifies) {
  EXPECT_EQ(mangle_for_jni("a/b_c/D$E9"), "a_b_1c_D_00024E9");
  EXPECT_EQ(mangle_for_jni("I[Ljava/lang/String;"), "I_3Ljava_lang_String_2");
  EXPECT_EQ(mangle_for_jni("caf\xC3\xA9"), "caf_000e9");
}

}  // namespace
}  // namespace bromo::runtime
