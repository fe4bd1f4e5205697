#include "vm/options/command_line.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "base/text.h"

namespace bromo::vm {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::Pair;

class CommandLineTest : public testing::Test {
 protected:
  std::string parse(std::vector<std::string> arguments) {
    parsed = {};
    const Status status = parse_command_line({std::move(arguments)}, machine, parsed);
    return status ? "" : status.message();
  }

  Machine machine{.host = {16 * kGiB, 8}};
  Options parsed;
};

TEST(SizeTest, TakesUnitsAndRefusesTheRest) {
  EXPECT_EQ(parse_size("17"), 17U);
  EXPECT_EQ(parse_size("64k"), 64 * kKiB);
  EXPECT_EQ(parse_size("0x10M"), 16 * kMiB);
  EXPECT_EQ(parse_size("3G"), 3 * kGiB);
  for (const char* bad : {"", "m", "-1", "1.5g", "12mb", "1x", "99999999999t"}) {
    EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
  }
}

TEST(WordsTest, QuotesKeepSpaces) {
  EXPECT_THAT(split_words(" -Da=\"b c\"\r\n-Dd='\"' ''"),
              Optional(ElementsAre("-Da=b c", "-Dd=\"", "")));
  EXPECT_EQ(split_words("-Da='b"), std::nullopt);
}

TEST_F(CommandLineTest, DefaultsFollowTheMachine) {
  EXPECT_EQ(parse({}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 4 * kGiB);
  EXPECT_EQ(parsed.processor_count, 8U);
  EXPECT_FALSE(parsed.is_containerized);

  machine.host.memory_bytes = 1024 * kGiB;
  EXPECT_EQ(parse({}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 30 * kGiB);
}

TEST_F(CommandLineTest, DefaultsFollowTheContainer) {
  machine.container = {200 * kMiB, 2};
  EXPECT_EQ(parse({}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 160 * kMiB);
  EXPECT_EQ(parsed.memory_limit_bytes, 200 * kMiB);
  EXPECT_EQ(parsed.processor_count, 2U);
  EXPECT_TRUE(parsed.is_containerized);

  EXPECT_EQ(parse({"-XX:MaxRAMPercentage=75.0"}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 150 * kMiB);
  EXPECT_EQ(parse({"-XX:-UseContainerSupport"}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 4 * kGiB);
}

TEST_F(CommandLineTest, OnlyASmallHeapHasUnscaledReferences) {
  EXPECT_EQ(parse({"-Xmx1g"}), "");
  EXPECT_FALSE(parsed.scales_references);
  EXPECT_EQ(parse({"-Xmx1025m"}), "");
  EXPECT_TRUE(parsed.scales_references);
  EXPECT_EQ(parse({"-Xmx1g", "-XX:ObjectAlignmentInBytes=16"}), "");
  EXPECT_TRUE(parsed.scales_references);
}

TEST_F(CommandLineTest, ALargerHeapTakesCoarserAlignment) {
  const auto alignment_for = [&](const char* option) {
    EXPECT_EQ(parse({option}), "");
    return parsed.object_alignment;
  };
  EXPECT_EQ(alignment_for("-Xmx30g"), 8U);
  EXPECT_EQ(alignment_for("-Xmx30721m"), 16U);
  EXPECT_EQ(alignment_for("-Xms64g"), 32U);
  EXPECT_EQ(alignment_for("-Xmx128g"), 64U);
  EXPECT_EQ(parsed.max_heap_bytes, 128 * kGiB);
  EXPECT_EQ(alignment_for("-XX:ObjectAlignmentInBytes=256"), 64U);
  EXPECT_THAT(parse({"-XX:ObjectAlignmentInBytes=24"}), HasSubstr("power of 2"));
  EXPECT_EQ(parse({"-Xmx129g"}),
            "The maximum heap size of 132096 MB is too large: the limit is -Xmx128g");
  EXPECT_EQ(parse({"-Xmx1m"}), "Too small maximum heap");
}

TEST_F(CommandLineTest, ADefaultHeapIsCoarserOnlyWhereThatHoldsMore) {
  machine.host.memory_bytes = 1024 * kGiB;
  for (const auto [limit, heap] : {std::pair{40U, 30U}, {60U, 48U}, {80U, 62U}, {512U, 126U}}) {
    machine.container = {limit * kGiB, 2};
    EXPECT_EQ(parse({}), "");
    EXPECT_EQ(parsed.max_heap_bytes, heap * kGiB);
  }
}

TEST_F(CommandLineTest, TheInitialHeapRaisesOnlyADefaultMaximum) {
  EXPECT_EQ(parse({"-Xms6g"}), "");
  EXPECT_EQ(parsed.max_heap_bytes, 6 * kGiB);
  EXPECT_THAT(parse({"-Xms6g", "-Xmx1g"}), HasSubstr("larger value than the maximum"));
}

TEST_F(CommandLineTest, ModuleOptionsAreNumberedWithoutGaps) {
  EXPECT_EQ(
      parse({"--add-modules=a", "--add-opens=m/p=n", "--add-modules=b,c", "--patch-module=m=x:y"}),
      "");
  EXPECT_THAT(parsed.properties, Contains(Pair("jdk.module.addmods.0", "a")));
  EXPECT_THAT(parsed.properties, Contains(Pair("jdk.module.addmods.1", "b,c")));
  EXPECT_THAT(parsed.properties, Contains(Pair("jdk.module.addopens.0", "m/p=n")));
  EXPECT_THAT(parsed.module_patches, ElementsAre(Pair("m", "x:y")));
}

TEST_F(CommandLineTest, InputArgumentsLeaveOutTheLaunchers) {
  EXPECT_EQ(parse({"-Djava.class.path=.", "-Dflag", "-Xint", "-Dsun.java.command=Main"}), "");
  EXPECT_THAT(parsed.vm_arguments, ElementsAre("-Dflag", "-Xint"));
  EXPECT_THAT(parsed.properties, Contains(Pair("flag", "")));
}

TEST_F(CommandLineTest, TheVmsOwnPropertiesCannotBeReplaced) {
  EXPECT_EQ(parse({"-Dsun.boot.library.path=/more", "-Djava.vm.vendor=Other", "-Djava.home=/other",
                   "-Djdk.module.addmods.0=ignored", "--add-modules=a", "-Djdk.module.main=m"}),
            "");
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : parsed.properties) values[key] = value;
  EXPECT_EQ(values["sun.boot.library.path"], "/lib:/more");
  EXPECT_EQ(values["java.vm.vendor"], "Bromo");
  EXPECT_EQ(values["java.home"], "/other");
  EXPECT_EQ(values["jdk.module.addmods.0"], "a");
  EXPECT_EQ(values["jdk.module.main"], "m");
}

TEST_F(CommandLineTest, DiagnosticOptionsReachTheirFields) {
  EXPECT_EQ(parse({"-XX:+StressCollect", "-XX:StressSeed=7", "-XX:PrintIR=a=b", "-Xbatch",
                   "-XX:-UseOptimizer", "-XX:ThreadStackSize=512"}),
            "");
  EXPECT_TRUE(parsed.stress_collect);
  EXPECT_EQ(parsed.stress_seed, 7U);
  EXPECT_EQ(parsed.print_ir, "a=b");
  EXPECT_FALSE(parsed.background_compilation);
  EXPECT_FALSE(parsed.use_optimizer);
  EXPECT_EQ(parsed.thread_stack_bytes, 512 * kKiB);
}

TEST_F(CommandLineTest, ErrorsNameTheCause) {
  EXPECT_EQ(parse({"-XX:+StresColect"}),
            "Unrecognized VM option 'StresColect'\nDid you mean 'StressCollect'?");
  EXPECT_EQ(parse({"-XX:+Zzz"}), "Unrecognized VM option 'Zzz'");
  EXPECT_THAT(parse({"-XX:VerifyHeap"}), HasSubstr("-XX:+VerifyHeap"));
  EXPECT_THAT(parse({"-XX:+StressSeed"}), HasSubstr("-XX:StressSeed=<value>"));
  EXPECT_THAT(parse({"-XX:StressInterval=5g"}), HasSubstr("'StressInterval=5g'"));
  EXPECT_EQ(parse({"-Xmxlots"}), "Invalid maximum heap size: -Xmxlots");
  EXPECT_THAT(parse({"-Xss1k"}), HasSubstr("144k"));
  EXPECT_THAT(parse({"-agentpath:=options"}), HasSubstr("names no library"));
  EXPECT_THAT(parse({"--add-open=a/b=c"}), HasSubstr("Did you mean '--add-opens'?"));
  EXPECT_THAT(parse({"--enable-preveiw"}), HasSubstr("Did you mean '--enable-preview'?"));
  EXPECT_EQ(parse({"-Xnothing"}), "Unrecognized option: -Xnothing");
}

TEST_F(CommandLineTest, IgnoringCountsWhereverItStands) {
  EXPECT_EQ(parse({"-XX:+Zzz", "-Xnothing", "-XX:+IgnoreUnrecognizedVMOptions"}), "");
  EXPECT_NE(parse({"-Xmxlots", "-XX:+IgnoreUnrecognizedVMOptions"}), "");
}

}  // namespace
}  // namespace bromo::vm
