#include "runtime/frames/exceptions.h"

#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "linker/classes/members.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "runtime/frames/exception_readers.h"
#include "runtime/frames/stack_trace.h"
#include "runtime/hooks.h"
#include "runtime/threads/scoped_values.h"
#include "threads/java_call.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

using linker::BootClass;

#define BROMO_ERROR_CLASS(name, class_name) BootClass{class_name},
constinit BootClass error_classes[] = {BROMO_ERRORS(BROMO_ERROR_CLASS)};
#undef BROMO_ERROR_CLASS

// Preallocated errors for a full heap. Each spare error is thrown once, with a trace; after that,
// the shared error is thrown.
constexpr uint32_t kSpareErrorCount = 4;
constinit heap::GlobalRoot spare_errors[kSpareErrorCount];
uint32_t spare_errors_used = 0;
constinit heap::GlobalRoot shared_error;
bool has_begun_preallocating = false;
bool is_ready = false;
constinit thread_local bool can_do_without_memory = false;

Throws<Handle> new_message(Thread& thread, const std::string* message) {
  return message == nullptr ? Throws<Handle>{Handle{}} : linker::new_string(thread, *message);
}

Throws<Handle> allocate_with_message(Thread& thread, Error error, const std::string* message) {
  const auto text = new_message(thread, message);
  if (!text) return text;
  const auto throwable = error_classes[raw(error)].allocate(thread);
  if (throwable) library::throwable_message.set(*throwable, *text);
  return throwable;
}

Throws<Handle> construct(Thread& thread, Error error, const std::string* message) {
  const auto text = new_message(thread, message);
  if (!text) return text;
  const auto throwable = error_classes[raw(error)].allocate(thread);
  if (!throwable) return throwable;
  const Method* constructor = linker::find_declared_method(
      heap::type_of(*throwable), "<init>", message == nullptr ? "()V" : "(Ljava/lang/String;)V");
  BROMO_CHECK(constructor != nullptr);
  const JavaValue arguments[] = {*throwable, *text};
  const auto done =
      call_java(thread, *constructor, std::span{arguments, constructor->argument_slots});
  if (!done) return done.thrown();
  return throwable;
}

Throws<Handle> make_stack_overflow(Thread& thread, const std::string* message) {
  forget_scoped_values(thread);
  const auto error = allocate_with_message(thread, Error::kStackOverflow, message);
  if (error) fill_in_stack_trace(thread, *error);
  return error;
}

// Whether the error is about the VM's own memory, and not about a thread or native memory that the
// system refused. The OutOfMemoryError options apply only to the former.
bool is_about_own_memory(std::string_view message) {
  return message == "Java heap space" || message == "Metaspace" ||
         message == "Requested array size exceeds VM limit";
}

Handle take_spare_error(Thread& thread) {
  if (load_relaxed(spare_errors_used) >= kSpareErrorCount) return shared_error.get();
  const uint32_t index = fetch_add(spare_errors_used, 1);
  if (index >= kSpareErrorCount) return shared_error.get();
  const Handle error = thread.handle(spare_errors[index].get().peek());
  spare_errors[index].set(Ref{});  // The error's trace must not keep classes alive for ever.
  fill_in_reserved_trace(thread, error);
  return error;
}

Handle make_out_of_memory(Thread& thread, const std::string* message) {
  if (thread.is_raising_out_of_memory || can_do_without_memory) return shared_error.get();
  const std::string_view text = message == nullptr ? std::string_view{} : *message;
  if (is_about_own_memory(text)) runtime_hooks.out_of_memory(thread, text);
  notify_tools(tool_hooks.out_of_memory, thread, text);
  forget_scoped_values(thread);
  thread.is_raising_out_of_memory = true;
  const auto error = allocate_with_message(thread, Error::kOutOfMemory, message);
  thread.is_raising_out_of_memory = false;
  if (!error) {
    thread.take_exception();
    return take_spare_error(thread);
  }
  fill_in_stack_trace(thread, *error);
  return *error;
}

Throws<Handle> make(Thread& thread, Error error, const std::string* message) {
  if (error == Error::kOutOfMemory) return make_out_of_memory(thread, message);
  if (error == Error::kStackOverflow) return make_stack_overflow(thread, message);
  return construct(thread, error, message);
}

}  // namespace

void raise_error(Thread& thread, Error error, const std::string* message, Handle cause) {
  const auto can_get_ready = [&] {
    thread.pending_exception = {};
    return !has_begun_preallocating && !thread.carrier_thread.is_null() &&
           preallocate_errors(thread);
  };
  if (!is_ready && !can_get_ready()) {
    fatal("{} before the class library had started: {}", class_name_of(error),
          message == nullptr ? "" : *message);
  }
  const HandleScope scope{thread};
  thread.pending_exception = {};
  const auto throwable = make(thread, error, message);
  if (!throwable) return;
  if (!cause.is_null() && error != Error::kOutOfMemory)
    library::throwable_cause.set(*throwable, cause);
  thread.pending_exception = throwable->peek();
}

bool raise_unread(Thread& thread, Error error) {
  Class* type = error_classes[raw(error)].if_loaded();
  if (!is_ready || type == nullptr || reading_of_raised(thread, *type) != Reading::kClass)
    return false;
  const auto exception = error_classes[raw(error)].allocate(thread);
  if (exception) thread.pending_exception = exception->peek();
  return true;
}

bool try_to_allocate(Thread& thread, FunctionRef<Throws<void>()> allocate) {
  can_do_without_memory = true;
  const bool has_memory = static_cast<bool>(allocate());
  can_do_without_memory = false;
  thread.pending_exception = {};
  return has_memory;
}

Throws<void> preallocate_errors(Thread& thread) {
  if (std::exchange(has_begun_preallocating, true)) return {};
  const HandleScope scope{thread};
  // Debuggers expect to find the classes that instructions throw before the first is thrown.
  using enum Error;
  for (const Error error : {kStackOverflow, kNullPointer, kArithmetic, kArrayIndexOutOfBounds,
                            kArrayStore, kClassCast, kIllegalMonitorState}) {
    if (const auto type = error_classes[raw(error)].initialize(thread); !type) return type.thrown();
  }
  const std::string message = "Java heap space";
  const auto shared = allocate_with_message(thread, Error::kOutOfMemory, &message);
  if (!shared) return shared.thrown();
  shared_error.set(*shared);
  for (heap::GlobalRoot& spare : spare_errors) {
    const auto error = heap::clone(thread, *shared);
    if (!error) return error.thrown();
    spare.set(*error);
    if (const auto reserved = reserve_stack_trace(thread, *error); !reserved) return reserved;
  }
  is_ready = true;
  return {};
}

std::string describe_exception(Ref throwable) {
  constexpr int kLongestChain = 16;  // Causes may form a cycle.
  std::string text;
  for (int count = 0; !throwable.is_null() && count < kLongestChain; ++count) {
    if (count > 0) text += "Caused by: ";
    text += class_of(throwable).external_name();
    if (const Ref message = library::throwable_message.get(throwable); !message.is_null()) {
      text += ": " + linker::string_to_utf8(message);
    }
    text += '\n';
    for (const TraceEntry entry : backtrace_of(throwable)) {
      text += format("\tat {}\n", format_entry(entry));
    }
    const Ref cause = library::throwable_cause.get(throwable);
    throwable = cause == throwable ? Ref{} : cause;
  }
  return text;
}

}  // namespace bromo::runtime
