// Fields, methods and constructors as reflection sees them: attributes, and calls. The library
// calls through here only until method handles work, and where they cannot do the job.
#include <vector>

#include "api/entry.h"
#include "api/jdk/conversions.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/redefinition.h"
#include "linker/resolution/linking.h"
#include "linker/tables/boxing.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"
#include "runtime/objects/reflection.h"

namespace bromo::api {
namespace {

using linker::BootClass;
using linker::BootField;

constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

constinit BootClass parameter_class{"java/lang/reflect/Parameter"};
BootField parameter_name{parameter_class, "name"};
BootField parameter_modifiers{parameter_class, "modifiers"};
BootField parameter_executable{parameter_class, "executable"};
BootField parameter_index{parameter_class, "index"};

constinit BootClass target_exception_class{"java/lang/reflect/InvocationTargetException"};
linker::BootMethod wrap_exception{target_exception_class, "<init>", "(Ljava/lang/Throwable;)V"};

Throws<Handle> reflect_parameter(Thread& thread, Handle executable, uint32_t index,
                                 classfile::ConstantPool pool,
                                 classfile::MethodParameter parameter) {
  if (parameter.name >= pool.size()) {
    return thread.raise(Error::kIllegalArgument, "Constant pool index out of bounds");
  }
  if (parameter.name != 0 && pool.tag(parameter.name) != classfile::Tag::kUtf8) {
    return thread.raise(Error::kIllegalArgument, "Wrong type at constant pool index");
  }
  runtime::ObjectBuilder builder{thread, parameter_class};
  if (parameter.name != 0) {
    builder.make(parameter_name,
                 [&] { return linker::new_string(thread, pool.utf8(parameter.name)); });
  }
  return builder.set<jint>(parameter_modifiers, parameter.flags)
      .set(parameter_executable, executable)
      .set<uint32_t>(parameter_index, index)
      .finish();
}

Throws<JavaValue> convert_argument(Thread& thread, Handle argument, const Class& type) {
  if (!type.is_primitive()) {
    if (argument.is_null() || heap::is_instance(argument, type)) return JavaValue{argument};
  } else if (const auto value = unbox_and_widen(argument.peek(), type.element_kind)) {
    return *value;
  } else if (argument.is_null()) {
    return thread.raise(Error::kIllegalArgument);
  }
  return thread.raise(Error::kIllegalArgument, "argument type mismatch");
}

Throws<void> append_arguments(Thread& thread, const Method& method, Handle arguments,
                              std::vector<JavaValue>& values) {
  const std::string_view descriptor = method.descriptor->text();
  const uint32_t given = arguments.is_null() ? 0 : heap::array_length(arguments);
  if (given != classfile::parameter_count(descriptor)) {
    return thread.raise(Error::kIllegalArgument, "wrong number of arguments");
  }
  size_t index = 0;
  for (const std::string_view parameter : classfile::Parameters{descriptor}) {
    const auto type = linker::load_type(thread, *method.holder->loader, parameter);
    if (!type) return type.thrown();
    const auto value =
        convert_argument(thread, heap::load_element(thread, arguments, index++), **type);
    if (!value) return value.thrown();
    values.push_back(*value);
  }
  return {};
}

// `receiver` is null for a static method.
Throws<JavaValue> invoke(Thread& thread, Method& method, Handle receiver, Handle arguments) {
  std::vector<JavaValue> values;
  const Method* target = &method;
  if (!receiver.is_null()) {
    values.emplace_back(receiver);
    target = select_method(heap::type_of(receiver), method, linker::dispatch_of(method));
  }
  if (!append_arguments(thread, method, arguments, values)) return thread.thrown();
  const auto result = call_java(thread, *target, values);
  if (result) return result;
  const auto wrapper = wrap_exception.construct(thread, {thread.take_exception()});
  return wrapper ? thread.raise(*wrapper) : wrapper.thrown();
}

}  // namespace

BROMO_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject reflected) {
  return enter(env, [&](Thread& thread) {
    const Field& field = runtime::reflected_field(ref_of(reflected));
    return runtime::attribute_bytes(thread, linker::hold_version(thread, *field.holder),
                                    classfile::Attributes::at(field.attribute_list),
                                    kTypeAnnotations);
  });
}

BROMO_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return enter(env, [&](Thread& thread) {
    const Method& method = runtime::reflected_method(ref_of(executable));
    return runtime::attribute_bytes(thread, linker::hold_version(thread, *method.holder),
                                    method.attributes(), kTypeAnnotations);
  });
}

BROMO_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Method& method = runtime::reflected_method(ref_of(executable));
    const classfile::ConstantPool pool = linker::hold_version(thread, *method.holder).pool();
    const auto parameters = method.attributes().method_parameters(pool);
    if (!parameters) return Handle{};
    return runtime::build_array(
        thread, parameter_class.allocate_array(thread, static_cast<jint>(parameters->size())),
        [&](uint32_t i) {
          return reflect_parameter(thread, handle_of(executable), i, pool, (*parameters)[i]);
        });
  });
}

BROMO_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject reflected, jobject object,
                                      jobjectArray arguments) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Method& method = runtime::reflected_method(ref_of(reflected));
    if (!linker::initialize_class(thread, *method.holder)) return thread.thrown();
    const Handle receiver = method.is_static() ? Handle{} : handle_of(object);
    if (!method.is_static() && !heap::is_instance(receiver, *method.holder)) {
      if (receiver.is_null()) return thread.raise(Error::kNullPointer);
      return thread.raise(Error::kIllegalArgument, "object is not an instance of declaring class");
    }
    const auto result = invoke(thread, method, receiver, handle_of(arguments));
    if (!result) return result.thrown();
    return linker::box(thread, method.result_kind, *result);
  });
}

BROMO_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject reflected,
                                                    jobjectArray arguments) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Method& constructor = runtime::reflected_method(ref_of(reflected));
    const auto object = runtime::instantiate(thread, *constructor.holder);
    if (object && !invoke(thread, constructor, *object, handle_of(arguments)))
      return thread.thrown();
    return object;
  });
}

}  // namespace bromo::api
