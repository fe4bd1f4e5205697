// jdk.internal.misc.Unsafe. A location is an object and an offset into it, or null and an address.
// Java code has already checked the arguments of the methods whose names end in a digit.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "api/metrics/native_blocks.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "base/os/spare_memory.h"
#include "heap/access.h"
#include "heap/long_copy.h"
#include "heap/space/memory_limit.h"
#include "linker/classes/field_writes.h"
#include "linker/loading/defining.h"
#include "linker/resolution/linking.h"
#include "linker/tables/strings.h"
#include "runtime/objects/raw_access.h"
#include "runtime/objects/reflection.h"
#include "runtime/threads/java_threads.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {
namespace {

using heap::Order;

template <typename T>
T* locate(jobject base, jlong offset) {
  return at_address<T>(ref_of(base).locate(offset));
}

// Only memory outside the heap can belong to a file that has shrunk.
template <typename Access>
void touch(JNIEnv* env, bool is_all_in_heap, const Access& access) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    if (!is_all_in_heap) return runtime::access_raw_memory(thread, access);
    access();
    return {};
  });
}

// --- Single values

template <typename T, Order kOrder>
T get(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset) {
  T value{};
  touch(env, base != nullptr, [&] {
    if constexpr (kOrder == Order::kPlain) {
      // The address may be misaligned.
      std::memcpy(&value, locate<void>(base, offset), sizeof value);
    } else {
      __atomic_load(locate<T>(base, offset), &value, __ATOMIC_SEQ_CST);
    }
  });
  if constexpr (std::is_same_v<T, jboolean>) return value != 0;
  return value;
}

template <typename T, Order kOrder>
void put(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset, T value) {
  touch(env, base != nullptr, [&] {
    if constexpr (kOrder == Order::kPlain) {
      std::memcpy(locate<void>(base, offset), &value, sizeof value);
    } else {
      atomic_exchange(*locate<T>(base, offset), value);
    }
  });
}

template <typename T>
T exchange_if(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset, T expected, T value) {
  T found{};
  touch(env, base != nullptr,
        [&] { found = compare_and_exchange(*locate<T>(base, offset), expected, value); });
  return found;
}

template <typename T>
jboolean set_if(JNIEnv* env, jobject unsafe, jobject base, jlong offset, T expected, T value) {
  return exchange_if(env, unsafe, base, offset, expected, value) == expected;
}

template <Order kOrder>
jobject get_reference(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset) {
  return enter(env, [&](Thread&) { return heap::load_reference(ref_of(base), offset, kOrder); });
}

template <Order kOrder>
void put_reference(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset, jobject value) {
  enter(env, [&](Thread&) { heap::store_reference(ref_of(base), offset, ref_of(value), kOrder); });
}

Ref exchange_references(jobject base, jlong offset, jobject expected, jobject value) {
  return heap::compare_and_exchange_reference(ref_of(base), offset, ref_of(expected),
                                              ref_of(value));
}

jobject exchange_reference_if(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset,
                              jobject expected, jobject value) {
  return enter(env, [&](Thread&) { return exchange_references(base, offset, expected, value); });
}

jboolean set_reference_if(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset,
                          jobject expected, jobject value) {
  return enter(env, [&](Thread&) {
    return exchange_references(base, offset, expected, value) == ref_of(expected);
  });
}

void fence(JNIEnv* /*env*/, jobject /*unsafe*/) { full_fence(); }

// --- Blocks of memory

// Without a memory limit, this need not enter the VM.
bool make_room(JNIEnv* env, size_t bytes) {
  keep_spare_memory();
  return options().memory_limit_bytes == 0 ||
         enter(env, [&](Thread& thread) { return heap::make_room_outside_heap(thread, bytes); });
}

// The library turns 0 into OutOfMemoryError.
jlong allocate_memory(JNIEnv* env, jobject /*unsafe*/, jlong bytes) {
  return make_room(env, bytes)
             ? static_cast<jlong>(address_of(metrics::allocate_native_block(bytes)))
             : 0;
}

