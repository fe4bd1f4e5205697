#include "threads/handle_areas.h"

#include <gtest/gtest.h>

namespace bromo {
namespace {

TEST(HandleArea, ANewThreadCanStartAnotherBeforeItsParentWakes) {
  const HandleAreaPromise for_child;
  const std::span<Ref> area = take_handle_area();
  EXPECT_TRUE(HandleAreaPromise{}.is_kept());
  return_handle_area(area);
}

}  // namespace
}  // namespace bromo
