// What -Xcheck:jni asks of one call of a JNI function. A mistake that would corrupt the VM is
// fatal; a mistake that only breaks the specification gets a warning.
#pragma once

#include "api/jni/entry.h"

namespace bromo::jni {

struct CallRule {
  enum Trait : uint16_t {
    kAllowedWhilePending = 1 << 0,
    kHandlesException = 1 << 1,  // The call counts as checking for an exception.
    kRunsJava = 1 << 2,          // The caller has to check for an exception afterwards.
    kEntersCritical = 1 << 3,
    kLeavesCritical = 1 << 4,
    kStatic = 1 << 5,    // The member that it takes must be static.
    kInstance = 1 << 6,  // The member that it takes must not be static.
    kAcceptsNullClass = 1 << 7,
    kTakesClassName = 1 << 8,
  };

  const char* name = "";
  unsigned traits = 0;
  // The kind of the field, the method's result or the array's elements.
  ValueKind kind = ValueKind::kVoid;
  jobjectRefType deletes = JNIInvalidRefType;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// Make a CallCheck before the call, and pass it each argument in turn.
class CallCheck : Immovable {
 public:
  CallCheck(JNIEnv* env, const CallRule& rule);

  void argument(jobject object);
  void argument(jclass type);
  void argument(jstring string);
  void argument(jthrowable throwable);
  void argument(jarray array);
  void argument(const char* text);
  void argument(jmethodID id);
  void argument(jfieldID id);
  template <typename Other>
    requires(!std::is_convertible_v<Other, jobject>)
  void argument(Other /*value*/) {}

 private:
  // Checks the reference, and returns the class of the object, or null for null.
  const Class* validate(jobject reference) const;
  void check_member(const Class& holder, bool is_static, ValueKind kind, const char* noun) const;
  void require(bool condition, std::string_view mistake) const;

  Thread& thread_;
  RunningScope running_;
  const CallRule& rule_;
  const Class* receiver_ = nullptr;
  const Class* named_class_ = nullptr;
};

void note_return_from_call(const CallRule& rule);
// Java code deals with whatever exception is pending when a native method returns.
void note_return_from_native_method();

// Shows the message with the Java stack, and crashes. Scripts look for these lines.
[[noreturn]] void fail_in_native_method(std::string_view message);

}  // namespace bromo::jni
