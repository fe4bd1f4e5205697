// jdk.internal.perf.Perf. The library's own counters are private memory; the VM's are in a file.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "api/metrics/counter_file.h"
#include "api/metrics/counters.h"
#include "base/os/os.h"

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

// Returns an empty span if the file cannot be read.
std::span<char> map_counters(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return {};
  const auto bytes = static_cast<size_t>(lseek(file, 0, SEEK_END));
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  return start == MAP_FAILED ? std::span<char>{} : std::span{static_cast<char*>(start), bytes};
}

jobject attach(JNIEnv* env, jobject /*perf*/, jint process) {
  if (process == 0) process = getpid();
  if (process == getpid()) metrics::publish_counters();  // The file may not be there yet.
  for (const std::string& path : metrics::counter_files_of(process)) {
    const std::span<char> bytes = map_counters(path);
    if (!bytes.empty()) return env->NewDirectByteBuffer(bytes.data(), std::ssize(bytes));
  }
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    return thread.raise(Error::kIllegalArgument, "Process {} has no counters that can be read",
                        process);
  });
}

void detach(JNIEnv* env, jobject /*perf*/, jobject buffer) {
  munmap(env->GetDirectBufferAddress(buffer), env->GetDirectBufferCapacity(buffer));
}

jlong counter(JNIEnv* /*env*/, jobject /*perf*/) { return os::monotonic_nanos(); }
jlong frequency(JNIEnv* /*env*/, jobject /*perf*/) { return os::kNanosPerSecond; }

}  // namespace

VmNatives perf_natives() {
  static const VmNative table[] = {
      {"createLong", create_long}, {"createByteArray", create_byte_array},
      {"attach0", attach},         {"detach", detach},
      {"highResCounter", counter}, {"highResFrequency", frequency},
  };
  return table;
}

}  // namespace bromo::api
