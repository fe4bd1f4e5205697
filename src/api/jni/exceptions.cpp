// Throwing, inspecting and clearing exceptions from C.
#include "api/jni/call_check.h"
#include "api/jni/functions.h"
#include "linker/classes/members.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "runtime/objects/reflection.h"

namespace bromo::jni {
namespace {

linker::BootMethod print_stack_trace{library::throwable_class, "printStackTrace", "()V"};

jint throw_object(JNIEnv* env, jthrowable throwable) {
  return enter(env, [&](Thread& thread) {
    if (!library::throwable_class.is_instance(handle_of(throwable).peek())) return JNI_ERR;
    thread.pending_exception = handle_of(throwable).peek();
    return JNI_OK;
  });
}

Throws<Handle> construct(Thread& thread, Class& type, const char* message) {
  const char* descriptor = message == nullptr ? "()V" : "(Ljava/lang/String;)V";
  const auto throwable = runtime::instantiate(thread, type);
  if (!throwable) return throwable;
  const Method* constructor = linker::find_declared_method(type, "<init>", descriptor);
  if (constructor == nullptr) {
    return thread.raise(Error::kNoSuchMethod, "{}.<init>{}", type.external_name(), descriptor);
  }
  JavaValue arguments[2] = {*throwable};
  if (message != nullptr) {
    const auto text = linker::new_string(thread, message);
    if (!text) return text;
    arguments[1] = *text;
  }
  const auto ran =
      call_java(thread, *constructor, std::span{arguments, constructor->argument_slots});
  if (!ran) return ran.thrown();
  return throwable;
}

jint throw_new(JNIEnv* env, jclass type, const char* message) {
  return enter(env, [&](Thread& thread) {
    if (!library::throwable_class.is_supertype_of(class_of(type))) return JNI_ERR;
    thread.pending_exception = Ref{};
    const auto throwable = construct(thread, class_of(type), message);
    if (!throwable) return JNI_ERR;
    thread.pending_exception = throwable->peek();
    return JNI_OK;
  });
}

void describe_exception(JNIEnv* env) {
  enter(env, [](Thread& thread) {
    if (!thread.has_exception()) return;
    const Handle throwable = thread.take_exception();
    if (!thread.current_thread.is_null()) {
      print(stderr, "Exception in thread \"{}\" ",
            linker::string_to_utf8(library::thread_name.get(thread.current_thread)));
    }
    if (!print_stack_trace.call(thread, {throwable})) {
      print(stderr, "{}, whose stack trace could not be printed\n",
            bromo::class_of(throwable.peek()).external_name());
      thread.pending_exception = Ref{};
    }
  });
}

}  // namespace

void add_exception_functions(FunctionTable& table) {
  table.Throw = throw_object;
  table.ThrowNew = throw_new;
  table.ExceptionDescribe = describe_exception;
  table.ExceptionOccurred = [](JNIEnv* env) -> jthrowable {
    return enter(env, [](Thread& thread) { return thread.pending_exception; });
  };
  table.ExceptionClear = [](JNIEnv* env) {
    enter(env, [](Thread& thread) { thread.pending_exception = Ref{}; });
  };
  // ExceptionCheck need not enter the VM: a collection may move the exception, but never makes it
  // null.
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean {
    return !load_relaxed(thread_of(env).pending_exception).is_null();
  };
  table.FatalError = [](JNIEnv*, const char* message) {
    fail_in_native_method(message == nullptr ? "" : message);
  };
}

}  // namespace bromo::jni
