// Checks the entries of a constant pool whose bounds are known (JVMS 4.4).
#include "classfile/descriptor.h"
#include "classfile/format/format_checker.h"
#include "classfile/modified_utf8.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

uint16_t first_version_with(Tag tag) {
  if (tag == Tag::kDynamic) return kJava11;
  return tag >= Tag::kMethodHandle ? kJava7 : kJava1;
}

bool is_handle_target(const FormatChecker& checker, ReferenceKind kind, Tag target) {
  using enum ReferenceKind;
  switch (kind) {
    case kGetField:
    case kGetStatic:
    case kPutField:
    case kPutStatic: return target == Tag::kFieldRef;
    case kInvokeVirtual:
    case kNewInvokeSpecial: return target == Tag::kMethodRef;
    case kInvokeStatic:
    case kInvokeSpecial:
      return target == Tag::kMethodRef ||
             (target == Tag::kInterfaceMethodRef && checker.is_at_least(kJava8));
    case kInvokeInterface: return target == Tag::kInterfaceMethodRef;
  }
  return false;
}

// Checks that an entry refers to entries of the right kinds.
bool check_links(FormatChecker& checker, const ConstantPool& pool, PoolIndex index) {
  const auto is = [&](PoolIndex operand, Tag tag) {
    return checker.check_tag(operand, tag, "Invalid constant pool index {}");
  };
  const auto first_is = [&](Tag tag) { return is(pool.first_operand(index), tag); };
  const auto second_is = [&](Tag tag) { return is(pool.second_operand(index), tag); };
  const Tag tag = pool.tag(index);
  if (!checker.is_at_least(first_version_with(tag))) {
    return checker.fail("Class file version does not support constant tag {}", raw(tag));
  }
  switch (tag) {
    case Tag::kUtf8: {
      constexpr uint16_t kFirstWithShortestForms = 48;
      const Overlong overlong =
          checker.is_at_least(kFirstWithShortestForms) ? Overlong::kRejected : Overlong::kAllowed;
      return is_valid_modified_utf8(pool.utf8(index), overlong) ||
             checker.fail("Illegal UTF8 string in constant pool");
    }
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: return first_is(Tag::kUtf8);
    case Tag::kNameAndType: return first_is(Tag::kUtf8) && second_is(Tag::kUtf8);
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef: return first_is(Tag::kClass) && second_is(Tag::kNameAndType);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return second_is(Tag::kNameAndType);
    case Tag::kMethodHandle: {
      const auto [kind, member] = pool.method_handle(index);
      return is_handle_target(checker, kind, pool.tag(member)) ||
             checker.fail("Bad method handle at constant pool index {}", index);
    }
    case Tag::kModule:
    case Tag::kPackage: return checker.fail("Unknown constant tag {}", raw(tag));
    default: return true;
  }
}

// Entries of the kind kNameAndType are checked by themselves, so this only has to tell which
// sort of member one describes.
bool check_use_of_name_and_type(FormatChecker& checker, const ConstantPool& pool, PoolIndex index) {
  const Tag tag = pool.tag(index);
  const NameAndType member = pool.name_and_type(pool.second_operand(index));
  const bool needs_method = tag != Tag::kFieldRef && tag != Tag::kDynamic;
  if (needs_method != member.descriptor.starts_with('(')) {
    return checker.fail_descriptor(needs_method ? "Method" : "Field", member);
  }
  if (tag != Tag::kMethodRef || !member.name.starts_with('<')) return true;
  return member.name == "<init>" ? checker.check_initializer_type(member)
                                 : checker.fail("Bad method name at constant pool index {}",
                                                pool.first_operand(pool.second_operand(index)));
}

// Checks that the text which an entry leads to is well formed.
bool check_text(FormatChecker& checker, const ConstantPool& pool, PoolIndex index) {
  switch (pool.tag(index)) {
    case Tag::kClass: {
      const std::string_view name = pool.class_name(index);
      return (name.starts_with('[') ? is_valid_field_descriptor(name)
                                    : is_valid_class_name(name)) ||
             checker.fail("Illegal class name \"{}\"", name);
    }
    case Tag::kMethodType:
      return is_valid_method_descriptor(pool.method_type(index)) ||
             checker.fail_descriptor("Method", {"type", pool.method_type(index)});
    case Tag::kNameAndType: {
      const NameAndType member = pool.name_and_type(index);
      return member.descriptor.starts_with('(') ? checker.check_method_name_and_type(member)
                                                : checker.check_field_name_and_type(member);
    }
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return check_use_of_name_and_type(checker, pool, index);
    case Tag::kMethodHandle: {
      const auto [kind, member] = pool.method_handle(index);
      if (kind < ReferenceKind::kInvokeVirtual) return true;
      const std::string_view name = pool.member_ref(member).name;
      return (kind == ReferenceKind::kNewInvokeSpecial ? name == "<init>"
                                                       : !name.starts_with('<')) ||
             checker.fail("Bad method name at constant pool index {}", index);
    }
    default: return true;
  }
}

}  // namespace

bool check_constant_pool(FormatChecker& checker) {
  const ConstantPool pool = checker.pool();
  for (uint32_t index = 1; index < pool.size(); ++index) {
    if (!check_links(checker, pool, static_cast<PoolIndex>(index))) return false;
  }
  for (uint32_t index = 1; index < pool.size(); ++index) {
    if (!check_text(checker, pool, static_cast<PoolIndex>(index))) return false;
  }
  return true;
}

}  // namespace bromo::classfile
