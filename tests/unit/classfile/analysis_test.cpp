// Control flow, reference maps, monitor balance and null pointer messages.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "class_builder.h"
#include "classfile/analysis/monitor_balance.h"
#include "classfile/analysis/null_pointer_message.h"
#include "classfile/analysis/reference_map.h"

namespace bromo::classfile {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Analysed {
 public:
  explicit Analysed(const TestMethod& method)
      : body_{builder_.body_of(method)}, flow_{arena_, body_} {}

  Bci bci(const std::string& label) const { return builder_.bci(label); }
  const BasicBlock& block(const std::string& label) const { return flow_.block_at(bci(label)); }
  bool is_balanced() { return has_balanced_monitors(arena_, flow_); }
  std::optional<std::string> message() const { return null_pointer_message(body_, bci("here")); }

  // The stack starts at slot 4. Every slot reads as the bci of `return_label`.
  std::vector<uint32_t> references(const std::string& label, const std::string& return_label = "") {
    const auto read_slot = [&](uint32_t /*slot*/) {
      return static_cast<int32_t>(bci(return_label));
    };
    std::vector<uint32_t> slots;
    reference_map_at(arena_, body_, bci(label), read_slot).references.for_each([&](uint32_t slot) {
      slots.push_back(slot);
    });
    return slots;
  }

