#include "api/jni/call_check.h"

#include <tsl/robin_map.h>

#include <cstdlib>
#include <cstring>

#include "api/jni/functions.h"
#include "api/jni/ids.h"
#include "base/mutex.h"
#include "linker/well_known.h"
#include "runtime/stack_trace.h"

namespace bromo::jni {
namespace {

constinit thread_local const char* unchecked_call = nullptr;
constinit thread_local uint32_t critical_depth = 0;

constexpr std::string_view kGuard = "end of elements.";
constinit Mutex copies_mutex;
[[clang::no_destroy]] tsl::robin_map<void*, size_t> copy_sizes;

[[noreturn]] void fail(const CallRule& rule, std::string_view mistake) {
  print(stdout, "FATAL ERROR in native method: {}: {}\n", rule.name, mistake);
  fatal("native code misused {}: {}", rule.name, mistake);
}

void warn(Thread& thread, const CallRule& rule, std::string_view circumstance) {
  const HandleScope scope{thread};
  std::string text =
      format("WARNING in native method: {} was called {}\n", rule.name, circumstance);
  for (const auto& entry : runtime::capture_stack(thread, thread, SIZE_MAX)) {
    text += format("\tat {}\n", format_entry(entry));
  }
  write_text(stdout, text);
}

Thread& owner_of(JNIEnv* env, const CallRule& rule) {
  if (Thread::current() != &thread_of(env)) fail(rule, "the JNIEnv belongs to another thread");
  return thread_of(env);
}

bool is_metadata(const void* member) {
  return address_of(member) - address_space.metadata_space < address_space.metadata_bytes;
}

}  // namespace

CallCheck::CallCheck(JNIEnv* env, const CallRule& rule)
    : thread_{owner_of(env, rule)}, running_{thread_}, rule_{rule} {
  if (rule.has(CallRule::kHandlesException)) unchecked_call = nullptr;
  if (critical_depth != 0 && !rule.has(CallRule::kEntersCritical) &&
      !rule.has(CallRule::kLeavesCritical)) {
    warn(thread_, rule, "inside a critical region");
  }
  if (rule.has(CallRule::kAllowedWhilePending)) return;
  if (thread_.has_exception()) warn(thread_, rule, "with an exception pending");
  if (const char* earlier = std::exchange(unchecked_call, nullptr)) {
    warn(thread_, rule, format("without checking for an exception from {}", earlier));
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
          "the reference is deleted, out of its scope or another thread's");
  require(rule_.deletes == JNIInvalidRefType || rule_.deletes == type,
          "the reference is of another kind");
  const Ref object = strong_ref_of(reference);
  return object.is_null() ? nullptr : &bromo::class_of(object);
}

void CallCheck::argument(jobject object) { receiver_ = validate(object); }

void CallCheck::argument(jclass type) {
  const Class* mirror_class = validate(type);
  if (rule_.has(CallRule::kAcceptsNullClass)) return;
  require(mirror_class == linker::well_known.mirror, "the class is null, or not a class");
  named_class_ = &class_of(type);
}

void CallCheck::argument(jstring string) {
  require(validate(string) == linker::well_known.string, "the string is null, or not a string");
}

void CallCheck::argument(jthrowable throwable) {
  const Class* type = validate(throwable);
  require(type != nullptr && type->is_subtype_of(*linker::well_known.throwable),
          "the throwable is null, or not a throwable");
}

void CallCheck::argument(jarray array) {
  const Class* type = validate(array);
  require(type != nullptr && type->is_array(), "the array is null, or not an array");
  const bool is_right = rule_.has(CallRule::kEntersCritical)
                            ? type->element_kind != ValueKind::kReference
                            : rule_.kind == ValueKind::kVoid || rule_.kind == type->element_kind;
  require(is_right, "the array has elements of another type");
}

void CallCheck::check_member(const Class& holder, bool is_static, ValueKind kind,
                             const char* noun) const {
  if (!rule_.has(CallRule::kStatic) && !rule_.has(CallRule::kInstance)) return;
  if (is_static != rule_.has(CallRule::kStatic)) {
    fail(rule_, format("the {} is {}static", noun, is_static ? "" : "not "));
  }
  if (rule_.kind != ValueKind::kVoid && rule_.kind != kind) {
    fail(rule_, format("the {} is of type {}", noun, keyword(kind)));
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

void* guard_elements(void* copy, size_t bytes) {
  if (copy == nullptr) return nullptr;
  auto* guarded = static_cast<char*>(std::realloc(copy, bytes + kGuard.size()));
  if (guarded == nullptr) fatal("no native memory to guard {} bytes", bytes);
  kGuard.copy(guarded + bytes, kGuard.size());
  const MutexLock lock{copies_mutex};
  copy_sizes[guarded] = bytes;
  return guarded;
}

void check_elements(const CallRule& rule, void* copy, jint mode) {
  const MutexLock lock{copies_mutex};
  const auto entry = copy_sizes.find(copy);
  if (entry == copy_sizes.end()) fail(rule, "the elements were not lent, or are already released");
  if (std::string_view{static_cast<char*>(copy) + entry->second, kGuard.size()} != kGuard) {
    fail(rule, "something wrote past the end of the elements");
  }
  if (mode != JNI_COMMIT) copy_sizes.erase(entry);
}

}  // namespace bromo::jni
