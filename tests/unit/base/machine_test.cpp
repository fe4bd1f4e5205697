#include "base/os/machine.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/format.h"

namespace bromo {
namespace {

class ControlGroupTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(mount.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(mount); }

  void write(const std::string& name, const char* text) {
    const std::filesystem::path path = mount + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream{path} << text;
  }

  std::string mounts() const {
    return format(
        "36 27 0:32 / {0} rw shared:9 - cgroup2 cgroup2 rw\n"
        "37 36 0:33 / {0}/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
        "38 36 0:34 / {0}/memory rw - cgroup cgroup rw,memory\n",
        mount);
  }

  std::string mount = testing::TempDir() + "cgroup-XXXXXX";
};

TEST_F(ControlGroupTest, Version2TakesTheTightestAncestor) {
  write("/pod/memory.max", "1000000\n");
  write("/pod/cpu.max", "max 100000\n");
  write("/pod/job/memory.max", "max\n");
  write("/pod/job/cpu.max", "150000 100000\n");
  const Resources limits = read_control_group("0::/pod/job\n", mounts());
  EXPECT_EQ(limits.memory_bytes, 1000000U);
  EXPECT_EQ(limits.processors, 2U);
}

TEST_F(ControlGroupTest, Version1MayBeMountedAtTheGroup) {
  write("/memory/memory.limit_in_bytes", "2000000\n");
  write("/cpu/cpu.cfs_quota_us", "-1\n");
  write("/cpu/cpu.cfs_period_us", "100000\n");
  const Resources limits = read_control_group("5:memory:/box/1\n3:cpu,cpuacct:/box/1\n", mounts());
  EXPECT_EQ(limits.memory_bytes, 2000000U);
  EXPECT_EQ(limits.processors, Resources{}.processors);
}

TEST_F(ControlGroupTest, Version1RoundsAQuotaUpAndHasAHugeNumberForNoLimit) {
  write("/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  write("/cpu/job/cpu.cfs_quota_us", "250000\n");
  write("/cpu/job/cpu.cfs_period_us", "100000\n");
  const Resources limits =
      read_control_group("5:memory:/job\n3:cpuacct,cpu:/job\n0::/\n", mounts());
  EXPECT_GT(limits.memory_bytes, uint64_t{1} << 60);
  EXPECT_EQ(limits.processors, 3U);
}

TEST_F(ControlGroupTest, Version2InItsOwnNamespaceIsTheRoot) {
  write("/memory.max", "536870912\n");
  write("/cpu.max", "50000 100000\n");
  const Resources limits = read_control_group("0::/\n", mounts());
  EXPECT_EQ(limits.memory_bytes, 536870912U);
  EXPECT_EQ(limits.processors, 1U);
}

TEST_F(ControlGroupTest, AGroupMayBeMountedAnywhere) {
  write("/my groups/job/memory.max", "3000000\n");
  write("/my groups/pod/job/memory.max", "1000000\n");
  const std::string line = format("9 8 0:7 /pod {}/my\\040groups rw - cgroup2 none rw\n", mount);
  EXPECT_EQ(read_control_group("0::/pod/job\n", line).memory_bytes, 3000000U);
  EXPECT_EQ(read_control_group("0::/podium/job\n", line).memory_bytes, Resources{}.memory_bytes);
}

}  // namespace
}  // namespace bromo