jlong reallocate_memory(JNIEnv* env, jobject /*unsafe*/, jlong address, jlong bytes) {
  void* block = at_address<void>(address);
  const size_t growth = bytes - std::min<size_t>(bytes, malloc_usable_size(block));
  return make_room(env, growth)
             ? static_cast<jlong>(address_of(metrics::reallocate_native_block(block, bytes)))
             : 0;
}

void free_memory(JNIEnv* /*env*/, jobject /*unsafe*/, jlong address) {
  metrics::free_native_block(at_address<void>(address));
}

// `access(first, count)` handles one piece of the bytes. Objects may move between its calls.
void touch_in_pieces(JNIEnv* env, jlong bytes, FunctionRef<bool()> goes_backwards,
                     FunctionRef<void(jlong, jlong)> access) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    Throws<void> outcome;
    heap::for_each_piece(
        thread, bytes, kMaxBytesBetweenPolls, goes_backwards(), [&](jlong first, jlong count) {
          outcome = runtime::access_raw_memory(thread, [&] { access(first, count); });
          return static_cast<bool>(outcome);
        });
    return outcome;
  });
}

void set_memory(JNIEnv* env, jobject /*unsafe*/, jobject base, jlong offset, jlong bytes,
                jbyte value) {
  touch_in_pieces(
      env, bytes, [] { return false; },
      [&](jlong first, jlong count) {
        std::memset(locate<void>(base, offset + first), value, count);
      });
}

void copy_with(void (*copy)(void*, const void*, size_t), JNIEnv* env, jobject from_base,
               jlong from_offset, jobject to_base, jlong to_offset, jlong bytes) {
  const auto overtakes_source = [&] {
    return ref_of(from_base) == ref_of(to_base) && to_offset > from_offset &&
           to_offset - from_offset < bytes;
  };
  touch_in_pieces(env, bytes, overtakes_source, [&](jlong first, jlong count) {
    copy(locate<void>(to_base, to_offset + first), locate<void>(from_base, from_offset + first),
         count);
  });
}

void copy_memory(JNIEnv* env, jobject /*unsafe*/, jobject from_base, jlong from_offset,
                 jobject to_base, jlong to_offset, jlong bytes) {
  copy_with(heap::copy_primitives, env, from_base, from_offset, to_base, to_offset, bytes);
}

// The ranges may overlap, and need not be aligned.
template <size_t kElementBytes>
void copy_swapped(void* target, const void* source, size_t bytes) {
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  const bool backwards = to > from;
  for (size_t done = 0; done < bytes; done += kElementBytes) {
    const size_t at = backwards ? bytes - kElementBytes - done : done;
    uint64_t element = 0;
    std::memcpy(&element, from + at, kElementBytes);
    element = __builtin_bswap64(element) >> (64 - 8 * kElementBytes);
    std::memcpy(to + at, &element, kElementBytes);
  }
}

void copy_swap_memory(JNIEnv* env, jobject /*unsafe*/, jobject from_base, jlong from_offset,
                      jobject to_base, jlong to_offset, jlong bytes, jlong element_bytes) {
  const auto copy = element_bytes == 2   ? copy_swapped<2>
                    : element_bytes == 4 ? copy_swapped<4>
                                         : copy_swapped<8>;
  copy_with(copy, env, from_base, from_offset, to_base, to_offset, bytes);
}

// --- Layout

Throws<Field*> field_of(Thread& thread, jobject reflected, bool is_static) {
  Field& field = runtime::reflected_field(ref_of(reflected));
  if (field.is_static() != is_static) return thread.raise(Error::kIllegalArgument);
  return &field;
}

template <bool kIsStatic>
jlong field_offset(JNIEnv* env, jobject /*unsafe*/, jobject reflected) {
  return enter(env, [&](Thread& thread) {
    const auto field = field_of(thread, reflected, kIsStatic);
    return field ? linker::reveal_offset(thread, **field) : 0;
  });
}

