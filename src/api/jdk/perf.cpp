// jdk.internal.perf.Perf. The library's counters are private memory: no other process reads them.
#include <algorithm>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "base/os.h"

namespace bromo::api {
namespace {

// A counter lasts as long as the process.
jobject create_long(JNIEnv* env, jobject /*perf*/, jstring /*name*/, jint /*variability*/,
                    jint /*units*/, jlong value) {
  return env->NewDirectByteBuffer(new jlong{value}, sizeof value);
}

jobject create_byte_array(JNIEnv* env, jobject /*perf*/, jstring /*name*/, jint /*variability*/,
                          jint /*units*/, jbyteArray value, jint max_length) {
  const jint size = std::max(max_length, 0) + 1;
  auto* bytes = new jbyte[size]{};
  env->GetByteArrayRegion(value, 0, std::min(env->GetArrayLength(value), size - 1), bytes);
  return env->NewDirectByteBuffer(bytes, size);
}

jobject attach(JNIEnv* env, jobject /*perf*/, jint process) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    return thread.raise(Error::kIo, "Bromo cannot read the counters of process {}", process);
  });
}

jlong counter(JNIEnv* /*env*/, jobject /*perf*/) { return os::monotonic_nanos(); }
jlong frequency(JNIEnv* /*env*/, jobject /*perf*/) { return os::kNanosPerSecond; }

}  // namespace

VmNatives perf_natives() {
  static const VmNative table[] = {
      {"createLong", create_long}, {"createByteArray", create_byte_array}, {"attach0", attach},
      {"highResCounter", counter}, {"highResFrequency", frequency},
  };
  return table;
}

}  // namespace bromo::api
