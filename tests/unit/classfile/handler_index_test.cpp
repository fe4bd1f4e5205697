#include "classfile/analysis/handler_index.h"

#include <gtest/gtest.h>

#include <random>

namespace bromo::classfile {
namespace {

TEST(HandlerIndex, FindsTheCoveringRowsInTableOrder) {
  constexpr uint32_t kLength = 60;
  std::minstd_rand random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same tables in each run.
  for (uint8_t count = 0; count < 40; ++count) {
    std::vector<uint8_t> bytes{0, count};
    for (uint8_t row = 0; row < count; ++row) {
      const auto start = static_cast<uint8_t>(random() % kLength);
      const auto end = static_cast<uint8_t>(start + 1 + random() % (1 + row));
      bytes.insert(bytes.end(), {0, start, 0, end, 0, row, 0, 0});
    }
    const auto table = Table<ExceptionHandler>::at(bytes.data());
    Arena arena;
    const HandlerIndex index{arena, table};
    for (Bci bci{}; bci < 2 * kLength; ++bci) {
      std::vector<Bci> expected;
      for (const ExceptionHandler row : table) {
        if (row.covers(bci)) expected.push_back(row.handler);
      }
      std::vector<Bci> found;
      for (const uint32_t number : index.covering(bci)) found.push_back(index[number].handler);
      EXPECT_EQ(found, expected) << +count << " rows, at " << bci;
    }
  }
}

}  // namespace
}  // namespace bromo::classfile
