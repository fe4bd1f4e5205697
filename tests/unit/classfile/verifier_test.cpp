// Inference, subroutines and class loading. tests/java/language/Verifier.java covers type checking.
#include "classfile/verify/verifier.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "class_builder.h"

namespace bromo::classfile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Base has a protected member `hidden`, and the subclasses Subject, Left and Right.
class TestHierarchy final : public ClassHierarchy {
 public:
  ClassToken current() override { return token("Subject"); }
  bool is_current_hidden() override { return false; }
  ClassToken load(std::string_view name) override {
    loaded.emplace_back(name);
    return token(name);
  }
  ClassToken superclass(ClassToken type) override { return token(row(type).superclass); }
  std::string_view name(ClassToken type) override { return row(type).name; }
  bool is_interface(ClassToken type) override { return name(type) == "Face"; }
  bool is_protected_elsewhere(ClassToken /*type*/, std::string_view member,
                              std::string_view /*descriptor*/) override {
    return member == "hidden";
  }

  std::vector<std::string> loaded;

 private:
  struct Row {
    std::string_view name;
    std::string_view superclass;
  };
  static constexpr Row kRows[] = {{"java/lang/Object", ""},
                                  {"Face", "java/lang/Object"},
                                  {"Base", "java/lang/Object"},
                                  {"Subject", "Base"},
                                  {"Left", "Base"},
                                  {"Right", "Base"}};

  static const Row& row(ClassToken type) { return kRows[raw(type) - 1]; }
  static ClassToken token(std::string_view name) {
    for (uintptr_t i = 0; i < std::size(kRows); ++i) {
      if (kRows[i].name == name) return ClassToken{i + 1};
    }
    return ClassToken::kNone;
  }
};

std::string verdict(const TestMethod& method, uint16_t version, TestHierarchy& hierarchy) {
  ClassBuilder builder{version};
  builder.superclass = "Base";
  builder.add_method(method);
  const auto failure = verify(builder.parsed(), hierarchy);
  if (!failure) return "accepted";
  return failure->kind == FailureKind::kAlreadyThrown ? "thrown" : failure->message;
}

std::string verdict(const TestMethod& method, uint16_t version = kJava5) {
  TestHierarchy hierarchy;
  return verdict(method, version, hierarchy);
}

std::vector<std::string> loads(const TestMethod& method) {
  TestHierarchy hierarchy;
  EXPECT_EQ(verdict(method, kJava5, hierarchy), "accepted");
  return hierarchy.loaded;
}

// Leaves local 0 or local 1 on the stack.
const std::string kEither = "aload_0 ifnull @b aload_0 goto @join b: aload_1 join: ";

TEST(Verifier, LoadsOnlyWhatNamesCannotAnswer) {
  EXPECT_THAT(loads({"aload_0 areturn", "(LMissing;)LMissing;"}), IsEmpty());
  EXPECT_THAT(loads({"aload_0 areturn", "([LMissing;)[Ljava/lang/Object;"}), IsEmpty());
  EXPECT_THAT(loads({kEither + "pop return", "(LMissing;Ljava/lang/Object;)V"}), IsEmpty());
  EXPECT_THAT(loads({kEither + "pop return", "(LBase;LLeft;)V"}), ElementsAre("Base", "Left"));
  EXPECT_THAT(loads({"aload_0 areturn", "(LMissing;)LFace;"}), ElementsAre("Face"));
  EXPECT_THAT(loads({"aload_0 areturn", "(LLeft;)LBase;"}), ElementsAre("Base", "Left"));
}

TEST(Verifier, AFailedLoadStands) {
  EXPECT_EQ(verdict({"aload_0 areturn", "(LMissing;)LBase;"}, kJava6), "thrown");
}

