#include "api/jni/call_check.h"

#include <execinfo.h>

#include <optional>

#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "base/options/vm_output.h"
#include "base/os/native_symbols.h"
#include "classfile/modified_utf8.h"
#include "linker/tables/well_known.h"
#include "runtime/frames/stack_trace.h"

namespace bromo::jni {
namespace {

constinit thread_local const char* unchecked_call = nullptr;
constinit thread_local uint32_t critical_depth = 0;

std::string native_stack() {
  constexpr int kMostFrames = 64;
  void* frames[kMostFrames];
  std::string text;
  for (void* pc : std::span(frames, backtrace(frames, kMostFrames))) {
    text += format("\tat {}\n", describe_native_address(address_of(pc)));
  }
  return text;
}

// Returns the caller's Java frames, or if it has none, its native ones.
std::string calling_stack() {
  Thread* thread = Thread::current();
  if (thread == nullptr || thread->anchor == 0) return native_stack();
  std::optional<RunningScope> running;
  if (thread->state != ThreadState::kRunning) running.emplace(*thread);
  const HandleScope scope{*thread};
  std::string text;
  for (const auto& entry : runtime::capture_stack(*thread, *thread, SIZE_MAX)) {
    text += format("\tat {}\n", format_entry(entry));
  }
  return text;
}

[[noreturn]] void fail(const CallRule& rule, std::string_view mistake) {
  fail_in_native_method(format("{}, in {}", mistake, rule.name));
}

void warn(const CallRule& rule, std::string_view mistake) {
  print(vm_output(), "WARNING in native method: {}, in {}\n{}", mistake, rule.name,
        calling_stack());
}

Thread& owner_of(JNIEnv* env, const CallRule& rule) {
  if (Thread::current() == nullptr) fail(rule, "Using JNIEnv in non-Java thread");
  if (Thread::current() != &thread_of(env)) fail(rule, "Using JNIEnv in the wrong thread");
  return thread_of(env);
}

bool is_metadata(const void* member) {
  return address_of(member) - address_space.metadata_space < committed_bytes(Space::kMetadata);
}

}  // namespace

CallCheck::CallCheck(JNIEnv* env, const CallRule& rule)
    : thread_{owner_of(env, rule)}, running_{thread_}, rule_{rule} {
  if (rule.has(CallRule::kHandlesException)) unchecked_call = nullptr;
  if (critical_depth != 0 && !rule.has(CallRule::kEntersCritical) &&
      !rule.has(CallRule::kLeavesCritical)) {
    warn(rule, "Calling other JNI functions in the scope of a critical region");
  }
  if (rule.has(CallRule::kAllowedWhilePending)) return;
  if (thread_.has_exception()) warn(rule, "JNI call made with exception pending");
  if (const char* earlier = std::exchange(unchecked_call, nullptr)) {
    warn(rule,
         format("JNI call made without checking exceptions when required to from {}", earlier));
  }
}

void CallCheck::require(bool condition, std::string_view mistake) const {
  if (!condition) fail(rule_, mistake);
}

const Class* CallCheck::validate(jobject reference) const {
  if (reference == nullptr) return nullptr;
  const jobjectRefType type = type_of_reference(thread_, reference);
  require(type == JNIWeakGlobalRefType ||
              (type != JNIInvalidRefType && !handle_of(reference).is_null()),
          "Bad global or local ref passed to JNI: it is deleted, out of scope or another thread's");
  if (rule_.deletes != JNIInvalidRefType && rule_.deletes != type) {
    constexpr const char* kKinds[] = {"", "local", "global", "weak global"};
    fail_in_native_method(
        format("Invalid {} JNI handle passed to {}", kKinds[rule_.deletes], rule_.name));
  }
  const Ref object = strong_ref_of(reference);
  return object.is_null() ? nullptr : &bromo::class_of(object);
}

void CallCheck::argument(jobject object) { receiver_ = validate(object); }

void CallCheck::argument(jclass type) {
  const Class* mirror_class = validate(type);
  if (rule_.has(CallRule::kAcceptsNullClass)) return;
  require(mirror_class != nullptr, "JNI received a null class");
  require(mirror_class == linker::well_known.mirror,
          "JNI received a class argument that is not a class");
  named_class_ = &class_of(type);
}

void CallCheck::argument(jstring string) {
  require(validate(string) == linker::well_known.string,
          "JNI string operation received a non-string");
}

void CallCheck::argument(jthrowable throwable) {
  const Class* type = validate(throwable);
  require(type != nullptr && type->is_subtype_of(*linker::well_known.throwable),
          "the throwable is null, or not a throwable");
}

void CallCheck::argument(jarray array) {
  const Class* type = validate(array);
  require(type != nullptr && type->is_array(), "Non-array passed to JNI array operations");
  const bool wants_primitives =
      rule_.has(CallRule::kEntersCritical) ||
      (rule_.kind != ValueKind::kVoid && rule_.kind != ValueKind::kReference);
  require(!wants_primitives || type->element_kind != ValueKind::kReference,
          "Primitive type array expected but not received for JNI array operation");
  require(rule_.kind == ValueKind::kVoid || rule_.kind == type->element_kind,
          "Array element type mismatch in JNI");
}

void CallCheck::argument(const char* text) {
  if (!rule_.has(CallRule::kTakesClassName) || text == nullptr) return;
  require(classfile::is_valid_modified_utf8(text), "JNI class name is not a valid UTF8 string");
}

void CallCheck::check_member(const Class& holder, bool is_static, ValueKind kind,
                             const char* noun) const {
  if (!rule_.has(CallRule::kStatic) && !rule_.has(CallRule::kInstance)) return;
  if (is_static != rule_.has(CallRule::kStatic)) {
    fail(rule_, format("the {} is {}static", noun, is_static ? "" : "not "));
  }
  if (rule_.kind != ValueKind::kVoid && rule_.kind != kind) {
    const std::string heading =
        std::string_view{noun} == "field"
            ? format("Field type ({}) mismatch in JNI get/set field operations",
                     is_static ? "static" : "instance")
            : "Wrong result type for a JNI call";
    fail(rule_, format("{}: the {} is of type {}", heading, noun, keyword(kind)));
  }
  require(receiver_ != nullptr || named_class_ != nullptr, "the object is null");
  for (const Class* type : {receiver_, named_class_}) {
    if (type == nullptr || type->is_subtype_of(holder)) continue;
    fail(rule_, format("the {} belongs to {}, not to {}", noun, holder.external_name(),
                       type->external_name()));
  }
}

void CallCheck::argument(jmethodID id) {
  const HandleScope scope{thread_};
  require(linker::hold_member(thread_, member_id(id)),
          "the method id is not one of a loaded class");
  const Method& method = linker::method_of(member_id(id));
  require(is_metadata(&method), "the method id is not one");
  check_member(*method.holder, method.is_static(), method.result_kind, "method");
}

void CallCheck::argument(jfieldID id) {
  const HandleScope scope{thread_};
  require(linker::hold_member(thread_, member_id(id)), "the field id is not one of a loaded class");
  const Field& field = linker::field_of(member_id(id));
  require(is_metadata(&field), "the field id is not one");
  check_member(*field.holder, field.is_static(), field.kind, "field");
}

void note_return_from_call(const CallRule& rule) {
  if (rule.has(CallRule::kRunsJava)) unchecked_call = rule.name;
  if (rule.has(CallRule::kEntersCritical)) ++critical_depth;
  if (!rule.has(CallRule::kLeavesCritical)) return;
  if (critical_depth == 0) fail(rule, "no critical region is open");
  --critical_depth;
}

void note_return_from_native_method() { unchecked_call = nullptr; }

void fail_in_native_method(std::string_view message) {
  print(vm_output(), "FATAL ERROR in native method: {}\n{}", message, calling_stack());
  fatal("in native code: {}", message);
}

}  // namespace bromo::jni
