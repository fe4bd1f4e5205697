#include <gtest/gtest.h>

#include <numeric>

#include "threads/thread.h"

namespace bromo {
namespace {

class HandleStackTest : public testing::Test {
 protected:
  ~HandleStackTest() override { thread.detach(); }

  std::vector<uint32_t> roots() {
    std::vector<uint32_t> found;
    thread.visit_roots_outside_frames([&](Ref& slot) {
      if (!slot.is_null()) found.push_back(slot.bits());
    });
    return found;
  }

  static std::vector<uint32_t> numbers_to(uint32_t last) {
    std::vector<uint32_t> numbers(last);
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
  }

  Thread& thread = Thread::attach();
};

TEST_F(HandleStackTest, AScopeFreesItsHandlesFromAnyDepth) {
  for (uint32_t kept = 1; kept < 1200; ++kept) {
    const Handle outer = thread.handle(Ref::from_bits(kept));
    const size_t depth = thread.handle_depth();
    Handle inner;
    {
      const HandleScope scope{thread};
      for (uint32_t more = 1; more <= 900; ++more)
        inner = thread.handle(Ref::from_bits(kept + more));
      ASSERT_EQ(roots(), numbers_to(kept + 900));
      ASSERT_GT(thread.handle_depth(), depth);
    }
    ASSERT_EQ(roots(), numbers_to(kept));
    ASSERT_TRUE(thread.has_handle(outer.slot()));
    ASSERT_FALSE(thread.has_handle(inner.slot()));
  }
}

TEST_F(HandleStackTest, NestedNativeMethodsHaveRoomForAllTheirArguments) {
  uint32_t count = 0;
  for (int depth = 0; depth < 40; ++depth) {
    thread.make_room_for_handles();
    for (int argument = 0; argument < 257; ++argument)
      *thread.handle_top++ = Ref::from_bits(++count);
  }
  EXPECT_EQ(roots(), numbers_to(count));
}

}  // namespace
}  // namespace bromo
