// -Xcheck:jni: puts a check in front of each function of the table.
#include "api/jni/call_check.h"
#include "api/jni/functions.h"
#include "api/jni/loans.h"
#include "runtime/objects/native_lookup.h"

namespace bromo::jni {
namespace {

using enum CallRule::Trait;

FunctionTable unchecked;

template <auto kEntry, typename Function = std::remove_reference_t<decltype(unchecked.*kEntry)>>
struct Checked;

template <auto kEntry, typename Result, typename... Args>
struct Checked<kEntry, Result (*)(JNIEnv*, Args...)> {
  static inline CallRule rule;

  static Result call(JNIEnv* env, Args... arguments) {
    {
      [[maybe_unused]] CallCheck check{env, rule};
      (check.argument(arguments), ...);
    }
    struct Epilogue {
      ~Epilogue() { note_return_from_call(rule); }
    } const epilogue;
    return (unchecked.*kEntry)(env, arguments...);
  }
};

// The variadic form of a call goes through the checked form that takes a va_list.
template <auto kListEntry, typename Result, typename... Targets>
Result call_with_list(JNIEnv* env, Targets... targets, jmethodID method, ...) {
  struct List {
    ~List() { va_end(arguments); }
    va_list arguments;
  } list;
  va_start(list.arguments, method);
  return Checked<kListEntry>::call(env, targets..., method, list.arguments);
}

template <auto kGet, auto kRelease, typename Type, typename Array>
void guard_copies(FunctionTable& table) {
  table.*kGet = [](JNIEnv* env, Array array, jboolean* is_copy) {
    Type* copy = Checked<kGet>::call(env, array, is_copy);
    const size_t bytes = unchecked.GetArrayLength(env, array) * sizeof(Type);
    return static_cast<Type*>(lend_copy(Lender::kArrayElements, copy, bytes));
  };
  table.*kRelease = [](JNIEnv* env, Array array, Type* copy, jint mode) {
    take_back(Lender::kArrayElements, Checked<kRelease>::rule.name, copy, mode);
    Checked<kRelease>::call(env, array, copy, mode);
  };
}

template <auto kGet, auto kRelease, auto kLength, Lender kLender, typename Unit>
void guard_text_copies(FunctionTable& table) {
  table.*kGet = [](JNIEnv* env, jstring string, jboolean* is_copy) -> const Unit* {
    const Unit* copy = Checked<kGet>::call(env, string, is_copy);
    const size_t bytes = ((unchecked.*kLength)(env, string) + size_t{1}) * sizeof(Unit);
    return static_cast<Unit*>(lend_copy(kLender, copy, bytes));
  };
  table.*kRelease = [](JNIEnv* env, jstring string, const Unit* copy) {
    if (copy != nullptr) take_back(kLender, Checked<kRelease>::rule.name, copy);
    Checked<kRelease>::call(env, string, copy);
  };
}

void track_pinned_elements(FunctionTable& table) {
  using Pin = Checked<&FunctionTable::GetPrimitiveArrayCritical>;
  using Unpin = Checked<&FunctionTable::ReleasePrimitiveArrayCritical>;
  table.GetPrimitiveArrayCritical = [](JNIEnv* env, jarray array, jboolean* is_copy) {
    void* elements = Pin::call(env, array, is_copy);
    lend_pinned_elements(elements);
    return elements;
  };
  table.ReleasePrimitiveArrayCritical = [](JNIEnv* env, jarray array, void* elements, jint mode) {
    take_back(Lender::kArrayCritical, Unpin::rule.name, elements);
    Unpin::call(env, array, elements, mode);
  };
}

// What follows the name is the rest of its CallRule.
#define BROMO_CHECKED(name, ...)                              \
  Checked<&FunctionTable::name>::rule = {#name, __VA_ARGS__}; \
  table.name = Checked<&FunctionTable::name>::call;

#define BROMO_CHECKED_CALL(name, traits, kind, ...) \
  BROMO_CHECKED(name##V, traits, kind)              \
  BROMO_CHECKED(name##A, traits, kind)              \
  table.name = call_with_list<&FunctionTable::name##V, __VA_ARGS__>;

void check_calls(FunctionTable& table) {
#define BROMO_CALLS(Name, Type, kind)                                                          \
  BROMO_CHECKED_CALL(Call##Name##Method, kRunsJava | kInstance, kind, Type, jobject)           \
  BROMO_CHECKED_CALL(CallNonvirtual##Name##Method, kRunsJava | kInstance, kind, Type, jobject, \
                     jclass)                                                                   \
  BROMO_CHECKED_CALL(CallStatic##Name##Method, kRunsJava | kStatic, kind, Type, jclass)
#define BROMO_PRIMITIVE_CALLS(Name, Type) BROMO_CALLS(Name, Type, ValueKind::k##Name)
  BROMO_JNI_PRIMITIVES(BROMO_PRIMITIVE_CALLS)
  BROMO_CALLS(Object, jobject, ValueKind::kReference)
  BROMO_CALLS(Void, void, ValueKind::kVoid)
  BROMO_CHECKED_CALL(NewObject, kInstance, ValueKind::kVoid, jobject, jclass)
#undef BROMO_PRIMITIVE_CALLS
#undef BROMO_CALLS
}

void check_fields(FunctionTable& table) {
#define BROMO_FIELDS(Name, kind)                       \
  BROMO_CHECKED(Get##Name##Field, kInstance, kind)     \
  BROMO_CHECKED(Set##Name##Field, kInstance, kind)     \
  BROMO_CHECKED(GetStatic##Name##Field, kStatic, kind) \
  BROMO_CHECKED(SetStatic##Name##Field, kStatic, kind)
#define BROMO_PRIMITIVE_FIELDS(Name, Type) BROMO_FIELDS(Name, ValueKind::k##Name)
  BROMO_JNI_PRIMITIVES(BROMO_PRIMITIVE_FIELDS)
  BROMO_FIELDS(Object, ValueKind::kReference)
#undef BROMO_PRIMITIVE_FIELDS
#undef BROMO_FIELDS
}

void check_arrays(FunctionTable& table) {
#define BROMO_ARRAYS(Name, Type)                                                        \
  BROMO_CHECKED(New##Name##Array)                                                       \
  BROMO_CHECKED(Get##Name##ArrayRegion, 0, ValueKind::k##Name)                          \
  BROMO_CHECKED(Set##Name##ArrayRegion, 0, ValueKind::k##Name)                          \
  BROMO_CHECKED(Get##Name##ArrayElements, 0, ValueKind::k##Name)                        \
  BROMO_CHECKED(Release##Name##ArrayElements, kAllowedWhilePending, ValueKind::k##Name) \
  guard_copies<&FunctionTable::Get##Name##ArrayElements,                                \
               &FunctionTable::Release##Name##ArrayElements, Type, Type##Array>(table);
  BROMO_JNI_PRIMITIVES(BROMO_ARRAYS)
#undef BROMO_ARRAYS
  BROMO_CHECKED(GetArrayLength)
  BROMO_CHECKED(NewObjectArray)
  BROMO_CHECKED(GetObjectArrayElement, 0, ValueKind::kReference)
  BROMO_CHECKED(SetObjectArrayElement, 0, ValueKind::kReference)
  BROMO_CHECKED(GetPrimitiveArrayCritical, kEntersCritical)
  BROMO_CHECKED(ReleasePrimitiveArrayCritical, kLeavesCritical | kAllowedWhilePending)
  track_pinned_elements(table);
}

void check_strings(FunctionTable& table) {
  BROMO_CHECKED(NewString)
  BROMO_CHECKED(NewStringUTF)
  BROMO_CHECKED(GetStringLength)
  BROMO_CHECKED(GetStringUTFLength)
  BROMO_CHECKED(GetStringUTFLengthAsLong)
  BROMO_CHECKED(GetStringRegion)
  BROMO_CHECKED(GetStringUTFRegion)
  BROMO_CHECKED(GetStringChars)
  BROMO_CHECKED(GetStringUTFChars)
  BROMO_CHECKED(ReleaseStringChars, kAllowedWhilePending)
  BROMO_CHECKED(ReleaseStringUTFChars, kAllowedWhilePending)
  guard_text_copies<&FunctionTable::GetStringChars, &FunctionTable::ReleaseStringChars,
                    &FunctionTable::GetStringLength, Lender::kStringChars, jchar>(table);
  guard_text_copies<&FunctionTable::GetStringUTFChars, &FunctionTable::ReleaseStringUTFChars,
                    &FunctionTable::GetStringUTFLengthAsLong, Lender::kStringUtfChars, char>(table);
  BROMO_CHECKED(GetStringCritical, kEntersCritical)
  BROMO_CHECKED(ReleaseStringCritical, kLeavesCritical | kAllowedWhilePending)
}

void check_classes(FunctionTable& table) {
  BROMO_CHECKED(DefineClass)
  BROMO_CHECKED(FindClass, kTakesClassName)
  BROMO_CHECKED(GetSuperclass)
  BROMO_CHECKED(IsAssignableFrom)
  BROMO_CHECKED(GetModule, kAcceptsNullClass)
  BROMO_CHECKED(GetMethodID)
  BROMO_CHECKED(GetStaticMethodID)
  BROMO_CHECKED(GetFieldID)
  BROMO_CHECKED(GetStaticFieldID)
  BROMO_CHECKED(FromReflectedMethod)
  BROMO_CHECKED(FromReflectedField)
  BROMO_CHECKED(ToReflectedMethod)
  BROMO_CHECKED(ToReflectedField)
  BROMO_CHECKED(RegisterNatives)
  BROMO_CHECKED(UnregisterNatives)
}

void check_objects(FunctionTable& table) {
  BROMO_CHECKED(AllocObject)
  BROMO_CHECKED(GetObjectClass)
  BROMO_CHECKED(IsInstanceOf)
  BROMO_CHECKED(IsVirtualThread)
  BROMO_CHECKED(MonitorEnter)
  BROMO_CHECKED(MonitorExit, kAllowedWhilePending)
  BROMO_CHECKED(NewDirectByteBuffer)
  BROMO_CHECKED(GetDirectBufferAddress)
  BROMO_CHECKED(GetDirectBufferCapacity)
}

void check_references(FunctionTable& table) {
  BROMO_CHECKED(NewLocalRef)
  BROMO_CHECKED(NewGlobalRef)
  BROMO_CHECKED(NewWeakGlobalRef)
  BROMO_CHECKED(DeleteLocalRef, kAllowedWhilePending, ValueKind::kVoid, JNILocalRefType)
  BROMO_CHECKED(DeleteGlobalRef, kAllowedWhilePending, ValueKind::kVoid, JNIGlobalRefType)
  BROMO_CHECKED(DeleteWeakGlobalRef, kAllowedWhilePending, ValueKind::kVoid, JNIWeakGlobalRefType)
  BROMO_CHECKED(IsSameObject, kAllowedWhilePending)
  BROMO_CHECKED(EnsureLocalCapacity)
  BROMO_CHECKED(PushLocalFrame, kAllowedWhilePending)
  BROMO_CHECKED(PopLocalFrame, kAllowedWhilePending)
}

void check_exceptions(FunctionTable& table) {
  BROMO_CHECKED(Throw)
  BROMO_CHECKED(ThrowNew)
  BROMO_CHECKED(ExceptionCheck, kAllowedWhilePending | kHandlesException)
  BROMO_CHECKED(ExceptionOccurred, kAllowedWhilePending | kHandlesException)
  BROMO_CHECKED(ExceptionDescribe, kAllowedWhilePending | kHandlesException)
  BROMO_CHECKED(ExceptionClear, kAllowedWhilePending | kHandlesException)
}

#undef BROMO_CHECKED_CALL
#undef BROMO_CHECKED

}  // namespace

void add_checks(FunctionTable& table) {
  unchecked = table;
  for (const auto check : {check_calls, check_fields, check_arrays, check_strings, check_classes,
                           check_objects, check_references, check_exceptions}) {
    check(table);
  }
  runtime::native_return_hook = note_return_from_native_method;
}

}  // namespace bromo::jni
