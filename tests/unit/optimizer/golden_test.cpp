// Runs each file of tests/golden: parse the IR, run the passes that it names, verify and compare.
//
// Unmarked lines survive, lines marked `-` go and lines marked `+` appear. A comment starts with
// `;`, and `; passes: a b` names the passes, which run with their rounds and clean-up.
// `; processor: x86_64` keeps a file for that processor, by the name that `uname -m` prints.
// BROMO_UPDATE_GOLDEN=1 rewrites the marks for review.
#include <glob.h>
#include <gtest/gtest.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <regex>
#include <sstream>

#include "base/options/options.h"
#include "optimizer/ir/printer.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/pipeline.h"
#include "unit/optimizer/ir_parser.h"

namespace bromo::optimizer {
namespace {

using Lines = std::vector<std::string>;

Lines read_lines(std::istream&& stream) {
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

// As the printer would write it: without the parser's hints.
std::string as_printed(const std::string& line) {
  static const std::regex kHints{R"( @[0-9.]+$|(parameter ref #\d+|phi ref) \$\S+)"};
  return std::regex_replace(line, kHints, "$1");
}

struct GoldenFile {
  explicit GoldenFile(const std::string& path) {
    for (const std::string& line : read_lines(std::ifstream{path})) {
      if (line.starts_with("; passes:")) {
        std::istringstream words{line.substr(line.find(':') + 1)};
        for (std::string word; words >> word;) passes.push_back(word);
      }
      if (line.starts_with("; processor: ")) processor = line.substr(line.find(':') + 2);
      if (line.empty() || line[0] == ';' || line.starts_with("class ")) {
        head.push_back(line);
        continue;
      }
      changes_graph |= line[0] != ' ';
      if (line[0] != '+') input.push_back(line.substr(2));
      if (line[0] != '-') expected.push_back(as_printed(line.substr(2)));
    }
  }

  Lines head, passes, input, expected;
  std::string processor;
  bool changes_graph = false;
};

// Marks the lines outside a longest common subsequence.
Lines marked(const Lines& before, const Lines& after) {
  std::vector common(before.size() + 1, std::vector<size_t>(after.size() + 1));
  for (size_t i = before.size(); i-- > 0;) {
    for (size_t j = after.size(); j-- > 0;) {
      common[i][j] = as_printed(before[i]) == after[j]
                         ? common[i + 1][j + 1] + 1
                         : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  Lines lines;
  for (size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    if (i < before.size() && j < after.size() && as_printed(before[i]) == after[j]) {
      lines.push_back("  " + before[i++]);
      ++j;
    } else if (j == after.size() || (i < before.size() && common[i + 1][j] >= common[i][j + 1])) {
      lines.push_back("- " + before[i++]);
    } else {
      lines.push_back("+ " + after[j++]);
    }
  }
  return lines;
}

Lines golden_paths(std::string_view pass = "*") {
  glob_t found{};
  glob(format("tests/golden/{}/*.ir", pass).c_str(), 0, nullptr, &found);
  Lines paths{found.gl_pathv, found.gl_pathv + found.gl_pathc};
  globfree(&found);
  return paths;
}

void expect_golden_files(const Pass& pass) {
  bool has_change = false;
  bool has_no_change = false;
  for (const std::string& path : golden_paths(pass.name)) {
    const GoldenFile file{path};
    EXPECT_NE(std::ranges::count(file.passes, pass.name), 0) << path;
    (file.changes_graph ? has_change : has_no_change) = true;
  }
  EXPECT_TRUE(has_change) << "no golden file where " << pass.name << " changes the graph";
  EXPECT_TRUE(has_no_change) << "no golden file where " << pass.name << " must not fire";
}

TEST(Pipeline, EveryPassHasGoldenFiles) {
  for (const Step& step : pipeline()) {
    expect_golden_files(step.pass);
    std::ranges::for_each(step.clean_up, expect_golden_files);
  }
}

// Gives every processor vectors of one width, before any test has the target described.
class NarrowVectors : public testing::Environment {
  void SetUp() override { mutable_options().avx_level = 0; }
};
[[maybe_unused]] const auto* const narrow_vectors =
    testing::AddGlobalTestEnvironment(new NarrowVectors);

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Matches) {
  const GoldenFile file{GetParam()};
  utsname system{};
  uname(&system);
  if (!file.processor.empty() && file.processor != system.machine) GTEST_SKIP();
  Arena arena;
  Graph graph{arena, nullptr};
  const ParsedNames names = parse_ir(graph, joined(file.head) + joined(file.input));
  ASSERT_EQ(find_violation(graph), "");
  ASSERT_FALSE(file.passes.empty());
  for (const std::string& wanted : file.passes) {
    const auto step = std::ranges::find_if(
        pipeline(), [&](const Step& each) { return each.pass.name == wanted; });
    ASSERT_NE(step, pipeline().end()) << wanted;
    step->run(graph, [&](const Pass& pass) {
      ASSERT_EQ(find_violation(graph), "") << "after " << pass.name;
    });
  }
  const std::string actual = to_text(graph, {names.nodes, names.blocks, false});
  if (std::getenv("BROMO_UPDATE_GOLDEN") != nullptr) {
    std::ofstream{GetParam()} << joined(file.head)
                              << joined(marked(file.input, read_lines(std::istringstream{actual})));
  } else {
    EXPECT_EQ(actual, joined(file.expected));
  }
}

INSTANTIATE_TEST_SUITE_P(Ir, Golden, testing::ValuesIn(golden_paths()), [](const auto& info) {
  return std::regex_replace(info.param, std::regex{R"(^tests/golden/(\w+)/(\w+)\.ir$)"}, "$1_$2");
});

}  // namespace
}  // namespace bromo::optimizer
