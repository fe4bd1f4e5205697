// jdk.internal.reflect.ConstantPool, through which the library decodes annotations. What it holds
// as the pool is the class's mirror.
#include "api/entry.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/redefinition.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"
#include "runtime/objects/reflection.h"

namespace bromo::api {
namespace {

using classfile::PoolIndex;
using classfile::Tag;
using Tags = std::initializer_list<Tag>;

constinit linker::BootClass pool_class{"jdk/internal/reflect/ConstantPool"};
linker::BootField pool_field{pool_class, "constantPoolOop"};

constexpr Tags kMethodTags = {Tag::kMethodRef, Tag::kInterfaceMethodRef};
constexpr Tags kMemberTags = {Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef};

struct Entry {
  Thread& thread;
  Class& holder;
  classfile::ConstantPool pool;
  PoolIndex index;
};

// Returns `read(entry)` if the index is in range and the entry has one of `tags`. Empty `tags`
// accept any entry.
template <typename Result, typename Read>
auto read_entry(JNIEnv* env, jclass mirror, jint index, Tags tags, const Read& read) {
  return enter(env, [&](Thread& thread) -> Throws<Result> {
    Class& holder = class_of(mirror);
    const Entry entry{thread, holder, linker::hold_version(thread, holder).pool(),
                      static_cast<PoolIndex>(index)};
    if (index <= 0 || static_cast<uint32_t>(index) >= entry.pool.size()) {
      return thread.raise(Error::kIllegalArgument, "Constant pool index out of bounds");
    }
    bool matches = tags.size() == 0;
    for (const Tag tag : tags) matches = matches || tag == entry.pool.tag(entry.index);
    if (!matches) return thread.raise(Error::kIllegalArgument, "Wrong type at constant pool index");
    return read(entry);
  });
}

// Returns null if the class is not loaded and `may_load` is false.
Throws<Class*> class_at(const Entry& entry, PoolIndex index, bool may_load) {
  if (may_load) return linker::resolve_class(entry.thread, *entry.holder.version, index);
  return linker::find_loaded_class(*entry.holder.loader, entry.pool.class_name(index));
}

jclass get_class(JNIEnv* env, jclass mirror, jint index, bool may_load) {
  return read_entry<Handle>(env, mirror, index, {Tag::kClass}, [&](const Entry& entry) {
    return entry.thread.handle(mirror_of(class_at(entry, entry.index, may_load)));
  });
}

Throws<Handle> member_at(const Entry& entry, bool may_load) {
  const classfile::MemberRef member = entry.pool.member_ref(entry.index);
  const auto type = class_at(entry, member.class_index, may_load);
  if (!type) return type.thrown();
  if (*type == nullptr) return Handle{};
  if (entry.pool.tag(entry.index) == Tag::kFieldRef) {
    const Field* field = linker::find_field(**type, member.name, member.descriptor);
    if (field != nullptr) return runtime::reflect_field(entry.thread, *field);
    return entry.thread.raise(Error::kRuntime, "Unable to look up field in target class");
  }
  const Method* method = linker::find_method(**type, member.name, member.descriptor);
  if (method != nullptr) return runtime::reflect_method(entry.thread, *method);
  return entry.thread.raise(Error::kRuntime, "Unable to look up method in target class");
}

jobject get_member(JNIEnv* env, jclass mirror, jint index, Tags tags, bool may_load) {
  return read_entry<Handle>(env, mirror, index, tags,
                            [&](const Entry& entry) { return member_at(entry, may_load); });
}

}  // namespace

BROMO_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Class& type = class_of(mirror);
    if (type.is_array() || type.is_primitive()) return Handle{};
    return runtime::ObjectBuilder{thread, pool_class}.set(pool_field, type).finish();
  });
}

BROMO_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject /*self*/, jclass mirror) {
  return enter(env, [&](Thread&) { return static_cast<jint>(class_of(mirror).pool().size()); });
}

