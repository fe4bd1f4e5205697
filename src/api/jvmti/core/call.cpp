#include "api/jvmti/core/call.h"

#include "heap/access.h"
#include "linker/tables/library_members.h"
#include "linker/tables/well_known.h"

namespace bromo::jvmti {

Call::Call(Environment& environment, Thread* thread) : env{environment}, thread_{thread} {
  if (thread_ == nullptr) return;
  thread_->start_running();
  thread_->handle_tool_requests();
  handle_mark_ = thread_->handle_top;
  exception_ = thread_->take_exception();
}

Call::~Call() {
  if (thread_ == nullptr) return;
  thread_->handle_tool_requests();
  thread_->pending_exception = exception_.peek();
  {
    const NoSafepoint no_safepoint{*thread_};
    std::vector<Ref> objects;
    objects.reserve(results_.size());
    for (const auto& [result, object] : results_) objects.push_back(object.peek());
    thread_->handle_top = handle_mark_;
    for (size_t i = 0; i < objects.size(); ++i)
      *results_[i].first = jni::new_local(no_safepoint, objects[i]);
  }
  thread_->stop_running(ThreadState::kNative);
}

char* copy_text(std::string_view text) {
  char* copy = allocate_array<char>(text.size() + 1);
  text.copy(copy, text.size());
  return copy;
}

void give_text(char** result, std::optional<std::string_view> text) {
  if (result != nullptr) *result = text ? copy_text(*text) : nullptr;
}

jmethodID method_id(Method& method) {
  return method.is_obsolete ? at_address<_jmethodID>(raw(linker::id_of_obsolete(method)))
                            : jni::id_of(&method);
}

jvmtiError Argument<Method&>::check(jmethodID id) {
  return linker::hold_member(*Thread::current(), jni::member_id(id)) ? JVMTI_ERROR_NONE
                                                                     : JVMTI_ERROR_INVALID_METHODID;
}

// The new handle keeps the method's version loaded.
Method& Argument<Method&>::convert(jmethodID id) {
  Method& named = linker::method_of(jni::member_id(id));
  Method& method = linker::names_obsolete_method(jni::member_id(id)) ? named : named.current();
  if (method.predecessor != nullptr) heap::mirror_of(*Thread::current(), method.keeper());
  return method;
}

jvmtiError Argument<Field&>::check(jfieldID id) {
  return linker::hold_member(*Thread::current(), jni::member_id(id)) ? JVMTI_ERROR_NONE
                                                                     : JVMTI_ERROR_INVALID_FIELDID;
}

Handle Argument<Handle>::convert(jobject object) {
  return object == nullptr ? Handle{} : Thread::current()->handle(jni::strong_ref_of(object));
}

jvmtiError Argument<Object>::check(jobject object) {
  return jni::strong_ref_of(object).is_null() ? JVMTI_ERROR_INVALID_OBJECT : JVMTI_ERROR_NONE;
}

jvmtiError Argument<JavaThread>::check(jthread thread) {
  const Ref object =
      thread == nullptr ? Thread::current()->current_thread : jni::strong_ref_of(thread);
  return library::thread_class.is_instance(object) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_THREAD;
}

JavaThread Argument<JavaThread>::convert(jthread thread) {
  Thread& self = *Thread::current();
  return {self.handle(thread == nullptr ? self.current_thread : jni::strong_ref_of(thread))};
}

jvmtiError Argument<Class&>::check(jclass mirror) {
  return heap::is_instance(jni::strong_ref_of(mirror), *linker::well_known.mirror)
             ? JVMTI_ERROR_NONE
             : JVMTI_ERROR_INVALID_CLASS;
}

// The handle keeps the class loaded.
Class& Argument<Class&>::convert(jclass mirror) {
  return heap::class_from(Argument<Handle>::convert(mirror));
}

}  // namespace bromo::jvmti
