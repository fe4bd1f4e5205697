// Format checks, and the views of what passes them.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "class_builder.h"
#include "classfile/class_file_writer.h"
#include "classfile/descriptor.h"
#include "classfile/modified_utf8.h"

namespace bromo::classfile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string parse_error(const Bytes& bytes, const ParseOptions& options = {}) {
  ClassFile file;
  const auto failure = parse(bytes, options, file);
  return failure ? failure->message : "accepted";
}

ClassBuilder rich_class() {
  ClassBuilder builder;
  const PoolIndex seven = builder.entry(Tag::kInteger, u4(7));
  builder.fields = {builder.member(AccessFlags::kStatic, "f", "I",
                                   {builder.attribute("ConstantValue", u2(seven))})};
  const Bytes lines = builder.attribute("LineNumberTable", table({u2(2) + u2(20), u2(0) + u2(10)}));
  builder.add_method(
      {.code = "nop nop nop return", .descriptor = "(J[I)V", .code_attributes = {lines}});
  const Bytes component = u2(builder.utf8("x")) + u2(builder.utf8("J")) + table({});
  builder.attributes = {builder.attribute("SourceFile", u2(builder.utf8("Subject.java"))),
                        builder.attribute("Record", table({component, component})),
                        builder.attribute("NestHost", u2(builder.class_entry("Host")))};
  return builder;
}

TEST(Parser, ExposesMembersAndAttributes) {
  ClassBuilder builder = rich_class();
  const ClassFile& file = builder.parsed();
  const ConstantPool pool = file.pool();
  EXPECT_EQ(file.name(), "Subject");
  EXPECT_EQ(pool.int_value(file.fields[0].constant_value), 7);
  EXPECT_EQ(file.methods[0].argument_slots, 3);
  EXPECT_EQ(file.body(file.methods[0]).code.line_number(pool, Bci{1}), 10);
  EXPECT_EQ(file.body(file.methods[0]).code.line_number(pool, Bci{3}), 20);
  EXPECT_EQ(file.attributes().source_file(pool), "Subject.java");
  EXPECT_EQ(pool.class_name(file.attributes().nest_host(pool)), "Host");
  const auto components =
      file.attributes().record_components(pool).value_or(Table<RecordComponent>{});
  EXPECT_EQ(pool.utf8(components[1].descriptor), "J");
}

TEST(Parser, RejectsEveryTruncation) {
  for (Bytes bytes = rich_class().bytes(); !bytes.empty();) {
    bytes.pop_back();
    EXPECT_EQ(parse_error(bytes), "Truncated class file") << bytes.size();
  }
}

TEST(Parser, PreviewNeedsTheOptionAndTheNewestVersion) {
  ClassBuilder newest;
  ClassBuilder older{kJava17};
  newest.minor_version = older.minor_version = kPreviewMinorVersion;
  EXPECT_THAT(parse_error(newest.bytes()), HasSubstr("--enable-preview"));
  EXPECT_EQ(parse_error(newest.bytes(), {.enable_preview = true}), "accepted");
  EXPECT_THAT(parse_error(older.bytes(), {.enable_preview = true}),
              HasSubstr("preview features that are unsupported"));
}

TEST(Parser, IgnoresAnAttributeThatIsNewerThanTheFile) {
  const auto with_empty_nest_host = [](uint16_t version) {
    ClassBuilder builder{version};
    builder.attributes = {builder.attribute("NestHost", {})};
    return builder;
  };
  EXPECT_THAT(parse_error(with_empty_nest_host(kJava11).bytes()), HasSubstr("Wrong NestHost"));
  ClassBuilder old = with_empty_nest_host(kJava8);
  const ClassFile& file = old.parsed();
  EXPECT_EQ(file.attributes().nest_host(file.pool()), 0);
}

TEST(Parser, ADynamicEntryNeedsItsBootstrapMethod) {
  ClassBuilder builder;
  const PoolIndex name =
      builder.entry(Tag::kNameAndType, u2(builder.utf8("n")) + u2(builder.utf8("I")));
  builder.entry(Tag::kDynamic, u2(0) + u2(name));
  EXPECT_THAT(parse_error(builder.bytes()), HasSubstr("Missing BootstrapMethods"));
}

