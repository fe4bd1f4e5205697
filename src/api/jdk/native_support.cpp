// What the JDK's native libraries use of the VM: loading libraries, plain locks, and printf.
#include <dlfcn.h>
#include <link.h>

#include <cstdarg>
#include <cstdio>

#include <cfenv>
#include "api/entry.h"
#include "api/jni/tables.h"
#include "base/mutex.h"
#include "base/options/options.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {

namespace {

void announce(const LibraryUse& use, int64_t start) {
  if (start == 0) return;
  enter(env_of(*Thread::current()),
        [&](Thread& thread) { recorder_hooks.library_used(thread, use, start); });
}

}  // namespace

BROMO_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throws) {
  const int64_t start = recorder_clock();
  // A library built with -ffast-math makes the thread flush subnormal numbers to zero as it loads.
  fenv_t arithmetic;
  fegetenv(&arithmetic);
  void* library = dlopen(path, RTLD_LAZY);
  fesetenv(&arithmetic);
  const std::string message = library != nullptr ? "" : format("{}: {}", path, dlerror());
  announce({true, path, library != nullptr ? nullptr : message.c_str()}, start);
  if (library != nullptr || throws == JNI_FALSE) return library;
  enter(env_of(*Thread::current()), [&](Thread& thread) -> Throws<void> {
    return thread.raise_with_message(Error::kUnsatisfiedLink, message);
  });
  return nullptr;
}

BROMO_EXPORT void JVM_UnloadLibrary(void* library) {
  const int64_t start = recorder_clock();
  const link_map* record = nullptr;
  const std::string path = dlinfo(library, RTLD_DI_LINKMAP, &record) == 0 ? record->l_name : "";
  const std::string error = dlclose(library) == 0 ? "" : dlerror();
  announce({false, path.c_str(), error.empty() ? nullptr : error.c_str()}, start);
}

BROMO_EXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) {
  return dlsym(library, symbol);
}

BROMO_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return jni::is_supported_version(version);
}

BROMO_EXPORT void* JVM_LoadZipLibrary() {
  void* library = dlopen((options().java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
  if (library == nullptr) fatal("cannot load libzip: {}", dlerror());
  return library;
}

BROMO_EXPORT char* JVM_NativePath(char* path) { return path; }

BROMO_EXPORT void* JVM_RawMonitorCreate() { return new Mutex; }
BROMO_EXPORT void JVM_RawMonitorDestroy(void* mutex) { delete static_cast<Mutex*>(mutex); }
BROMO_EXPORT void JVM_RawMonitorExit(void* mutex) { static_cast<Mutex*>(mutex)->unlock(); }
BROMO_EXPORT jint JVM_RawMonitorEnter(void* mutex) {
  static_cast<Mutex*>(mutex)->lock();
  return 0;
}

// Unlike C's, these two functions return -1 when the text does not fit.
BROMO_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* pattern, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, pattern, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

BROMO_EXPORT int jio_snprintf(char* buffer, size_t size, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = jio_vsnprintf(buffer, size, pattern, arguments);
  va_end(arguments);
  return length;
}

BROMO_EXPORT int jio_vfprintf(std::FILE* stream, const char* pattern, va_list arguments) {
  return std::vfprintf(stream, pattern, arguments);
}

BROMO_EXPORT int jio_fprintf(std::FILE* stream, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = std::vfprintf(stream, pattern, arguments);
  va_end(arguments);
  return length;
}

}  // namespace bromo::api
