#include "layout/code/site_description.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/check.h"
#include "layout/metadata/metadata_arena.h"

namespace bromo {
namespace {

using In = ValueLocation::In;

// A code descriptor with nothing but one site.
class OneSite {
 public:
  explicit OneSite(const SiteDescription& description) {
    std::vector<uint8_t> bytes(site.description);
    std::vector<Link<Class>> classes;
    description.encode(bytes, classes);
    BROMO_CHECK(arena_.copy_array(code.classes, classes) &&
                arena_.copy_array(code.descriptions, bytes));
  }
  ~OneSite() { arena_.destroy(); }

  Code code{};
  Site site{.description = 3};

 private:
  MetadataArena& arena_ = (static_cast<void>(reserve_address_space()), *MetadataArena::create());
};

RC_GTEST_PROP(SiteDescription, KeepsReferenceWords, (const std::vector<uint32_t>& words)) {
  const OneSite encoded{{.reference_words = words, .elided_locks = {{1, {In::kStack, 9}}}}};
  std::vector<uint32_t> visited;
  for_each_reference_word(encoded.code, encoded.site,
                          [&](uint32_t word) { visited.push_back(word); });
  RC_ASSERT(visited == words);
  RC_ASSERT(elided_lock_count(encoded.code, encoded.site) == 1U);
}

RC_GTEST_PROP(SiteDescription, KeepsValues, (int64_t constant, uint32_t word)) {
  const std::vector<ValueLocation> values{{In::kConstant, constant},
                                          {},
                                          {In::kStack, word},
                                          {In::kFloatRegister, 15},
                                          {In::kConstant, INT64_MIN}};
  const OneSite encoded{{.values = values}};
  const SiteDescription decoded = SiteDescription::decode(encoded.code, encoded.site);
  RC_ASSERT(std::equal(
      values.begin(), values.end(), decoded.values.begin(), decoded.values.end(),
      [](ValueLocation a, ValueLocation b) { return a.in == b.in && a.payload == b.payload; }));
}

TEST(SiteDescription, KeepsVirtualObjects) {
  BROMO_CHECK(reserve_address_space());
  Class* type = &Class::from_id(ClassId{77});
  const OneSite encoded{
      {.virtual_objects = {{type, 5, true, {{12, ValueKind::kShort, {In::kRegister, 3}}}}}}};
  const SiteDescription decoded = SiteDescription::decode(encoded.code, encoded.site);
  ASSERT_EQ(decoded.virtual_objects.size(), 1U);
  const VirtualObject& object = decoded.virtual_objects[0];
  EXPECT_EQ(object.type.get(), type);
  EXPECT_EQ(object.length, 5);
  EXPECT_TRUE(object.is_cached_box);
  ASSERT_EQ(object.fields.size(), 1U);
  EXPECT_EQ(object.fields[0].offset, 12U);
  EXPECT_EQ(object.fields[0].kind, ValueKind::kShort);
  EXPECT_EQ(object.fields[0].value.in, In::kRegister);
  EXPECT_EQ(object.fields[0].value.payload, 3);
}

}  // namespace
}  // namespace bromo
