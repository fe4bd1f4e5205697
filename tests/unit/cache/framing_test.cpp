// Files whose digests are right, but which describe parts that they cannot have.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/format.h"
#include "cache/application/old_records.h"
#include "cache/snapshot/format.h"

namespace bromo::cache {
namespace {

class MemoryFile : Immovable {
 public:
  template <typename T>
  explicit MemoryFile(const T& contents) {
    BROMO_CHECK(write_all(descriptor_, std::as_bytes(std::span{&contents, 1})));
  }
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_ = memfd_create("cache", MFD_CLOEXEC);
};

struct TwoRecords {
  AppCacheHeader header{.magic = AppCacheHeader::kMagic,
                        .index_offset = offsetof(TwoRecords, index),
                        .entry_count = 2};
  uint64_t records[2]{};
  AppCacheEntry index[2]{{1, offsetof(TwoRecords, records[0]), sizeof(uint64_t)},
                         {2, offsetof(TwoRecords, records[1]), sizeof(uint64_t)}};
};

std::string verdict_after(void (*change)(TwoRecords&)) {
  TwoRecords contents;
  change(contents);
  contents.header.index_digest = digest(std::as_bytes(std::span{contents.index}));
  contents.header.digest = contents.header.compute_digest();
  const char* fault = OldRecords{MemoryFile{contents}.path()}.read_index(0);
  return fault != nullptr ? fault : "is whole";
}

TEST(OldRecords, RefusesAnIndexThatNoWriterWouldLeave) {
  EXPECT_EQ(verdict_after([](TwoRecords&) {}), "is whole");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.header.entry_count = ~0U; }), "is damaged");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.index[0].key = 3; }), "is damaged");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.index[0].bytes = 7; }), "is damaged");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.index[1].bytes = 9; }), "is damaged");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.index[1].offset = ~0U; }), "is damaged");
  EXPECT_EQ(verdict_after([](TwoRecords& file) { file.index[1].kind = raw(RecordKind::kCount); }),
            "is damaged");
}

TEST(Snapshot, RefusesASectionOutsideItsFile) {
  const MemoryFile memory{std::array<char, 100>{}};
  const InputFile file{memory.path()};
  const auto is_intact_with = [&](Extent heap) {
    FileHeader header{.modified_at = file.status().st_mtim.tv_sec};
    header.sections[raw(Section::kHeap)] = heap;
    header.sections[raw(Section::kObjectStarts)] = {90, 10};
    return sections_are_intact(file, header);
  };
  EXPECT_TRUE(is_intact_with({50, 40}));
  EXPECT_FALSE(is_intact_with({50, 51}));
  EXPECT_FALSE(is_intact_with({50, ~uint64_t{0}}));
  EXPECT_FALSE(is_intact_with({101, 0}));
}

}  // namespace
}  // namespace bromo::cache
