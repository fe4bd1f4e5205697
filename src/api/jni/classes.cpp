// Finding and defining classes from C, looking up their members, and binding native methods.
#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "base/log/log.h"
#include "base/options/vm_output.h"
#include "classfile/descriptor.h"
#include "code/installer.h"
#include "layout/frames/frame_walker.h"
#include "linker/classes/members.h"
#include "linker/loading/defining.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/tables/library_members.h"
#include "runtime/objects/reflection.h"
#include "threads/tool_hooks.h"

namespace bromo::jni {
namespace {

constinit linker::BootClass native_libraries{"jdk/internal/loader/NativeLibraries"};
linker::BootMethod class_loading_library{native_libraries, "getFromClass", "()Ljava/lang/Class;"};

// Returns the loader of the calling native method, or inside JNI_OnLoad the loader of the class
// that asked for the library.
Throws<Loader*> loader_of_caller(Thread& thread) {
  const ActivationWalker caller{thread};
  if (caller.done()) return &linker::system_loader();
  const Class& holder = *caller.method().holder;
  if (!holder.loader->is_boot() || holder.name->text() != native_libraries.name()) {
    return holder.loader.get();
  }
  const auto mirror = class_loading_library.call(thread);
  if (!mirror) return mirror.thrown();
  if (mirror->as_handle().is_null()) return &linker::system_loader();  // Inside JNI_OnUnload.
  return class_from_mirror(mirror->as_handle().peek()).loader.get();
}

jclass find_class(JNIEnv* env, const char* raw_name) {
  return enter_java(env, [&](Thread& thread) -> Throws<Ref> {
    if (raw_name == nullptr) return thread.raise(Error::kNoClassDefFound, "No class name given");
    std::string_view name = raw_name;
    // Libraries that pass a descriptor work on other VMs.
    if (name.starts_with('L') && name.ends_with(';')) name = classfile::class_name_of(name);
    const auto loader = loader_of_caller(thread);
    if (!loader) return loader.thrown();
    const auto type = linker::load_class(thread, **loader, name);
    if (!type) return type.thrown();
    const auto initialized = linker::initialize_class(thread, **type);
    if (!initialized) return initialized.thrown();
    return type->mirror;
  });
}

jclass define_class(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                    jsize length) {
  return enter_java(env, [&](Thread& thread) -> Throws<Ref> {
    const size_t size = length < 0 ? 0 : length;
    const auto type =
        linker::define_class(thread, handle_of(loader),
                             {.bytes = {reinterpret_cast<const uint8_t*>(bytes), size},
                              .name = name == nullptr ? "" : name,
                              .source = "JNI DefineClass"});
    if (!type) return type.thrown();
    return type->mirror;
  });
}

jclass get_superclass(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread&) {
    const Class& type = class_of(mirror);
    return type.is_interface() || type.super == nullptr ? Ref{} : type.super->mirror;
  });
}

jboolean is_assignable_from(JNIEnv* env, jclass subtype, jclass supertype) {
  return enter(env, [&](Thread&) {
    const Class& from = class_of(subtype);
    const Class& to = class_of(supertype);
    return from.is_primitive() || to.is_primitive() ? &from == &to : from.is_subtype_of(to);
  });
}

jobject get_module(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) -> Throws<Ref> {
    const Ref object = handle_of(mirror).peek();
    if (object.is_null()) return thread.raise(Error::kNullPointer, "class is null");
    if (!library::class_class.is_instance(object)) {
      return thread.raise(Error::kIllegalArgument, "Invalid class");
    }
    return library::class_module.get(object);
  });
}

template <bool kIsStatic>
jmethodID get_method_id(JNIEnv* env, jclass mirror, const char* raw_name, const char* descriptor) {
  return enter_java(env, [&](Thread& thread) -> Throws<jmethodID> {
    const std::string_view name = raw_name == nullptr ? "<init>" : raw_name;
    Class& type = class_of(mirror);
    const auto initialized = linker::initialize_class(thread, type);
    if (!initialized) return initialized.thrown();
    Method* method = type.is_primitive() ? nullptr : linker::find_method(type, name, descriptor);
    if (method != nullptr && method->is_static() == kIsStatic) return id_of(method);
    return thread.raise(Error::kNoSuchMethod, "{}{}.{}{}", kIsStatic ? "static " : "",
                        linker::descriptor_of(type), name, descriptor);
  });
}

template <bool kIsStatic>
jfieldID get_field_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return enter_java(env, [&](Thread& thread) -> Throws<jfieldID> {
    Class& type = class_of(mirror);
    const auto initialized = linker::initialize_class(thread, type);
    if (!initialized) return initialized.thrown();
    // A static field does not hide an instance field that is wanted, nor the other way round.
    for (const Class* start = &type; start != nullptr; start = start->super) {
      Field* field = linker::find_field(*start, name, descriptor);
      if (field == nullptr) break;
      if (field->is_static() == kIsStatic) return id_of(field);
    }
    if (kIsStatic) return thread.raise(Error::kNoSuchField, "{}", name);
    return thread.raise(Error::kNoSuchField, "{}.{} {}", type.external_name(), name, descriptor);
  });
}