TEST(Attributes, AnnotationTypesStopAtDamage) {
  ClassBuilder builder;
  const Bytes strings =
      u2(1) + Bytes{'['} + table({Bytes{'s'} + u2(1), Bytes{'e'} + u2(1) + u2(1)});
  const Bytes annotations =
      table({u2(builder.utf8("LA;")) + table({strings}), u2(builder.utf8("LB;")) + table({}),
             u2(builder.utf8("LC;")) + u2(9)});
  builder.attributes = {builder.attribute("RuntimeVisibleAnnotations", annotations)};
  const ClassFile& file = builder.parsed();
  std::vector<std::string_view> types;
  file.attributes().for_each_annotation(file.pool(),
                                        [&](Annotation each) { types.push_back(each.type); });
  EXPECT_THAT(types, ElementsAre("LA;", "LB;"));
}

RC_GTEST_PROP(Parser, WhatPassesTheChecksParsesTheSameWhenTrusted,
              (uint16_t position, uint8_t value)) {
  static const Bytes kGood = rich_class().bytes();
  Bytes bytes = kGood;
  bytes[position % bytes.size()] = value;
  ClassFile checked;
  ClassFile trusted;
  if (parse(bytes, {}, checked)) return;
  RC_ASSERT(!parse(bytes, {.trusted = true}, trusted).has_value());
  RC_ASSERT(checked.pool_words == trusted.pool_words);
  RC_ASSERT(std::ranges::equal(write_class_file(checked.minor_version, checked.pool(),
                                                checked.bytes.subspan(checked.body_offset)),
                               checked.bytes));
  RC_ASSERT(checked.attributes_offset == trusted.attributes_offset);
}

TEST(Descriptor, ReadsAndPrints) {
  EXPECT_EQ(parameter_slots("(JLa/B;[DD)V"), 6U);
  EXPECT_EQ(result_descriptor("(La)b;)Lc)d;"), "Lc)d;");
  EXPECT_EQ(external_method("a/B", "m", "(I[[La/C;)V"), "void a.B.m(int, a.C[][])");
}

TEST(Descriptor, RejectsMalformedText) {
  for (const char* bad : {"", "V", "[", "L;", "La", "La//b;", "L/a;", "La/;", "La.b;", "II", "X"}) {
    EXPECT_FALSE(is_valid_field_descriptor(bad)) << bad;
  }
  for (const char* bad : {"", "()", "(V)V", "(I", "()VV", "I"})
    EXPECT_FALSE(is_valid_method_descriptor(bad)) << bad;
  EXPECT_TRUE(is_valid_field_descriptor(std::string(255, '[') + "I"));
  EXPECT_FALSE(is_valid_field_descriptor(std::string(256, '[') + "I"));
}

TEST(ModifiedUtf8, SpellsZeroAndSurrogatesItsOwnWay) {
  EXPECT_EQ(to_modified_utf8(std::u16string_view{u"\0\U0001F600", 3}),
            "\xC0\x80\xED\xA0\xBD\xED\xB8\x80");
  EXPECT_FALSE(is_valid_modified_utf8({"\0", 1}));
  EXPECT_FALSE(is_valid_modified_utf8("\xF0\x9F\x98\x80"));
  EXPECT_FALSE(is_valid_modified_utf8("\xC1\x81"));
  EXPECT_TRUE(is_valid_modified_utf8("\xC1\x81", Overlong::kAllowed));
}

RC_GTEST_PROP(ModifiedUtf8, RoundTrips, (const std::vector<uint16_t>& units)) {
  const std::u16string text(units.begin(), units.end());
  const std::string encoded = to_modified_utf8(text);
  RC_ASSERT(is_valid_modified_utf8(encoded));
  RC_ASSERT(static_cast<bool>(to_utf16(encoded) == text));
}

}  // namespace
}  // namespace bromo::classfile