TEST(Verifier, AMergedTypeFitsOnlyWhatEachPathFits) {
  EXPECT_EQ(verdict({kEither + "areturn", "(LLeft;LRight;)LBase;"}), "accepted");
  EXPECT_THAT(verdict({kEither + "areturn", "(LLeft;LRight;)LLeft;"}),
              HasSubstr("Wrong return type"));
  EXPECT_EQ(verdict({kEither + "iconst_0 aaload areturn", "([LLeft;[LRight;)LBase;"}), "accepted");
  EXPECT_THAT(verdict({kEither + "arraylength ireturn", "([I[F)I"}),
              HasSubstr("Expecting to find array"));
}

TEST(Verifier, InferenceRejectsPathsThatDisagree) {
  EXPECT_THAT(verdict({"iload_0 ifeq @join iconst_0 join: return", "(I)V"}),
              HasSubstr("stack height"));
  EXPECT_THAT(verdict({"iload_0 ifeq @join fconst_0 fstore_0 join: iload_0 ireturn", "(I)I"}),
              HasSubstr("uninitialized register 0"));
  EXPECT_THAT(verdict({"iconst_0 pop"}), HasSubstr("Falling off the end"));
}

TEST(Verifier, AHandlerSeesEveryStateOfItsRange) {
  const std::string code =
      "start: fconst_0 fstore_0 stored: nop end: iconst_0 ireturn catch: iload_0 ireturn";
  EXPECT_EQ(verdict({code, "(I)I", {{"start", "stored", "catch"}}}), "accepted");
  EXPECT_THAT(verdict({code, "(I)I", {{"start", "end", "catch"}}}),
              HasSubstr("uninitialized register 0"));
}

TEST(Verifier, ASubroutineKeepsEachCallersLocals) {
  const TestMethod method{
      "iconst_0 istore_0 jsr @sub iload_0 pop aconst_null astore_0 jsr @sub aload_0 pop return "
      "sub: astore_1 ret 1"};
  EXPECT_EQ(verdict(method), "accepted");
  EXPECT_EQ(verdict(method, kJava6), "accepted");
  EXPECT_THAT(verdict(method, kJava7), HasSubstr("does not allow subroutines"));
}

TEST(Verifier, ReturnAddressesAreNeitherForgedNorRead) {
  EXPECT_THAT(verdict({"iconst_0 istore_0 ret 0"}), HasSubstr("Register 0 contains wrong type"));
  EXPECT_THAT(verdict({"jsr @sub return sub: astore_0 aload_0 pop ret 0"}),
              HasSubstr("Register 0 contains wrong type"));
  EXPECT_THAT(verdict({"goto @call sub: astore_0 ret 0 call: jsr @sub"}),
              HasSubstr("Falling off the end"));
}

TEST(Verifier, AProtectedMemberNeedsAReceiverOfThisClass) {
  const std::string code = "aload_0 getfield Base.hidden:I ireturn";
  EXPECT_EQ(verdict({code, "(LSubject;)I"}), "accepted");
  EXPECT_THAT(verdict({code, "(LLeft;)I"}), HasSubstr("protected"));
}

TEST(Verifier, ChecksTheOperandsOfDeadCode) {
  EXPECT_THAT(verdict({"return getstatic Base"}), HasSubstr("Illegal type"));
  EXPECT_THAT(verdict({"return goto 0 1"}), HasSubstr("Illegal target"));
}

// Code without jumps needs no stack map, so both strategies apply.
RC_GTEST_PROP(Verifier, StrategiesAgreeOnStraightCode, ()) {
  const auto words = *rc::gen::container<std::vector<std::string>>(
      *rc::gen::inRange<size_t>(0, 6),
      rc::gen::element<std::string>("iconst_0", "lconst_0", "aload_0", "lload_1", "istore_2",
                                    "lstore_0", "pop", "pop2", "dup", "dup_x2", "dup2_x1", "swap",
                                    "i2l", "arraylength"));
  std::string code;
  for (const std::string& word : words) code += word + " ";
  const TestMethod method{code + "return", "([IJ)V"};
  // Only the headline depends on the strategy.
  const auto details = [&](uint16_t version) {
    const std::string message = verdict(method, version);
    return message.substr(message.find('\n') + 1);
  };
  RC_ASSERT(details(kJava5) == details(kNewestVersion));
}

}  // namespace
}  // namespace bromo::classfile
