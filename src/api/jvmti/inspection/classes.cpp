#include "api/jvmti/inspection/classes.h"

#include <functional>
#include "api/jvmti/core/call.h"
#include "classfile/class_file.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"

namespace bromo::jvmti {
namespace {

using Text = std::optional<std::string_view>;

bool is_prepared(const Class& type) { return load_acquire(type.state) != ClassState::kLoaded; }

// Threads that race to define a class leave the losers' classes on the loader's list.
bool is_in_use(Class& type) {
  const Class& element = linker::element_class(type);
  return element.is_hidden || element.is_primitive() ||
         linker::find_loaded_class(*element.loader, element.name->text()) == &element;
}

jvmtiError get_loaded(Call& call, jint& count, jclass*& classes) {
  call.give_all(loaded_classes(call.thread()), count, classes);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_initiated(Call& call, Handle loader_object, jint& count, jclass*& classes) {
  const Loader* loader = linker::find_loader(loader_object.peek());
  std::vector<Handle> mirrors = loaded_classes(call.thread());
  std::erase_if(mirrors, [&](Handle mirror) {
    Class& type = heap::class_from(mirror);
    return loader == nullptr || linker::find_loaded_class(*loader, type.name->text()) != &type;
  });
  call.give_all(mirrors, count, classes);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_signature(Call& /*call*/, Class& type, char** signature, char** generic) {
  std::string descriptor = linker::descriptor_of(type);
  if (const size_t plus = descriptor.rfind('+');
      linker::element_class(type).is_hidden && plus != std::string::npos)
    descriptor[plus] = '.';
  give_text(signature, descriptor);
  give_text(generic,
            type.version == nullptr ? std::nullopt : type.attributes().signature(type.pool()));
  return JVMTI_ERROR_NONE;
}

jvmtiError get_status(Call& /*call*/, Class& type, jint& status) {
  const ClassState state = load_acquire(type.state);
  status = (is_prepared(type) ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
           (state == ClassState::kInitialized ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
           (state == ClassState::kFailed ? JVMTI_CLASS_STATUS_ERROR : 0);
  if (type.is_array()) status = JVMTI_CLASS_STATUS_ARRAY;
  if (type.is_primitive()) status = JVMTI_CLASS_STATUS_PRIMITIVE;
  return JVMTI_ERROR_NONE;
}

jvmtiError give_if_present(Text text, char*& result) {
  if (!text) return JVMTI_ERROR_ABSENT_INFORMATION;
  result = copy_text(*text);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_source_file(Call& /*call*/, Class& type, char*& name) {
  if (type.version == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  return give_if_present(type.attributes().source_file(type.pool()), name);
}

jvmtiError get_debug_extension(Call& /*call*/, Class& type, char*& extension) {
  if (type.version == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  const auto body = type.attributes().find(type.pool(), "SourceDebugExtension");
  return give_if_present(
      body ? Text{{reinterpret_cast<const char*>(body->data()), body->size()}} : std::nullopt,
      extension);
}

jvmtiError get_modifiers(Call& /*call*/, Class& type, jint& modifiers) {
  modifiers = linker::class_modifiers(type) | (type.is_primitive() ? 0 : AccessFlags::kSuper);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_methods(Call& /*call*/, Class& type, jint& count, jmethodID*& methods) {
  if (!is_prepared(type)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<jmethodID> ids;
  for_each_declared_method(type, [&](Method& method) { ids.push_back(jni::id_of(&method)); });
  give_array(ids, count, methods);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_fields(Call& /*call*/, Class& type, jint& count, jfieldID*& fields) {
  if (!is_prepared(type)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<jfieldID> ids;
  for (Field& field : type.fields) {
    if (is_listed(field)) ids.push_back(field_id(field));
  }
  give_array(ids, count, fields);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_interfaces(Call& call, Class& type, jint& count, jclass*& interfaces) {
  if (!is_prepared(type)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<Handle> mirrors;
  if (!type.is_array()) {
    for (const Class* each : type.interfaces)
      mirrors.push_back(heap::mirror_of(call.thread(), *each));
  }
  call.give_all(mirrors, count, interfaces);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_version(Call& /*call*/, Class& type, jint& minor, jint& major) {
  if (type.version == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = type.minor_version;
  major = type.major_version;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_pool(Call& /*call*/, Class& type, jint& entry_count, jint& byte_count,
                    unsigned char*& bytes) {
  if (type.version == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  const ClassVersion& version = *type.version;
  const std::vector<uint8_t> file = version.write_class_file();
  entry_count = static_cast<jint>(version.pool().size());
  give_array(std::span{file}.first(version.body_offset).subspan(classfile::ClassFile::kPoolOffset),
             byte_count, bytes);
  return JVMTI_ERROR_NONE;
}

template <auto kPredicate>
jvmtiError ask(Call& /*call*/, Class& type, jboolean& answer) {
  answer = std::invoke(kPredicate, type);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_loader(Call& call, Class& type, jobject& loader) {
  call.give(loader, linker::loader_object(*type.loader));
  return JVMTI_ERROR_NONE;
}

}  // namespace

std::vector<Handle> loaded_classes(Thread& self) {
  std::vector<Handle> mirrors;
  linker::for_each_class([&](Class& type) {
    const Ref mirror = heap::mirror_if_alive(type);
    if (!mirror.is_null() && !type.is_primitive() && is_in_use(type))
      mirrors.push_back(self.handle(mirror));
  });
  return mirrors;
}

// Reflection hides the VM's own field of ConstantPool too.
bool is_listed(const Field& field) {
  return !field.is_injected && !(field.name->text() == "constantPoolOop" &&
                                 field.holder->name->text() == "jdk/internal/reflect/ConstantPool");
}

// The VM has made the code of some of Continuation's methods.
bool is_modifiable(const Class& type) {
  return type.version != nullptr && !type.is_hidden &&
         !(type.loader->is_boot() && type.name->text() == "jdk/internal/vm/Continuation");
}

void add_class_functions(FunctionTable& table) {
  using enum During;
  offer<get_loaded>(table.GetLoadedClasses);
  offer<get_initiated>(table.GetClassLoaderClasses);
  offer<get_signature, kStartOrLive>(table.GetClassSignature);
  offer<get_status, kStartOrLive>(table.GetClassStatus);
  offer<get_source_file, kStartOrLive, Can::kGetSourceFile>(table.GetSourceFileName);
  offer<get_debug_extension, kStartOrLive, Can::kGetDebugExtension>(table.GetSourceDebugExtension);
  offer<get_modifiers, kStartOrLive>(table.GetClassModifiers);
  offer<get_methods, kStartOrLive>(table.GetClassMethods);
  offer<get_fields, kStartOrLive>(table.GetClassFields);
  offer<get_interfaces, kStartOrLive>(table.GetImplementedInterfaces);
  offer<get_version, kStartOrLive>(table.GetClassVersionNumbers);
  offer<get_pool, kStartOrLive, Can::kGetConstantPool>(table.GetConstantPool);
  offer<ask<&Class::is_interface>, kStartOrLive>(table.IsInterface);
  offer<ask<&Class::is_array>, kStartOrLive>(table.IsArrayClass);
  offer<ask<is_modifiable>, kStartOrLive>(table.IsModifiableClass);
  offer<get_loader, kStartOrLive>(table.GetClassLoader);
}

}  // namespace bromo::jvmti
