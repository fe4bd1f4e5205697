#include "base/log/log.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace bromo {
namespace {

using testing::HasSubstr;

class LogTest : public testing::Test {
 protected:
  void TearDown() override { EXPECT_TRUE(configure_log("disable")); }
};

TEST_F(LogTest, SelectsExactlyTheNamedTags) {
  EXPECT_TRUE(configure_log("gc,load+class=debug,jit"));
  EXPECT_TRUE(log_enabled(LogTag::kGc));
  EXPECT_TRUE(log_enabled(LogTag::kClassLoad));
  EXPECT_TRUE(log_enabled(LogTag::kJit));
  EXPECT_FALSE(log_enabled(LogTag::kClassInit));
  EXPECT_FALSE(log_enabled(LogTag::kInlining));
}

TEST_F(LogTest, WildcardSelectsTheFamilyAndALaterSelectionWins) {
  EXPECT_TRUE(configure_log("class*,class+init=off"));
  EXPECT_TRUE(log_enabled(LogTag::kClassLoad));
  EXPECT_TRUE(log_enabled(LogTag::kClassUnload));
  EXPECT_FALSE(log_enabled(LogTag::kClassInit));
}

TEST_F(LogTest, AcceptsTagsThatOnlyHotSpotHas) {
  EXPECT_TRUE(configure_log("gc+heap=trace,cds,all=warning:stderr:uptime,level:filecount=5"));
  EXPECT_FALSE(log_enabled(LogTag::kGc));
}

TEST_F(LogTest, NamesWhatIsWrong) {
  EXPECT_THAT(configure_log("gc=loud").message(), HasSubstr("'loud'"));
  EXPECT_THAT(configure_log("gc::colour").message(), HasSubstr("'colour'"));
  EXPECT_THAT(configure_log("gc:file=/no/such/folder/gc.log").message(), HasSubstr("No such file"));
}

TEST_F(LogTest, WritesOnlyItsOwnTagsToAFile) {
  const std::string stem = testing::TempDir() + "é log: ";
  EXPECT_TRUE(configure_log(format("gc:file=\"{}%p\":level,tags", stem)));
  log(LogTag::kJit, "not selected");
  log(LogTag::kGc, "pause {}", 7);

  const std::string path = format("{}{}", stem, getpid());
  std::string text;
  std::getline(std::ifstream{path}, text, '\0');
  unlink(path.c_str());
  EXPECT_EQ(text, "[info][gc] pause 7\n");
}

TEST_F(LogTest, RotatesFullFilesAndKeepsAnEarlierRunsLog) {
  const std::string path = format("{}rotated-{}.log", testing::TempDir(), getpid());
  std::ofstream{path} << "earlier run\n";
  EXPECT_TRUE(configure_log(format("gc:{}:none:filecount=3,filesize=8", path)));
  for (const char* line : {"one", "two", "three"}) log(LogTag::kGc, "{}", line);

  const auto take = [&](const char* suffix) {
    std::string text;
    std::getline(std::ifstream{path + suffix}, text, '\0');
    unlink((path + suffix).c_str());
    return text;
  };
  EXPECT_EQ(take(".0"), "earlier run\n");
  EXPECT_EQ(take(".1"), "one\ntwo\n");
  EXPECT_EQ(take(""), "three\n");
  EXPECT_THAT(configure_log("gc:x::filesize=big").message(), HasSubstr("'filesize=big'"));
}

TEST_F(LogTest, ReplacesAnEarlierRunsLogWhenNoneAreToBeKept) {
  const std::string path = format("{}replaced-{}.log", testing::TempDir(), getpid());
  std::ofstream{path} << "earlier run\n";
  EXPECT_TRUE(configure_log(format("gc:{}:none:filecount=0", path)));
  log(LogTag::kGc, "this run");
  std::string text;
  std::getline(std::ifstream{path}, text, '\0');
  unlink(path.c_str());
  EXPECT_EQ(text, "this run\n");
}

}  // namespace
}  // namespace bromo
