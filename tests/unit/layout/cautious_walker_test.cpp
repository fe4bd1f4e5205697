// Where the walker looks for the caller of code that has no frame.
#include "layout/frames/cautious_walker.h"

#include <gtest/gtest.h>

#include "target/masm.h"

namespace bromo {
namespace {

// Code of that kind that only returns.
Address place_return(CodeKind kind) {
  constexpr size_t kBytes = 512;
  static_cast<void>(reserve_address_space());
  const Address block = allocate_block(Space::kCode, kBytes);
  Masm masm;
  masm.ret();
  Code* code = new (at_address<void>(block)) Code{.kind = kind};
  code->instructions = std::span{at_address<uint8_t>(block + kBytes / 2), masm.offset()};
  masm.code().copy_to(code->start());
  std::fill_n(
      address_space.code_by_granule + ((block - address_space.code_space) >> kCodeGranuleShift),
      kBytes >> kCodeGranuleShift, code);
  return code->start();
}

// A frameless callee has been called from an entry frame.
class FramelessCallee : public testing::Test {
 protected:
  bool finds_caller(Address top_of_stack, std::optional<Address> link) {
    Address stack[8] = {top_of_stack};
    const StackRegisters registers{callee, address_of(stack), address_of(&stack[4]), link};
    CautiousWalker walker{{address_of(stack), address_of(std::end(stack))}, 0, &registers};
    walker.for_each_activation([](Ref) { return Ref{}; }, [](const Activation&) { return true; });
    return walker.is_between_safepoints() && !walker.is_broken();
  }

  static constexpr Address kNotCode = 8;
  const Address caller = place_return(CodeKind::kEntry);
  const Address callee = place_return(CodeKind::kOptimized);
};

TEST_F(FramelessCallee, ReturnsToTheTopOfTheStack) {
  EXPECT_TRUE(finds_caller(caller, std::nullopt));
  EXPECT_FALSE(finds_caller(kNotCode, std::nullopt));
}

TEST_F(FramelessCallee, ReturnsToTheLinkRegisterIfThereIsOne) {
  EXPECT_TRUE(finds_caller(kNotCode, caller));
  EXPECT_FALSE(finds_caller(caller, kNotCode));
}

}  // namespace
}  // namespace bromo
