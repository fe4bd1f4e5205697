// Allocating, testing and locking objects from C, and direct byte buffers.
#include "api/jni/functions.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/boot_members.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/reflection.h"

namespace bromo::jni {
namespace {

constinit linker::BootClass virtual_thread_class{"java/lang/BaseVirtualThread"};
constinit linker::BootClass direct_buffer_interface{"sun/nio/ch/DirectBuffer"};
constinit linker::BootClass buffer_class{"java/nio/Buffer"};
linker::BootField buffer_address{buffer_class, "address"};
linker::BootField buffer_capacity{buffer_class, "capacity"};
constinit linker::BootClass direct_byte_buffer_class{"java/nio/DirectByteBuffer"};
linker::BootMethod wrap_memory{direct_byte_buffer_class, "<init>", "(JJ)V"};

jint monitor_enter(JNIEnv* env, jobject object) {
  return enter(env, [&](Thread& thread) {
    if (handle_of(object).is_null()) return status_of(thread.raise(Error::kNullPointer));
    runtime::enter_monitor_from_jni(thread, thread.handle(handle_of(object).peek()));
    return JNI_OK;
  });
}

jint monitor_exit(JNIEnv* env, jobject object) {
  return enter(env, [&](Thread& thread) {
    if (handle_of(object).is_null()) return status_of(thread.raise(Error::kNullPointer));
    return status_of(runtime::exit_monitor_from_jni(thread, handle_of(object)));
  });
}

jobject new_direct_byte_buffer(JNIEnv* env, void* address, jlong capacity) {
  return enter_java(env, [&](Thread& thread) {
    return wrap_memory.construct(thread, {static_cast<int64_t>(address_of(address)), capacity});
  });
}

void* direct_buffer_address(JNIEnv* env, jobject buffer) {
  return enter(env, [&](Thread&) {
    const Ref object = handle_of(buffer).peek();
    return direct_buffer_interface.is_instance(object) ? buffer_address.at<void*>(object) : nullptr;
  });
}

jlong direct_buffer_capacity(JNIEnv* env, jobject buffer) {
  return enter(env, [&](Thread&) {
    const Ref object = handle_of(buffer).peek();
    return direct_buffer_interface.is_instance(object) ? buffer_capacity.at<int32_t>(object) : -1;
  });
}

}  // namespace

void add_object_functions(FunctionTable& table) {
  table.AllocObject = [](JNIEnv* env, jclass type) -> jobject {
    return enter_java(env,
                      [&](Thread& thread) { return runtime::instantiate(thread, class_of(type)); });
  };
  table.GetObjectClass = [](JNIEnv* env, jobject object) -> jclass {
    return enter(env, [&](Thread&) { return heap::mirror_of(heap::type_of(handle_of(object))); });
  };
  table.IsInstanceOf = [](JNIEnv* env, jobject object, jclass type) -> jboolean {
    return enter(env, [&](Thread&) {
      return handle_of(object).is_null() || heap::is_instance(handle_of(object), class_of(type));
    });
  };
  table.IsVirtualThread = [](JNIEnv* env, jobject object) -> jboolean {
    return enter(
        env, [&](Thread&) { return virtual_thread_class.is_instance(handle_of(object).peek()); });
  };
  table.MonitorEnter = monitor_enter;
  table.MonitorExit = monitor_exit;
  table.NewDirectByteBuffer = new_direct_byte_buffer;
  table.GetDirectBufferAddress = direct_buffer_address;
  table.GetDirectBufferCapacity = direct_buffer_capacity;
}

}  // namespace bromo::jni