jlong named_field_offset(JNIEnv* env, jobject /*unsafe*/, jclass holder, jstring name) {
  return enter(env, [&](Thread& thread) -> Throws<jlong> {
    const std::string wanted = linker::string_to_utf8(ref_of(name));
    for (const Field& field : class_of(holder).fields) {
      if (!field.is_injected && field.name->text() == wanted)
        return linker::reveal_offset(thread, field);
    }
    return thread.raise_with_message(Error::kInternal, wanted);
  });
}

jobject static_field_base(JNIEnv* env, jobject /*unsafe*/, jobject reflected) {
  return enter(env, [&](Thread& thread) {
    const auto field = field_of(thread, reflected, true);
    return field ? field->holder->mirror : Ref{};
  });
}

Throws<jint> element_bytes(Thread& thread, jclass array) {
  const Class& type = class_of(array);
  if (type.is_array()) return size_in_bytes(type.element_kind);
  return thread.raise(Error::kIllegalArgument, "{} is not an array class", type.external_name());
}

jint array_base_offset(JNIEnv* env, jobject /*unsafe*/, jclass array) {
  return enter(env, [&](Thread& thread) {
    return element_bytes(thread, array) ? jint{kArrayElementsOffset} : 0;
  });
}

jint array_index_scale(JNIEnv* env, jobject /*unsafe*/, jclass array) {
  return enter(env, [&](Thread& thread) { return element_bytes(thread, array); });
}

// --- Classes

jboolean should_be_initialized(JNIEnv* env, jobject /*unsafe*/, jclass type) {
  return enter(env, [&](Thread&) { return !class_of(type).is_initialized(); });
}

void ensure_initialized(JNIEnv* env, jobject /*unsafe*/, jclass type) {
  enter(env, [&](Thread& thread) { return linker::initialize_class(thread, class_of(type)); });
}

// The word at `address` is an object's own address, or 0.
jobject get_uncompressed_object(JNIEnv* env, jobject /*unsafe*/, jlong address) {
  return enter(env, [&](Thread&) {
    const Address object = *at_address<Address>(static_cast<Address>(address));
    return object == 0 ? Ref{} : heap::after_load(nullptr, Ref::at(object));
  });
}

jobject allocate_instance(JNIEnv* env, jobject /*unsafe*/, jclass type) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    if (type == nullptr) return thread.raise(Error::kNullPointer);
    return runtime::instantiate(thread, class_of(type));
  });
}

jclass define_class(JNIEnv* env, jobject /*unsafe*/, jstring name, jbyteArray array, jint start,
                    jint length, jobject loader, jobject domain) {
  std::vector<uint8_t> bytes(length);
  env->GetByteArrayRegion(array, start, length, reinterpret_cast<jbyte*>(bytes.data()));
  return enter(env, [&](Thread& thread) {
    if (thread.has_exception()) return Ref{};
    const std::string internal =
        name == nullptr ? "" : linker::internal_name(linker::string_to_utf8(ref_of(name)));
    return mirror_of(linker::define_class(
        thread, handle_of(loader),
        {.bytes = bytes, .name = internal, .protection_domain = handle_of(domain)}));
  });
}

// --- Threads

void throw_exception(JNIEnv* env, jobject /*unsafe*/, jthrowable throwable) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    if (throwable == nullptr) return thread.raise(Error::kNullPointer);
    return thread.raise(handle_of(throwable));
  });
}

// An absolute time is in milliseconds since the epoch; a relative one in nanoseconds, 0 for ever.
int64_t park_deadline(bool is_absolute, int64_t time) {
  if (is_absolute)
    return std::clamp<int64_t>(time, 0, INT64_MAX / os::kNanosPerMilli) * os::kNanosPerMilli;
  return time == 0 ? os::kNoDeadline : os::deadline_after(std::max<int64_t>(time, 0));
}

