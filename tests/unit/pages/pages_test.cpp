#include "pages/pages.h"

#include <gmock/gmock.h>

namespace bromo::pages {
namespace {

TEST(Pages, DataCannotEndItsScript) {
  EXPECT_EQ(fill("<script>@DATA@</script>", R"("</script>@DATA@")"),
            R"(<script>"\u003c/script>@DATA@"</script>)");
}

TEST(Pages, NeedNoOtherFile) {
  for (const char* page : {kProfile, kReport, kRecording}) {
    EXPECT_THAT(page, testing::Not(testing::ContainsRegex("<link|<script[^>]* src=")));
    EXPECT_THAT(page, testing::HasSubstr("@DATA@"));
  }
}

}  // namespace
}  // namespace bromo::pages
