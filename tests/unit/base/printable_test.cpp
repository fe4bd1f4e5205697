#include "base/printable.h"

#include <gtest/gtest.h>

namespace bromo {
namespace {

TEST(Printable, TakesBothFormsOfUtf8) {
  EXPECT_EQ(to_standard_utf8("é \xED\xA0\xBD\xED\xB8\x80 😀"), "é 😀 😀");
  EXPECT_EQ(to_standard_utf8("a\xC0\x80"), std::string("a\0", 2));
}

TEST(Printable, ReplacesWhatIsMalformed) {
  EXPECT_EQ(to_standard_utf8("\xED\xA0\xBDx \xFF \x80 \xE2\x82"), "\uFFFDx \uFFFD \uFFFD \uFFFD");
}

TEST(Printable, EscapesWhatCouldCommandATerminal) {
  EXPECT_EQ(printable("a\033[2J\n\xC2\x9B\xC0\x9B\xE2\x80\xAE"),
            R"(a\u001b[2J\u000a\u009b\u001b\u202e)");
}

}  // namespace
}  // namespace bromo