void park(JNIEnv* env, jobject /*unsafe*/, jboolean is_absolute, jlong time) {
  const int64_t deadline = park_deadline(is_absolute != JNI_FALSE, time);
  const os::Clock clock = is_absolute != JNI_FALSE ? os::Clock::kWall : os::Clock::kMonotonic;
  enter(env, [&](Thread& thread) {
    const int64_t start = recorder_clock();
    runtime::park(thread, deadline, clock);
    notify_recorder(recorder_hooks.parked, thread, is_absolute != JNI_FALSE, time, start);
  });
}

// async-profiler wraps `park` to time the locks of java.util.concurrent. It learns the address by
// calling this with its own RegisterNatives in the table.
void register_park(JNIEnv* env, jclass unsafe) {
  char name[] = "park";
  char descriptor[] = "(ZJ)V";
  const JNINativeMethod native{name, descriptor, reinterpret_cast<void*>(park)};
  env->RegisterNatives(unsafe, &native, 1);
}

void unpark(JNIEnv* env, jobject /*unsafe*/, jobject java_thread) {
  if (java_thread != nullptr) enter(env, [&](Thread&) { runtime::unpark(ref_of(java_thread)); });
}

jint load_average(JNIEnv* env, jobject /*unsafe*/, jdoubleArray averages, jint count) {
  double samples[3];
  const int filled = getloadavg(samples, count);
  if (filled > 0) env->SetDoubleArrayRegion(averages, 0, filled, samples);
  return filled;
}

}  // namespace

#define BROMO_ACCESSORS(Name, Type)                                                 \
  {"get" #Name, get<Type, Order::kPlain>}, {"put" #Name, put<Type, Order::kPlain>}, \
      {"get" #Name "Volatile", get<Type, Order::kVolatile>}, {                      \
    "put" #Name "Volatile", put<Type, Order::kVolatile>                             \
  }

// Cache write-back is reported as unavailable.
VmNatives unsafe_natives() {
  static const VmNative table[] = {
      BROMO_ACCESSORS(Boolean, jboolean),
      BROMO_ACCESSORS(Byte, jbyte),
      BROMO_ACCESSORS(Char, jchar),
      BROMO_ACCESSORS(Short, jshort),
      BROMO_ACCESSORS(Int, jint),
      BROMO_ACCESSORS(Long, jlong),
      BROMO_ACCESSORS(Float, jfloat),
      BROMO_ACCESSORS(Double, jdouble),
      {"getReference", get_reference<Order::kPlain>},
      {"putReference", put_reference<Order::kPlain>},
      {"getReferenceVolatile", get_reference<Order::kVolatile>},
      {"putReferenceVolatile", put_reference<Order::kVolatile>},
      {"compareAndExchangeInt", exchange_if<jint>},
      {"compareAndExchangeLong", exchange_if<jlong>},
      {"compareAndExchangeReference", exchange_reference_if},
      {"compareAndSetInt", set_if<jint>},
      {"compareAndSetLong", set_if<jlong>},
      {"compareAndSetReference", set_reference_if},
      {"fullFence", fence},
      {"allocateMemory0", allocate_memory},
      {"reallocateMemory0", reallocate_memory},
      {"freeMemory0", free_memory},
      {"setMemory0", set_memory},
      {"copyMemory0", copy_memory},
      {"copySwapMemory0", copy_swap_memory},
      {"objectFieldOffset0", field_offset<false>},
      {"objectFieldOffset1", named_field_offset},
      {"staticFieldOffset0", field_offset<true>},
      {"staticFieldBase0", static_field_base},
      {"arrayBaseOffset0", array_base_offset},
      {"arrayIndexScale0", array_index_scale},
      {"shouldBeInitialized0", should_be_initialized},
      {"ensureClassInitialized0", ensure_initialized},
      {"getUncompressedObject", get_uncompressed_object},
      {"allocateInstance", allocate_instance},
      {"defineClass0", define_class},
      {"throwException", throw_exception},
      {"park", park},
      {"registerNatives", register_park},
      {"unpark", unpark},
      {"getLoadAverage0", load_average},
  };
  return table;
}

}  // namespace bromo::api