// The remaining readers all have this signature.
#define BROMO_POOL_READER(Result, name)                                                       \
  BROMO_EXPORT Result JVM_ConstantPoolGet##name(JNIEnv* env, jobject /*self*/, jclass mirror, \
                                                jint index)

BROMO_POOL_READER(jbyte, TagAt) {
  return read_entry<jbyte>(env, mirror, index, {},
                           [](const Entry& e) { return static_cast<jbyte>(e.pool.tag(e.index)); });
}

BROMO_POOL_READER(jint, IntAt) {
  return read_entry<jint>(env, mirror, index, {Tag::kInteger},
                          [](const Entry& e) { return e.pool.int_value(e.index); });
}

BROMO_POOL_READER(jlong, LongAt) {
  return read_entry<jlong>(env, mirror, index, {Tag::kLong},
                           [](const Entry& e) { return e.pool.long_value(e.index); });
}

BROMO_POOL_READER(jfloat, FloatAt) {
  return read_entry<jfloat>(env, mirror, index, {Tag::kFloat},
                            [](const Entry& e) { return e.pool.float_value(e.index); });
}

BROMO_POOL_READER(jdouble, DoubleAt) {
  return read_entry<jdouble>(env, mirror, index, {Tag::kDouble},
                             [](const Entry& e) { return e.pool.double_value(e.index); });
}

BROMO_POOL_READER(jstring, UTF8At) {
  return read_entry<Handle>(env, mirror, index, {Tag::kUtf8}, [](const Entry& e) {
    return linker::new_string(e.thread, e.pool.utf8(e.index));
  });
}

BROMO_POOL_READER(jstring, StringAt) {
  return read_entry<Handle>(env, mirror, index, {Tag::kString}, [](const Entry& e) {
    return linker::intern_string(e.thread, e.pool.string(e.index));
  });
}

BROMO_POOL_READER(jclass, ClassAt) { return get_class(env, mirror, index, true); }
BROMO_POOL_READER(jclass, ClassAtIfLoaded) { return get_class(env, mirror, index, false); }

BROMO_POOL_READER(jobject, MethodAt) { return get_member(env, mirror, index, kMethodTags, true); }
BROMO_POOL_READER(jobject, MethodAtIfLoaded) {
  return get_member(env, mirror, index, kMethodTags, false);
}

BROMO_POOL_READER(jobject, FieldAt) {
  return get_member(env, mirror, index, {Tag::kFieldRef}, true);
}
BROMO_POOL_READER(jobject, FieldAtIfLoaded) {
  return get_member(env, mirror, index, {Tag::kFieldRef}, false);
}

BROMO_POOL_READER(jint, ClassRefIndexAt) {
  return read_entry<jint>(env, mirror, index, kMemberTags,
                          [](const Entry& e) { return e.pool.first_operand(e.index); });
}

BROMO_POOL_READER(jint, NameAndTypeRefIndexAt) {
  return read_entry<jint>(
      env, mirror, index,
      {Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef, Tag::kInvokeDynamic},
      [](const Entry& e) { return e.pool.second_operand(e.index); });
}

BROMO_POOL_READER(jobjectArray, MemberRefInfoAt) {
  return read_entry<Handle>(env, mirror, index, kMemberTags, [](const Entry& e) {
    const classfile::MemberRef member = e.pool.member_ref(e.index);
    const std::string_view texts[] = {member.class_name, member.name, member.descriptor};
    return runtime::new_string_array(e.thread, texts);
  });
}

BROMO_POOL_READER(jobjectArray, NameAndTypeRefInfoAt) {
  return read_entry<Handle>(env, mirror, index, {Tag::kNameAndType}, [](const Entry& e) {
    const auto [name, descriptor] = e.pool.name_and_type(e.index);
    const std::string_view texts[] = {name, descriptor};
    return runtime::new_string_array(e.thread, texts);
  });
}

}  // namespace bromo::api
