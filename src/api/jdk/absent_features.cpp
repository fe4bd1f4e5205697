// The entry points of features that Bromo tells the library it does not have. The library's
// binaries import them all, so each must exist; a function that the library should then never call
// throws.
#include "api/entry.h"
#include "api/jdk/vm_natives.h"

namespace bromo::api {
namespace {

void unsupported(JNIEnv* env, const char* function) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    return thread.raise(Error::kUnsupportedOperation, "Bromo does not implement {}", function);
  });
}

// The Vector API then runs its own Java code.
jint no_vector_lanes(JNIEnv* /*env*/, jclass /*support*/, jclass /*element*/) { return -1; }
jstring no_vector_features(JNIEnv* env, jclass /*support*/) { return env->NewStringUTF(""); }

}  // namespace

// The other arguments are never read, and the result is ignored when an exception is pending.
#define BROMO_UNSUPPORTED(function)          \
  BROMO_EXPORT void* function(JNIEnv* env) { \
    unsupported(env, #function);             \
    return nullptr;                          \
  }

VmNatives vector_support_natives() {
  static const VmNative table[] = {{"getMaxLaneCount", no_vector_lanes},
                                   {"getCPUFeatures", no_vector_features}};
  return table;
}

// --- HotSpot's class archives

BROMO_UNSUPPORTED(JVM_DumpClassListToFile)
BROMO_UNSUPPORTED(JVM_DumpDynamicArchive)
BROMO_UNSUPPORTED(JVM_LogLambdaFormInvoker)

// Whether there was a recording for an AOT cache to end.
BROMO_EXPORT jboolean JVM_AOTEndRecording(JNIEnv* /*env*/) { return JNI_FALSE; }

}  // namespace bromo::api
