// Assembles the JNIEnv table, and implements the invocation interface.
#include "api/jni/tables.h"

#include <jvmti.h>

#include "api/jni/functions.h"
#include "base/options/options.h"

namespace bromo::jni {
namespace {

Lifecycle lifecycle;
FunctionTable functions;

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (lifecycle.is_gone()) return JNI_EDETACHED;
  if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI) {
    return lifecycle.create_tool_environment(env, version);
  }
  Thread* thread = Thread::current();
  if (thread == nullptr) return JNI_EDETACHED;
  if (!is_supported_version(version)) return JNI_EVERSION;
  *env = env_of(*thread);
  return JNI_OK;
}

template <bool kIsDaemon>
jint attach_current_thread(JavaVM* /*vm*/, void** env, void* raw_arguments) {
  if (lifecycle.is_gone()) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) {
    const auto* arguments = static_cast<const JavaVMAttachArgs*>(raw_arguments);
    // JNI 1.1 has no arguments, and what its callers pass instead means nothing.
    const bool is_described = arguments != nullptr && is_supported_version(arguments->version) &&
                              arguments->version != JNI_VERSION_1_1;
    thread = is_described
                 ? lifecycle.attach(arguments->name, Handle{slot_of(arguments->group)}, kIsDaemon)
                 : lifecycle.attach(nullptr, Handle{}, kIsDaemon);
  }
  *env = thread == nullptr ? nullptr : env_of(*thread);
  return thread == nullptr ? JNI_ERR : JNI_OK;
}

// A thread with Java frames may not leave: the frames would be waiting for the call to return.
bool may_leave() {
  const Thread* thread = Thread::current();
  return !lifecycle.is_gone() && (thread == nullptr || thread->anchor == 0);
}

jint detach_current_thread(JavaVM* /*vm*/) {
  if (!may_leave()) return JNI_ERR;
  if (Thread* thread = Thread::current()) lifecycle.detach(*thread);
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationFunctions{
    .DestroyJavaVM = [](JavaVM*) { return may_leave() ? lifecycle.destroy() : JNI_ERR; },
    .AttachCurrentThread = attach_current_thread<false>,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread<true>,
};

constinit JavaVM vm{&kInvocationFunctions};

}  // namespace

void initialize(const Lifecycle& vm_lifecycle) {
  lifecycle = vm_lifecycle;
  functions.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_24; };
  functions.GetJavaVM = [](JNIEnv*, JavaVM** result) -> jint {
    *result = &vm;
    return JNI_OK;
  };
  add_array_functions(functions);
  add_call_functions(functions);
  add_class_functions(functions);
  add_exception_functions(functions);
  add_field_functions(functions);
  add_object_functions(functions);
  add_reference_functions(functions);
  add_string_functions(functions);
  if (options().check_jni) add_checks(functions);
}

const void* function_table() { return &functions; }

JavaVM* java_vm() { return &vm; }

bool is_supported_version(jint version) {
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10:
    case JNI_VERSION_19:
    case JNI_VERSION_20:
    case JNI_VERSION_21:
    case JNI_VERSION_24: return true;
    default: return false;
  }
}

}  // namespace bromo::jni
