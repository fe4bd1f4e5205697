// Remembering failed resolutions.
#include "linker/resolution/resolution_outcome.h"

#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/members.h"
#include "linker/classes/mirrors.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/library_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/strings.h"

namespace bromo::linker {
namespace {

constinit BootClass linkage_error{"java/lang/LinkageError"};

const ResolutionFailure* find_failure(const ClassVersion& from, uint32_t site) {
  const ResolutionFailure* failure = load_acquire(from.failures);
  while (failure != nullptr && failure->site != site) failure = failure->next;
  return failure;
}

// Returns the message for a repeated error if the first had none. Empty for an invokedynamic
// instruction.
std::string_view subject_of(const ClassVersion& from, uint32_t site) {
  const classfile::ConstantPool pool = from.pool();
  if (site >= pool.size()) return {};
  const auto index = static_cast<classfile::PoolIndex>(site);
  switch (pool.tag(index)) {
    case classfile::Tag::kClass: return pool.class_name(index);
    case classfile::Tag::kMethodHandle:
      return pool.member_ref(pool.method_handle(index).member).name;
    case classfile::Tag::kMethodType: return pool.method_type(index);
    case classfile::Tag::kDynamic: return pool.dynamic(index).name;
    default: return {};
  }
}

Throws<Handle> repeated_message(Thread& thread, Handle first, std::string_view subject) {
  const Handle message = library::throwable_message.get(thread, first);
  if (!message.is_null() || subject.empty()) return message;
  return new_string(thread, subject);
}

// Raises a new error of the same class, message and cause, so that it has the stack trace of this
// attempt.
Thrown raise_again(Thread& thread, const ClassVersion& from, const ResolutionFailure& failure) {
  const Handle first = thread.handle(resolved_object(*from.keeper, failure.error_constant));
  const Class& error_class = heap::type_of(first);
  const Method* constructor = find_declared_method(error_class, "<init>", "(Ljava/lang/String;)V");
  if (constructor == nullptr) return thread.raise(first);
  const auto message = repeated_message(thread, first, subject_of(from, failure.site));
  if (!message) return message.thrown();
  const auto error = heap::allocate_instance(thread, error_class);
  if (!error || !call_java(thread, *constructor, {*error, *message})) return thread.thrown();
  const Handle cause = library::throwable_cause.get(thread, first);
  if (!cause.is_same_object(first)) library::throwable_cause.set(*error, cause);
  return thread.raise(*error);
}

// Returns false if another thread was first.
bool record_failure(ClassVersion& from, ResolutionFailure& failure,
                    FunctionRef<uint32_t()> outcome) {
  const MutexLock lock{tables_mutex};
  if (outcome() != 0 || has_failed(from, failure.site)) return false;
  failure.next = from.failures;
  store_release(from.failures, &failure);
  return true;
}

}  // namespace

bool has_failed(const ClassVersion& from, uint32_t site) {
  return find_failure(from, site) != nullptr;
}

Ref resolution_error(const ClassVersion& from, uint32_t site) {
  const ResolutionFailure* failure = find_failure(from, site);
  return failure == nullptr ? Ref{} : resolved_object(*from.keeper, failure->error_constant);
}

std::string describe_throwable(Ref throwable) {
  const Ref message = library::throwable_message.get(throwable);
  return class_of(throwable).external_name() +
         (message.is_null() ? "" : ": " + string_to_utf8(message));
}

uint32_t publish_word(ClassVersion& from, classfile::PoolIndex index, uint32_t value) {
  const MutexLock lock{tables_mutex};
  uint32_t& word = resolved_word(from, index);
  if (word == 0 && !has_failed(from, index)) store_release(word, value);
  return word;
}

Throws<uint32_t> resolve_once(Thread& thread, ClassVersion& from, uint32_t site,
                              FunctionRef<Throws<void>()> attempt,
                              FunctionRef<uint32_t()> outcome) {
  const HandleScope scope{thread};
  heap::mirror_of(thread, *from.keeper);  // Reflection resolves without a frame of the version.
  if (!has_failed(from, site) && !attempt()) {
    if (!linkage_error.is_instance(thread.pending_exception)) return thread.thrown();
    const Handle error = thread.take_exception();
    const auto constant = add_constant(thread, *from.keeper, error);
    if (!constant) return constant;
    const auto failure = make_metadata<ResolutionFailure>(thread, *from.keeper->arena);
    if (!failure) return failure.thrown();
    **failure = {.site = site, .error_constant = *constant};
    if (record_failure(from, **failure, outcome)) return thread.raise(error);
  }
  if (const uint32_t result = outcome()) return result;
  return raise_again(thread, from, *find_failure(from, site));
}

Throws<uint32_t> resolve_word(Thread& thread, ClassVersion& from, classfile::PoolIndex index,
                              FunctionRef<Throws<uint32_t>()> compute) {
  const auto outcome = [&] { return load_acquire(resolved_word(from, index)); };
  if (const uint32_t word = outcome()) return word;
  const auto attempt = [&]() -> Throws<void> {
    const auto value = compute();
    if (!value) return value.thrown();
    publish_word(from, index, *value);
    return {};
  };
  return resolve_once(thread, from, index, attempt, outcome);
}

}  // namespace bromo::linker
