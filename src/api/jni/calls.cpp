// Calling methods and constructors from C.
#include <bit>
#include <cstdarg>
#include <cstring>

#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "classfile/descriptor.h"
#include "linker/classes/members.h"
#include "linker/resolution/linking.h"
#include "runtime/objects/reflection.h"
#include "threads/java_call.h"

namespace bromo::jni {
namespace {

enum class CallKind : uint8_t { kVirtual, kNonvirtual, kStatic, kConstruct };

struct Call {
  CallKind kind;
  jobject target;  // The receiver, or the class to construct.
  jmethodID method;
};

// An array of jvalues, or C's variable arguments after their default promotions.
class Arguments : Immovable {
 public:
  explicit Arguments(const jvalue* array) : array_{array} {}
  explicit Arguments(va_list list) : is_list_{true} { va_copy(list_, list); }
  ~Arguments() {
    if (is_list_) va_end(list_);
  }

  JavaValue next(ValueKind kind) {
    const jvalue value = is_list_ ? next_in_list(kind) : *array_++;
    if (kind == ValueKind::kReference) return handle_of(value.l);
    if (kind == ValueKind::kBoolean) return value.z != JNI_FALSE;
    return JavaValue::from_bits(kind, std::bit_cast<uint64_t>(value));
  }

 private:
  jvalue next_in_list(ValueKind kind) {
    jvalue value{.j = 0};
    switch (kind) {
      case ValueKind::kReference: value.l = va_arg(list_, jobject); break;
      case ValueKind::kLong: value.j = va_arg(list_, jlong); break;
      case ValueKind::kFloat: value.f = static_cast<jfloat>(va_arg(list_, double)); break;
      case ValueKind::kDouble: value.d = va_arg(list_, double); break;
      default: value.i = va_arg(list_, jint); break;
    }
    return value;
  }

  const jvalue* array_ = nullptr;
  bool is_list_ = false;
  va_list list_;
};

bool has_begun_initializing(const Class& type) {
  const ClassState state = load_acquire(type.state);
  return state != ClassState::kLoaded && state != ClassState::kLinked;
}

Throws<Method*> select_target(Thread& thread, const Call& call, Handle receiver) {
  const auto held = method_of(thread, call.method, receiver);
  if (!held) return held;
  Method& method = **held;
  if (linker::is_signature_polymorphic(method)) {
    return thread.raise(Error::kUnsupportedOperation, "cannot invoke {} through JNI",
                        linker::external_name(method));
  }
  if (call.kind == CallKind::kStatic) {
    // An initialiser may hand an id to a thread, and wait for that thread to call through it. Only
    // an id from JVMTI can be of a class whose initialisation has not begun.
    if (has_begun_initializing(*method.holder)) return &method;
    const auto initialized = linker::initialize_class(thread, *method.holder);
    if (!initialized) return initialized.thrown();
    return &method;
  }
  if (receiver.is_null()) return thread.raise(Error::kNullPointer);
  const Class& type = bromo::class_of(receiver.peek());
  if (!type.is_subtype_of(*method.holder)) {
    return thread.raise(Error::kIncompatibleClassChange, "{} has no method {}",
                        type.external_name(), linker::external_name(method));
  }
  if (call.kind != CallKind::kVirtual) return &method;
  return select_method(type, method, linker::dispatch_of(method));
}

Throws<JavaValue> run(Thread& thread, const Call& call, Arguments& source) {
  Handle receiver = handle_of(call.target);
  if (call.kind == CallKind::kConstruct) {
    const auto instance = runtime::instantiate(thread, class_from_mirror(receiver.peek()));
    if (!instance) return instance.thrown();
    receiver = *instance;
  } else {
    receiver = thread.handle(receiver.peek());  // C may delete its reference meanwhile.
  }
  const auto method = select_target(thread, call, receiver);
  if (!method) return method.thrown();

  auto* arguments =
      static_cast<JavaValue*>(__builtin_alloca((method->argument_slots + 1) * sizeof(JavaValue)));
  size_t count = 0;
  if (!method->is_static()) arguments[count++] = receiver;
  for (const std::string_view type : classfile::Parameters{method->descriptor->text()}) {
    arguments[count++] = source.next(classfile::kind_of(type));
  }
  const auto result = call_java(thread, **method, std::span{arguments, count});
  return result && call.kind == CallKind::kConstruct ? JavaValue{receiver} : result;
}

jobject call_for_object(JNIEnv* env, const Call& call, Arguments& source) {
  return enter_java(env, [&](Thread& thread) -> Throws<Handle> {
    const auto result = run(thread, call, source);
    if (!result) return result.thrown();
    return result->kind() == ValueKind::kReference ? result->as_handle() : Handle{};
  });
}

uint64_t call_for_bits(JNIEnv* env, const Call& call, Arguments& source) {
  return enter_java(env, [&](Thread& thread) { return run(thread, call, source); }).bits();
}

template <typename Result>
Result perform(JNIEnv* env, const Call& call, Arguments& source) {
  if constexpr (std::is_same_v<Result, jobject>) {
    return call_for_object(env, call, source);
  } else if constexpr (std::is_void_v<Result>) {
    call_for_bits(env, call, source);
  } else {
    const uint64_t bits = call_for_bits(env, call, source);
    Result result;
    std::memcpy(&result, &bits, sizeof result);
    return result;
  }
}

// The three ways to pass arguments. `Unused` is the class that only nonvirtual calls name.
template <typename Result, CallKind kKind, typename Target, typename... Unused>
struct CallFunctions {
  template <typename Source>
  static Result with(JNIEnv* env, Target target, Unused..., jmethodID method, Source source) {
    Arguments arguments{source};
    return perform<Result>(env, {kKind, target, method}, arguments);
  }

  static Result variadic(JNIEnv* env, Target target, Unused..., jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    Arguments arguments{list};
    va_end(list);
    return perform<Result>(env, {kKind, target, method}, arguments);
  }

  static void fill(auto& variadic_entry, auto& list_entry, auto& array_entry) {
    variadic_entry = variadic;
    list_entry = with;
    array_entry = with;
  }
};

}  // namespace

void add_call_functions(FunctionTable& table) {
#define BROMO_FILL(name, ...) \
  CallFunctions<__VA_ARGS__>::fill(table.name, table.name##V, table.name##A);
#define BROMO_FILL_CALLS(Name, Type)                                                     \
  BROMO_FILL(Call##Name##Method, Type, CallKind::kVirtual, jobject)                      \
  BROMO_FILL(CallNonvirtual##Name##Method, Type, CallKind::kNonvirtual, jobject, jclass) \
  BROMO_FILL(CallStatic##Name##Method, Type, CallKind::kStatic, jclass)
  BROMO_JNI_PRIMITIVES(BROMO_FILL_CALLS)
  BROMO_FILL_CALLS(Object, jobject)
  BROMO_FILL_CALLS(Void, void)
  BROMO_FILL(NewObject, jobject, CallKind::kConstruct, jclass)
#undef BROMO_FILL_CALLS
#undef BROMO_FILL
}

}  // namespace bromo::jni
