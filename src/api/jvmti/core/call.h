// What stands between an agent's call and the function that does the work.
//
// `offer` checks the environment, the phase, the capability and the arguments. A function takes
// first a `Call&`, or an `Environment&` if it never touches the heap and so serves any thread at
// any time. The types of its other parameters say how each argument is checked:
//
//   Class&, Method&, Field&   a valid class or id; the class stays loaded during the call
//   Object                    not null
//   JavaThread                a thread; null means the current one
//   NamedThread               a thread, and not null
//   std::string_view, T&      a pointer that is not null
//   Handle, and the rest      anything
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "api/jni/entry.h"
#include "api/jni/ids.h"
#include "api/jvmti/core/environment.h"
#include "base/os/spare_memory.h"
#include "layout/metadata/method.h"

namespace bromo::jvmti {

struct Object : Handle {};
struct JavaThread : Handle {};
struct NamedThread : JavaThread {};

// The context of one JVMTI call. The thread is running, in a handle scope, and a pending exception
// has been set aside. In the OnLoad phase there is no thread.
class Call : Immovable {
 public:
  Call(Environment& environment, Thread* thread);
  ~Call();

  Thread& thread() const { return *thread_; }
  Thread* thread_if_any() const { return thread_; }

  // When the call ends, `result` becomes a local reference to the object.
  template <typename Reference>
  void give(Reference& result, Ref object) {
    results_.emplace_back(reinterpret_cast<jobject*>(&result), thread_->handle(object));
  }
  // Like `give`, for a new array of local references.
  template <typename Reference>
  void give_all(const std::vector<Handle>& objects, jint& count, Reference*& results);

  Environment& env;

