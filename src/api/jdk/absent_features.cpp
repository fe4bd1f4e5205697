// The entry points of features that Bromo tells the library it does not have. The library's
// binaries import them all, so each must exist; a function that the library should then never call
// throws.
#include "api/entry.h"

namespace bromo::api {
namespace {

void unsupported(JNIEnv* env, const char* function) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    return thread.raise(Error::kUnsupportedOperation, "Bromo does not implement {}", function);
  });
}

}  // namespace

// The other arguments are never read, and the result is ignored when an exception is pending.
#define BROMO_UNSUPPORTED(function)          \
  BROMO_EXPORT void* function(JNIEnv* env) { \
    unsupported(env, #function);             \
    return nullptr;                          \
  }

// --- HotSpot's class archives

BROMO_UNSUPPORTED(JVM_DumpClassListToFile)
BROMO_UNSUPPORTED(JVM_DumpDynamicArchive)
BROMO_UNSUPPORTED(JVM_LogLambdaFormInvoker)

// Whether there was a recording for an AOT cache to end.
BROMO_EXPORT jboolean JVM_AOTEndRecording(JNIEnv* /*env*/) { return JNI_FALSE; }

}  // namespace bromo::api
