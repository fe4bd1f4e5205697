// The natives of jdk.internal.foreign.abi: from the library's description of a call to a stub.
#include <pthread.h>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "api/jni/tables.h"
#include "base/options/vm_output.h"
#include "codegen/foreign_stubs.h"
#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "linker/resolution/member_names.h"
#include "linker/tables/library_members.h"
#include "runtime/frames/exceptions.h"
#include "target/float_mode.h"
#include "threads/stubs.h"

namespace bromo::api {
namespace {

using codegen::ForeignPlace;
using codegen::ForeignSignature;
using linker::BootClass;
using linker::BootField;

constinit BootClass storage_class{"jdk/internal/foreign/abi/VMStorage"};
BootField storage_kind{storage_class, "type"};
BootField storage_index{storage_class, "indexOrOffset"};
constinit BootClass registers_class{"jdk/internal/foreign/abi/UpcallLinker$CallRegs"};
BootField argument_places{registers_class, "argRegs"};
BootField result_places{registers_class, "retRegs"};
BootField handle_type{library::method_handle_class, "type"};

constinit heap::RootTable upcall_targets{"upcall stubs", heap::RootStrength::kStrong};

ValueKind kind_of(Ref mirror) {
  const Class& type = class_from_mirror(mirror);
  return type.is_primitive() ? type.element_kind : ValueKind::kReference;
}

ForeignPlace place_of(Ref storage) {
  if (storage.is_null()) return {ForeignPlace::Kind::kNone, 0};
  return {codegen::place_kind_of(storage_kind.at<uint8_t>(storage)),
          storage_index.at<int32_t>(storage)};
}

// `arguments` has a VMStorage for each parameter of the MethodType.
ForeignSignature signature_of(Ref type, Ref arguments, Ref results) {
  ForeignSignature signature{.result_kind = kind_of(library::method_type_result.get(type))};
  for (int32_t i = 0; i < heap::array_length(arguments); ++i) {
    signature.arguments.push_back(
        {kind_of(heap::load_element(library::method_type_parameters.get(type), i)),
         place_of(heap::load_element(arguments, i))});
  }
  for (int32_t i = 0; i < heap::array_length(results); ++i) {
    signature.results.push_back(place_of(heap::load_element(results, i)));
  }
  return signature;
}

jlong make_downcall(JNIEnv* env, jclass /*entry_point*/, jobject type, jobject /*abi*/,
                    jobjectArray arguments, jobjectArray results, jboolean /*has_return_buffer*/,
                    jint captured_state, jboolean needs_transition) {
  return enter(env, [&](Thread&) {
    ForeignSignature signature = signature_of(ref_of(type), ref_of(arguments), ref_of(results));
    signature.captures_errno = captured_state != 0;  // Linux has no other state.
    signature.is_critical = needs_transition == JNI_FALSE;
    return static_cast<jlong>(codegen::downcall_stub(signature));
  });
}

// The stub stays, for the next entry point with its signature.
jboolean release_downcall(JNIEnv* /*env*/, jclass /*entry_point*/, jlong /*stub*/) {
  return JNI_TRUE;
}

// A thread that C code has started becomes a daemon at its first upcall, and stays one until it
// ends.
Thread& attach_for_upcalls() {
  static const pthread_key_t detach_at_exit = [] {
    pthread_key_t key{};
    const auto detach = [](void* vm) { static_cast<JavaVM*>(vm)->DetachCurrentThread(); };
    if (pthread_key_create(&key, detach) != 0) exit_for_lack_of_memory("a thread-specific key");
    return key;
  }();
  void* env = nullptr;
  if (jni::java_vm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK ||
      pthread_setspecific(detach_at_exit, jni::java_vm()) != 0) {
    fatal("a native thread could not be attached for an upcall");
  }
  return *Thread::current();
}

uint64_t run_upcall(Ref* target, uint64_t* slots) {
  Thread& thread = Thread::current() != nullptr ? *Thread::current() : attach_for_upcalls();
  if (thread.state == ThreadState::kRunning) {
    print(vm_output(), "# wrong thread state for upcall\n");  // Scripts look for this line.
    fatal("a critical function made an upcall");
  }
  const JavaFloatModeScope float_mode;
  const RunningScope running{thread};
  const Ref handle = Handle{target}.peek();
  slots[0] = handle.bits();
  thread.make_room_for_handles();
  const uint64_t result = stubs.call_java(&thread, linker::method_handle_entry(handle), slots);
  // The library ends the process for an exception of the target. This exception comes from the
  // library's own code.
  if (thread.has_exception()) {
    fatal("an upcall threw {}", runtime::describe_exception(thread.pending_exception));
  }
  return result;
}

jlong make_upcall(JNIEnv* env, jclass /*linker*/, jobject handle, jobject /*abi*/, jobject places,
                  jboolean /*has_return_buffer*/, jlong /*return_buffer_bytes*/) {
  return enter(env, [&](Thread&) {
    const ForeignSignature signature =
        signature_of(handle_type.get(ref_of(handle)), argument_places.get(ref_of(places)),
                     result_places.get(ref_of(places)));
    Ref* target = upcall_targets.add(ref_of(handle));
    const Address stub = codegen::make_upcall_stub(signature, run_upcall, target);
    if (stub == 0) upcall_targets.remove(target);
    return static_cast<jlong>(stub);
  });
}

jboolean free_upcall(JNIEnv* env, jclass /*stubs*/, jlong stub) {
  return enter(env, [&](Thread&) {
    Ref* target = codegen::free_upcall_stub(stub);
    if (target != nullptr) upcall_targets.remove(target);
    return target != nullptr;
  });
}

}  // namespace

BROMO_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

VmNatives foreign_call_natives() {
  static const VmNative table[] = {{"makeDowncallStub", make_downcall},
                                   {"freeDowncallStub0", release_downcall},
                                   {"makeUpcallStub", make_upcall},
                                   {"freeUpcallStub0", free_upcall}};
  return table;
}

}  // namespace bromo::api