 private:
  Thread* thread_;
  Ref* handle_mark_ = nullptr;
  Handle exception_;
  std::vector<std::pair<jobject*, Handle>> results_;
};

// --- Memory that the agent deallocates

template <typename T>
T* allocate_array(size_t count) {
  const size_t bytes = std::max<size_t>(count, 1) * sizeof(T);
  void* memory = reallocate_needed(nullptr, bytes, "the result of a JVMTI function");
  return static_cast<T*>(std::memset(memory, 0, bytes));
}

template <typename T>
void give_array(std::span<const std::type_identity_t<T>> elements, jint& count, T*& result) {
  count = static_cast<jint>(elements.size());
  result = allocate_array<T>(elements.size());
  std::copy(elements.begin(), elements.end(), result);
}

char* copy_text(std::string_view text);
// Stores a copy of the text, for a result that the agent may not want, and that may not exist.
void give_text(char** result, std::optional<std::string_view> text);

template <typename Reference>
void Call::give_all(const std::vector<Handle>& objects, jint& count, Reference*& results) {
  count = static_cast<jint>(objects.size());
  results = allocate_array<Reference>(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) give(results[i], objects[i].peek());
}

// --- Ids

// Equivalent versions of a method share the original's id. An obsolete version has its own.
jmethodID method_id(Method& method);
inline jfieldID field_id(Field& field) { return jni::id_of(&field); }

// --- Arguments

template <typename Parameter>
struct Argument {
  static jvmtiError check(Parameter /*value*/) { return JVMTI_ERROR_NONE; }
  static Parameter convert(Parameter value) { return value; }
};

template <typename T>
struct Argument<T&> {
  static jvmtiError check(T* pointer) {
    return pointer == nullptr ? JVMTI_ERROR_NULL_POINTER : JVMTI_ERROR_NONE;
  }
  static T& convert(T* pointer) { return *pointer; }
};

template <>
struct Argument<std::string_view> : Argument<const char&> {
  static std::string_view convert(const char* text) { return text; }
};

template <>
struct Argument<Handle> : Argument<jobject> {
  static Handle convert(jobject object);
};

template <>
struct Argument<Object> {
  static jvmtiError check(jobject object);
  static Object convert(jobject object) { return {Argument<Handle>::convert(object)}; }
};

template <>
struct Argument<JavaThread> {
  static jvmtiError check(jthread thread);
  static JavaThread convert(jthread thread);
};

template <>
struct Argument<NamedThread> {
  static jvmtiError check(jthread thread) {
    return thread == nullptr ? JVMTI_ERROR_INVALID_THREAD : Argument<JavaThread>::check(thread);
  }
  static NamedThread convert(jthread thread) { return {Argument<JavaThread>::convert(thread)}; }
};

template <>
struct Argument<Class&> {
  static jvmtiError check(jclass mirror);
  static Class& convert(jclass mirror);
};

template <>
struct Argument<Method&> {
  static jvmtiError check(jmethodID id);
  // Returns the newest version, unless the id names an obsolete version.
  static Method& convert(jmethodID id);
};

template <>
struct Argument<Field&> {
  static jvmtiError check(jfieldID id);
  static Field& convert(jfieldID id) { return linker::field_of(jni::member_id(id)); }
};

// --- Entry

// A bit for each Phase in which a function may be called.
enum class During : uint8_t {
  kOnLoad = 1 << raw(Phase::kOnLoad),
  kLive = 1 << raw(Phase::kLive),
  kOnLoadOrLive = kOnLoad | kLive,
  kStartOrLive = 1 << raw(Phase::kStart) | kLive,
  kAnyPhase = 0xFF,
};

inline jvmtiError admit(jvmtiEnv* raw_env, During phases, Can capability, bool needs_thread) {
  const auto* env = static_cast<Environment*>(raw_env);
  if (env == nullptr || !env->is_valid()) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  const Phase phase = env->phase();
  if ((raw(phases) & (1 << raw(phase))) == 0) return JVMTI_ERROR_WRONG_PHASE;
  if (needs_thread && phase != Phase::kOnLoad) {
    // A callback from a heap walk or a collection finds its thread still running.
    const Thread* thread = Thread::current();
    if (thread == nullptr || thread->state != ThreadState::kNative)
      return JVMTI_ERROR_UNATTACHED_THREAD;
  }
  return env->has(capability) ? JVMTI_ERROR_NONE : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

template <auto kFunction, During kPhases, Can kCapability>
struct Entry;

template <typename Context, typename... Parameters,
          jvmtiError (*kFunction)(Context&, Parameters...), During kPhases, Can kCapability>
struct Entry<kFunction, kPhases, kCapability> {
  static constexpr bool kNeedsThread = std::is_same_v<Context, Call>;

  template <typename... Raw>
  static jvmtiError enter(jvmtiEnv* raw_env, Raw... arguments) {
    if (const jvmtiError error = admit(raw_env, kPhases, kCapability, kNeedsThread)) return error;
    auto& env = *static_cast<Environment*>(raw_env);
    if constexpr (kNeedsThread) {
      Call call{env, Thread::current()};
      return run(call, arguments...);
    } else {
      return run(env, arguments...);
    }
  }

  static jvmtiError run(Context& context, auto... arguments) {
    jvmtiError error = JVMTI_ERROR_NONE;
    // The first mistake counts, except that any other mistake comes before an invalid object.
    [[maybe_unused]] const auto note = [&](jvmtiError found) {
      const bool gives_way = error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_INVALID_OBJECT;
      if (gives_way && found != JVMTI_ERROR_NONE) error = found;
    };
    (note(Argument<Parameters>::check(arguments)), ...);
    if (error != JVMTI_ERROR_NONE) return error;
    return kFunction(context, Argument<Parameters>::convert(arguments)...);
  }
};

// Fills a slot of the function table.
template <auto kFunction, During kPhases = During::kLive, Can kCapability = Can::kAlways,
          typename... Raw>
void offer(jvmtiError (*&slot)(jvmtiEnv*, Raw...)) {
  slot = Entry<kFunction, kPhases, kCapability>::template enter<Raw...>;
}

using FunctionTable = jvmtiInterface_1;

void add_capability_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_code_event_functions(FunctionTable& table);
void add_environment_functions(FunctionTable& table);
void add_event_functions(FunctionTable& table);
void add_extension_functions(FunctionTable& table);
void add_frame_control_functions(FunctionTable& table);
void add_heap_functions(FunctionTable& table);
void add_local_functions(FunctionTable& table);
void add_member_functions(FunctionTable& table);
void add_module_functions(FunctionTable& table);
void add_monitor_functions(FunctionTable& table);
void add_native_functions(FunctionTable& table);
void add_probe_functions(FunctionTable& table);
void add_raw_monitor_functions(FunctionTable& table);
void add_redefinition_functions(FunctionTable& table);
void add_sampling_functions(FunctionTable& table);
void add_stack_functions(FunctionTable& table);
void add_suspension_functions(FunctionTable& table);
void add_system_functions(FunctionTable& table);
void add_tag_functions(FunctionTable& table);
void add_thread_functions(FunctionTable& table);
void add_thread_group_functions(FunctionTable& table);
void add_timer_functions(FunctionTable& table);

}  // namespace bromo::jvmti