 private:
  Arena arena_;
  ClassBuilder builder_{kJava5};
  MethodBody body_;
  ControlFlow flow_;
};

TEST(ControlFlow, FindsLoopsDepthsAndDeadCode) {
  const Analysed method{
      {"lconst_0 goto @test body: nop test: iload_0 ifne @body exit: lreturn dead: nop", "(I)J"}};
  EXPECT_TRUE(method.block("test").is_loop_header);
  EXPECT_FALSE(method.block("body").is_loop_header);
  EXPECT_EQ(method.block("exit").stack_depth, 2U);
  EXPECT_FALSE(method.block("dead").is_reachable);
}

TEST(ControlFlow, AReturnSiteHasTheDepthOfItsOwnSubroutine) {
  const Analysed method{
      {"jsr @pushes one: jsr @pops none: jsr @throws never: return "
       "pushes: astore_0 iconst_0 ret 0 pops: astore_0 pop ret 0 throws: aconst_null athrow"}};
  EXPECT_EQ(method.block("one").stack_depth, 1U);
  EXPECT_EQ(method.block("none").stack_depth, 0U);
  EXPECT_FALSE(method.block("never").is_reachable);
}

TEST(ReferenceMap, KeepsLocalsThatAreNotReadAgain) {
  Analysed method{{"first: aload_0 second: aload_3 third: pop2 return", "(LA;JLB;)V"}};
  EXPECT_THAT(method.references("first"), ElementsAre(0, 3));
  EXPECT_THAT(method.references("second"), ElementsAre(0, 3, 4));
  EXPECT_THAT(method.references("third"), ElementsAre(0, 3, 4, 5));
}

TEST(ReferenceMap, LeavesOutWhatSomePathOverwrites) {
  Analysed method{{"loop: nop try: iconst_0 istore_1 nop end: goto @loop catch: athrow",
                   "(LA;LB;LC;)V",
                   {{"try", "end", "catch"}}}};
  EXPECT_THAT(method.references("loop"), ElementsAre(0, 2));
  EXPECT_THAT(method.references("catch"), ElementsAre(0, 2, 4));
}

TEST(ReferenceMap, AStoreThatEndsATryRangeDoesNotReachTheHandler) {
  Analysed method{{"try: iconst_0 istore_0 end: return catch: aload_0 athrow",
                   "(LA;)V",
                   {{"try", "end", "catch"}}}};
  EXPECT_THAT(method.references("catch"), ElementsAre(0, 4));
}

TEST(ReferenceMap, HasObjectsUnderConstruction) {
  Analysed method{{"new A dup iconst_0 call: invokespecial A.<init>:(I)V return"}};
  EXPECT_THAT(method.references("call"), ElementsAre(4, 5));
}

TEST(ReferenceMap, InASubroutineDependsOnTheCaller) {
  Analysed method{
      {"iconst_0 istore_0 jsr @sub with_int: iload_0 pop aconst_null astore_0 jsr @sub "
       "with_reference: aload_0 pop return sub: astore_1 inside: nop ret 1"}};
  EXPECT_THAT(method.references("inside", "with_int"), IsEmpty());
  EXPECT_THAT(method.references("inside", "with_reference"), ElementsAre(0));
  EXPECT_THAT(method.references("sub", "with_reference"), ElementsAre(0));
}

RC_GTEST_PROP(ReferenceMap, FollowsTheOperandStack, (const std::vector<uint8_t>& choices)) {
  std::string code = "aconst_null iconst_0 ";
  std::vector<bool> stack = {true, false};
  for (const uint8_t choice : choices) {
    const bool top = stack.back();
    const auto below_top = stack.end() - 2;
    if (choice % 3 == 0) {
      code += "dup_x1 ";
      stack.insert(below_top, top);
    } else if (choice % 3 == 1) {
      code += "dup2 ";
      stack.insert(stack.end(), {*below_top, top});
    } else {
      code += "swap ";
      std::iter_swap(below_top, below_top + 1);
    }
  }
  std::vector<uint32_t> expected;
  for (uint32_t i = 0; i < stack.size(); ++i) {
    if (stack[i]) expected.push_back(4 + i);
  }
  Analysed method{{.code = code + "end: return", .max_stack = static_cast<uint16_t>(stack.size())}};
  RC_ASSERT(method.references("end") == expected);
}

TEST(MonitorBalance, NeedsAHandlerAroundWhatMayThrow) {
  const std::string code =
      "aload_0 dup astore_1 monitorenter try: invokestatic A.f:()V aload_1 monitorexit end: return "
      "catch: aload_1 monitorexit athrow";
  EXPECT_TRUE(Analysed({code, "(LA;)V", {{"try", "end", "catch"}}}).is_balanced());
  EXPECT_FALSE(Analysed({code, "(LA;)V"}).is_balanced());
}

TEST(MonitorBalance, NeedsTheSameObjectOnEveryPath) {
  const auto is_balanced = [](const std::string& code) {
    return Analysed({code, "(LA;LA;)V"}).is_balanced();
  };
  EXPECT_TRUE(is_balanced("loop: aload_0 monitorenter aload_0 monitorexit goto @loop"));
  EXPECT_FALSE(is_balanced("aload_0 monitorenter aload_1 monitorexit return"));
  EXPECT_FALSE(is_balanced("aload_0 monitorenter return"));
  EXPECT_FALSE(is_balanced("aload_0 monitorexit return"));
  EXPECT_FALSE(
      is_balanced("aload_0 ifnull @join aload_0 monitorenter join: aload_0 monitorexit return"));
}

TEST(NullPointerMessage, NamesTheActionAndTheExpression) {
  const auto message = [](const std::string& code) {
    return Analysed({code + " return", "(JLa/B;)V"}).message();
  };
  EXPECT_EQ(message("aload_2 getfield a/B.c:[[I bipush 9 aaload here: arraylength"),
            R"(Cannot read the array length because "<parameter2>.c[9]" is null)");
  EXPECT_EQ(message("aload_2 astore_2 aload_2 checkcast a/B here: monitorenter"),
            R"(Cannot enter synchronized block because "<local2>" is null)");
  EXPECT_EQ(
      message("invokestatic a/B.f:()Ljava/lang/String; iconst_0 here: invokevirtual "
              "java/lang/String.charAt:(I)C"),
      R"x(Cannot invoke "String.charAt(int)" because the return value of "a.B.f()" is null)x");
  EXPECT_EQ(message("aload_2 ifnull @b aload_2 goto @here b: aconst_null here: athrow"),
            "Cannot throw exception");
  EXPECT_EQ(message("new A here: invokespecial A.<init>:()V"), std::nullopt);
}

}  // namespace
}  // namespace bromo::classfile
