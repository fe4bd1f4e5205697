#include "api/jvmti/call.h"

#include "heap/access.h"
#include "linker/library_members.h"
#include "linker/well_known.h"

namespace bromo::jvmti {
namespace {

// A method's id is the link of its original. An obsolete one's also has its own link, in the upper
// half, which is not followed unless the original still leads to it.
constexpr int kObsoleteShift = 32;

// Null once an obsolete method has been unloaded.
Method* find_method(jmethodID id) {
  Method* method = &Link<Method>::from_bits(static_cast<uint32_t>(address_of(id)))->current();
  const Address obsolete = address_of(id) >> kObsoleteShift;
  if (obsolete == 0) return method;
  while (method != nullptr && address_of(method) != obsolete) method = method->predecessor;
  return method == nullptr || heap::mirror_if_alive(method->keeper()).is_null() ? nullptr : method;
}

}  // namespace

Call::Call(Environment& environment, Thread* thread) : env{environment}, thread_{thread} {
  if (thread_ == nullptr) return;
  thread_->start_running();
  thread_->heed_tools();
  handle_mark_ = thread_->handle_top;
  exception_ = thread_->take_exception();
}

Call::~Call() {
  if (thread_ == nullptr) return;
  thread_->heed_tools();
  thread_->pending_exception = exception_.peek();
  std::vector<Ref> objects;
  objects.reserve(results_.size());
  for (const auto& [result, object] : results_) objects.push_back(object.peek());
  thread_->handle_top = handle_mark_;
  for (size_t i = 0; i < objects.size(); ++i)
    *results_[i].first = jni::new_local(*thread_, objects[i]);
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
  const Address obsolete = method.is_obsolete ? address_of(&method) : 0;
  return at_address<_jmethodID>(obsolete << kObsoleteShift | address_of(&method.original()));
}

jvmtiError Argument<Method&>::check(jmethodID id) {
  return id == nullptr || find_method(id) == nullptr ? JVMTI_ERROR_INVALID_METHODID
                                                     : JVMTI_ERROR_NONE;
}

// The handle keeps its version loaded.
Method& Argument<Method&>::convert(jmethodID id) {
  Method& method = *find_method(id);
  if (method.predecessor != nullptr) heap::mirror_of(*Thread::current(), method.keeper());
  return method;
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
