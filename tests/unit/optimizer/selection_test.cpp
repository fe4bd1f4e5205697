// The orders that selection asks for, which a processor that keeps them all by itself cannot show.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "optimizer/backend/selection/selector.h"
#include "unit/optimizer/ir_parser.h"

namespace bromo::optimizer::machine {
namespace {

std::string text_of(const Instruction& instruction) {
  constexpr const char* kOrders[] = {"", " acquire", " release", " sequential"};
  constexpr const char* kFences[] = {"acquire", "release", "store-store", "full"};
  const char* order = kOrders[raw(instruction.order)];
  switch (instruction.opcode) {
    case Opcode::kLoad:
    case Opcode::kLoadReference: return format("load{}; ", order);
    case Opcode::kStore:
    case Opcode::kStoreReference: return format("store{}; ", order);
    case Opcode::kNew: return instruction.shares_later_fence ? "new; " : "fenced new; ";
    case Opcode::kAtomic: return format("atomic{}; ", order);
    case Opcode::kFence: return format("{} fence; ", kFences[raw(instruction.fence)]);
    default: return "";
  }
}

// The accesses and fences that `body` becomes. It has an object `%p` and an int `%x`.
std::string select_accesses(const std::string& body, bool has_total_store_order,
                            bool orders_release_before_acquire = false) {
  Arena arena;
  Graph graph{arena, nullptr};
  parse_ir(graph, "entry:\n%p = parameter ref #0\n%x = parameter int #1\n" + body);
  TargetDescription target = target_description();
  target.has_total_store_order = has_total_store_order;
  target.orders_release_before_acquire = orders_release_before_acquire;
  Lowering lowering{graph};
  const auto selector = Selector::make(lowering, target);
  lowering.run([&](const Node& node) { selector->select(node); });
  std::string text;
  for (const lir::Instruction* each : lowering.function().blocks.front()->instructions) {
    text += text_of(static_cast<const Instruction&>(*each));
  }
  return text;
}

TEST(Selection, AVolatileLoadAcquiresAndIsNotFolded) {
  const auto sum_with = [](const char* ordering) {
    return format("%v = load int Point.x {} %p, 0\n%sum = add int %x, %v\nreturn %sum\n", ordering);
  };
  EXPECT_EQ(select_accesses(sum_with("volatile"), true), "load acquire; ");
  EXPECT_THAT(select_accesses(sum_with(""), true), testing::AnyOf("", "load; "));
}

TEST(Selection, AVolatileStoreReleasesBeforeAFullFence) {
  const std::string body = "store List.first volatile %p, 0, %p\nreturn 0\n";
  EXPECT_EQ(select_accesses(body, true), "store release; full fence; ");
  EXPECT_EQ(select_accesses(body, false), "store release; full fence; ");
}

TEST(Selection, AVolatileStoreNeedsNoFenceIfAcquiringLoadsWaitForIt) {
  EXPECT_EQ(select_accesses("store Point.x volatile %p, 0, %x\nreturn 0\n", false, true),
            "store release; ");
}

TEST(Selection, AnAllocationSharesAFenceThatPrecedesItsPublication) {
  const auto with_store_into = [](const char* object) {
    return select_accesses(
        format("%n = new ref $List []\nstore List.first {}, 0, %n\nfence #0\nreturn 0\n", object),
        false);
  };
  EXPECT_EQ(with_store_into("%n"), "new; store; store-store fence; ");
  EXPECT_EQ(with_store_into("%p"), "fenced new; store; store-store fence; ");
  EXPECT_EQ(select_accesses("%n = new ref $List []\nreturn %n\n", false), "fenced new; ");
}

TEST(Selection, AnAtomicIsSequential) {
  EXPECT_EQ(select_accesses("%old = fetch_add int Point.x %p, 0, %x\nreturn %old\n", false),
            "atomic sequential; ");
}

TEST(Selection, OnlyAWeaklyOrderedProcessorGetsTheLesserFences) {
  const std::string body = "store Point.x %p, 0, %x\nfence #0\nfence #1\nfence #2\nreturn 0\n";
  EXPECT_EQ(select_accesses(body, true), "store; full fence; ");
  EXPECT_EQ(select_accesses(body, false),
            "store; store-store fence; acquire fence; release fence; full fence; ");
}

}  // namespace
}  // namespace bromo::optimizer::machine