template <typename Member>
auto id_after_initializing(Thread& thread, Member& member) -> Throws<decltype(id_of(&member))> {
  const auto initialized = linker::initialize_class(thread, *member.holder);
  if (!initialized) return initialized.thrown();
  return id_of(&member);
}

void add_reflection_functions(FunctionTable& table) {
  table.FromReflectedMethod = [](JNIEnv* env, jobject method) {
    return enter_java(env, [&](Thread& thread) {
      return id_after_initializing(thread, runtime::reflected_method(handle_of(method).peek()));
    });
  };
  table.FromReflectedField = [](JNIEnv* env, jobject field) {
    return enter_java(env, [&](Thread& thread) {
      return id_after_initializing(thread, runtime::reflected_field(handle_of(field).peek()));
    });
  };
  table.ToReflectedMethod = [](JNIEnv* env, jclass, jmethodID id, jboolean) -> jobject {
    return enter_java(env, [&](Thread& thread) -> Throws<Handle> {
      const auto method = method_of(thread, id);
      if (!method) return method.thrown();
      return runtime::reflect_method(thread, **method);
    });
  };
  table.ToReflectedField = [](JNIEnv* env, jclass, jfieldID id, jboolean) -> jobject {
    return enter_java(env, [&](Thread& thread) -> Throws<Handle> {
      const auto field = field_of(thread, id);
      if (!field) return field.thrown();
      return runtime::reflect_field(thread, **field);
    });
  };
}

// If `function` is 0, the next call looks the function up by name again.
void bind(Method& original, Address function) {
  Method& method = original.current();
  if (atomic_exchange(method.native_function, function) == function) return;
  if (Code* wrapper = load_acquire(method.baseline_code)) code::retire(*wrapper);
}

Throws<void> register_native(Thread& thread, const Class& type, const JNINativeMethod& native) {
  Method* method = linker::find_method(type, native.name, native.signature);
  if (method != nullptr && !method->current().is_native() && tool_hooks.wrapped_native != nullptr) {
    if (Method* wrapped = tool_hooks.wrapped_native(*method)) {
      // The wrapper keeps the function for a redefinition that makes it native again.
      store_release(method->current().native_function, address_of(native.fnPtr));
      method = wrapped;
    }
  }
  if (method == nullptr || !method->current().is_native()) {
    const std::string name =
        classfile::is_valid_method_descriptor(native.signature)
            ? classfile::external_method(type.external_name(), native.name, native.signature)
            : format("{}.{}{}", type.external_name(), native.name, native.signature);
    return thread.raise(
        Error::kNoSuchMethod, "Method '{}' {}", name,
        method == nullptr ? "name or signature does not match" : "is not declared as native");
  }
  if (log_enabled(LogTag::kJniResolve)) {
    log(LogTag::kJniResolve, "[Registering JNI native method {}.{}]",
        method->holder->external_name(), method->name->text());
  }
  Address function = address_of(native.fnPtr);
  if (function != 0) notify_tools(tool_hooks.native_binding, thread, method->current(), function);
  bind(*method, function);
  return {};
}

void warn_if_replacing_library_code(const Thread& thread, const Class& type,
                                    const JNINativeMethod& native) {
  const ActivationWalker caller{thread};
  if (!type.is_privileged || caller.done() || caller.method().holder->loader->is_boot() ||
      caller.method().holder->loader == type.loader) {
    return;
  }
  warn("Re-registering of platform native method: {}.{}{} from code in a different classloader",
       type.external_name(), native.name, native.signature);
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* natives, jint count) {
  return enter(env, [&](Thread& thread) {
    for (jint i = 0; i < count; ++i) {
      if (!register_native(thread, class_of(mirror), natives[i])) return JNI_ERR;
      warn_if_replacing_library_code(thread, class_of(mirror), natives[i]);
    }
    return JNI_OK;
  });
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  enter(env, [&](Thread&) {
    for_each_declared_method(class_of(mirror), [](Method& method) {
      if (!linker::is_signature_polymorphic(method)) bind(method, 0);
    });
  });
  return JNI_OK;
}

}  // namespace

void add_class_functions(FunctionTable& table) {
  table.FindClass = find_class;
  table.DefineClass = define_class;
  table.GetSuperclass = get_superclass;
  table.IsAssignableFrom = is_assignable_from;
  table.GetModule = get_module;
  table.GetMethodID = get_method_id<false>;
  table.GetStaticMethodID = get_method_id<true>;
  table.GetFieldID = get_field_id<false>;
  table.GetStaticFieldID = get_field_id<true>;
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
  add_reflection_functions(table);
}

}  // namespace bromo::jni
