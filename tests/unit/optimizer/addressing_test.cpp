// What the backend does to accesses for a target without complex addresses.
#include <gtest/gtest.h>

#include "optimizer/backend/selection/paired_accesses.h"
#include "optimizer/backend/selection/shared_addresses.h"
#include "unit/optimizer/ir_parser.h"

namespace bromo::optimizer {
namespace {

// The addresses and accesses that `body` becomes, in order, each access with its offset. It has the
// arrays `%a` and `%b`, and `%i`, which is not negative.
std::string accesses_of(const std::string& body) {
  Arena arena;
  Graph graph{arena, nullptr};
  parse_ir(graph,
           "entry:\n%a = parameter ref #0 $[I!\n%b = parameter ref #1 $[I!\n%i = parameter int #2\n"
           "%any = parameter int #3\n" +
               body);
  for (Node* node : graph.entry()->nodes()) {
    if (node->is(Op::kParameter) && node->slot == 2) node->facts = Facts::range(0, 1000);
  }
  share_addresses(graph);
  pair_accesses(graph);
  std::string text;
  for (const Block* block : graph.blocks()) {
    for (const Node* node : block->nodes()) {
      if (node->is(Op::kAddress)) {
        text += node->input(0)->type == Type::kRef ? "decode; " : "index; ";
      } else if (node->has(kAccesses)) {
        text += format("{} {}; ", name(node->op), node->access.offset);
      }
    }
  }
  return text;
}

TEST(SharedAddresses, AReferenceIsDecodedOnce) {
  EXPECT_EQ(accesses_of("%x = load int int[] %a, 0\nstore int[] %a, 5, %x\nreturn\n"),
            "decode; load 8; store 28; ");
}

TEST(SharedAddresses, NoAddressSurvivesASafepoint) {
  for (const char* safepoint : {"call Test.work []", "poll []"}) {
    EXPECT_EQ(
        accesses_of(format("store int[] %a, 0, 1\n{}\nstore int[] %a, 5, 1\nreturn\n", safepoint)),
        "decode; store 8; decode; store 28; ");
  }
}

TEST(SharedAddresses, AMergeKeepsWhatEveryPathHas) {
  const auto around = [](const char* arm) {
    return accesses_of(
        format("store int[] %a, 0, 1\nbranch lt %i, %any -> left, right\nleft:\n{}jump -> merge\n"
               "right:\njump -> merge\nmerge:\nstore int[] %a, 5, 1\nreturn\n",
               arm));
  };
  EXPECT_EQ(around(""), "decode; store 8; store 28; ");
  EXPECT_EQ(around("call Test.work []\n"), "decode; store 8; decode; store 28; ");
}

TEST(SharedAddresses, ALoopDecodesAgain) {
  EXPECT_EQ(accesses_of("store int[] %a, 0, 1\njump -> head\nhead:\nstore int[] %a, 5, 1\n"
                        "branch lt %i, %any -> body, exit\nbody:\npoll []\njump -> head\n"
                        "exit:\nreturn\n"),
            "decode; store 8; decode; store 28; ");
}

TEST(SharedAddresses, NeighboursShareAnIndexUnlessItMayBeNegative) {
  const auto with_index = [](const char* index) {
    return accesses_of(
        format("%next = add int {0}, 3\nstore int[] %a, {0}, 1\nstore int[] %a, %next, 2\nreturn\n",
               index));
  };
  EXPECT_EQ(with_index("%i"), "decode; index; store 8; store 20; ");
  EXPECT_EQ(with_index("%any"), "decode; index; store 8; index; store 8; ");
}

TEST(PairedAccesses, ALoadPassesOnlyLoads) {
  const auto across = [](const char* between) {
    return accesses_of(
        format("%x = load int int[] %a, 0\n{}\n%y = load int int[] %a, 1\nreturn %y\n", between));
  };
  EXPECT_EQ(across("%z = load int int[] %b, 7"), "decode; load 8; load 12; decode; load 36; ");
  EXPECT_EQ(across("store int[] %b, 7, 0"), "decode; load 8; decode; store 36; load 12; ");
}

TEST(PairedAccesses, AStorePassesNoAccess) {
  const auto across = [](const char* between) {
    return accesses_of(format("store int[] %a, 0, 1\n{}\nstore int[] %a, 1, 2\nreturn\n", between));
  };
  EXPECT_EQ(across("%z = load int int[] %b, 7"), "decode; store 8; decode; load 36; store 12; ");
}

}  // namespace
}  // namespace bromo::optimizer
