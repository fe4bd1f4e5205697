// Throwable's stack trace, StackWalker, and finding a caller.
#include "api/entry.h"
#include "api/jdk/live_frames.h"
#include "base/options/options.h"
#include "classfile/analysis/null_pointer_message.h"
#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "linker/loaders/loaders.h"
#include "linker/resolution/member_names.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"
#include "runtime/continuations/continuations.h"
#include "runtime/frames/exception_readers.h"
#include "runtime/frames/stack_trace.h"

namespace bromo::api {
namespace {

using linker::BootClass;
using linker::BootField;

constinit BootClass walker_class{"java/lang/StackWalker"};
constinit BootClass traversal_class{"java/lang/StackStreamFactory$AbstractStackWalker"};
linker::BootMethod do_stack_walk{traversal_class, "doStackWalk", "(JIIII)Ljava/lang/Object;"};

constinit BootClass class_frame_class{"java/lang/ClassFrameInfo"};
BootField member_field{class_frame_class, "classOrMemberName"};
BootField flags_field{class_frame_class, "flags"};

constinit BootClass frame_class{"java/lang/StackFrameInfo"};
BootField bci_field{frame_class, "bci"};
BootField name_field{frame_class, "name"};
BootField type_field{frame_class, "type"};

// StackStreamFactory's modes.
constexpr jint kClassesOnly = 0x2;
constexpr jint kShowHidden = 0x20;
constexpr jint kWithLocals = 0x100;

// In ClassFrameInfo.flags, beside the method's access flags.
constexpr jint kCallerSensitive = 0x10'0000;
constexpr jint kHidden = 0x40'0000;

bool belongs_to_stack_walker(const Method& method) {
  return method.holder == walker_class.if_loaded() ||
         traversal_class.is_supertype_of(*method.holder);
}

Throws<void> fill_frame(Thread& thread, const ActivationWalker& activations, jint mode,
                        Handle frame) {
  Method& method = activations.method();
  flags_field.at<jint>(frame.peek()) |= (method.access & AccessFlags::kOfMethod) |
                                        (method.is_caller_sensitive ? kCallerSensitive : 0) |
                                        (method.is_hidden ? kHidden : 0);
  if ((mode & kClassesOnly) != 0) {
    member_field.set(frame.peek(), method.holder->mirror);
    return {};
  }
  const auto member = linker::new_resolved_method_name(thread, method);
  if (!member) return member.thrown();
  member_field.set(frame, *member);
  bci_field.at<jint>(frame.peek()) = static_cast<jint>(activations.bci());
  return {};
}

// How far a StackWalker has got.
class Cursor : Immovable {
 public:
  // The thread's own frames, out to the end of the innermost continuation of `scope`, if any.
  Cursor(const Thread& thread, Ref scope)
      : activations{thread},
        entries_left_{scope.is_null() ? 0 : runtime::depth_of_scope(thread, scope)} {}

  ~Cursor() { release_continuation(); }

  // The library keeps the continuation from being resumed during the walk.
  void move_to(Ref continuation) {
    release_continuation();
    continuation_ = heap::vm_roots.add(continuation);
    copy_ = runtime::copy_frozen_stack(continuation);
    activations =
        copy_ != nullptr ? ActivationWalker{copy_->thread()} : ActivationWalker{ThreadRecord{}};
    entries_left_ = 0;
  }

  void next() {
    activations.next();
    if (!activations.done() && activations.frame().enters_continuation() && entries_left_ != 0 &&
        --entries_left_ == 0) {
      activations = ActivationWalker{ThreadRecord{}};
    }
  }

  // The references in `copy_` may be stale by now, so a continuation is copied again.
  LiveFrame read_live_frame(Thread& thread) const {
    const ThreadRecord& stack = copy_ != nullptr ? copy_->thread() : thread;
    int32_t depth = 0;
    for (ActivationWalker each{stack};
         each.frame().fp != activations.frame().fp || each.scope() != activations.scope();
         each.next()) {
      ++depth;
    }
    if (copy_ == nullptr) return {thread, thread, depth};
    return {thread, runtime::copy_frozen_stack(Handle{continuation_}.peek())->thread(), depth};
  }

  ActivationWalker activations;

 private:
  void release_continuation() {
    if (continuation_ != nullptr) heap::vm_roots.remove(continuation_);
  }

  Ref* continuation_ = nullptr;
  std::unique_ptr<StackCopy> copy_;
  size_t entries_left_;
};

// Returns how many frames it filled, and leaves the cursor at the first activation that it did not
// look at.
Throws<jint> fill_frames(Thread& thread, Cursor& cursor, jint mode, Handle frames, jint start,
                         jint end) {
  constexpr jint kLibraryFlags = 0x7F00'0000;
  jint index = start;
  for (const ActivationWalker& activations = cursor.activations; index < end && !activations.done();
       cursor.next()) {
    if ((mode & kShowHidden) == 0 && runtime::is_hidden_frame(activations.method())) continue;
    const HandleScope scope{thread};
    const Handle frame = heap::load_element(thread, frames, index++);
    flags_field.at<jint>(frame.peek()) &= kLibraryFlags;
    const auto filled = fill_frame(thread, activations, mode, frame);
    if (!filled) return filled.thrown();
    if ((mode & kWithLocals) != 0 && !cursor.read_live_frame(thread).describe(thread, frame)) {
      return thread.thrown();
    }
  }
  return index - start;
}

Method& method_of(Ref frame) {
  return linker::resolved_method_name_method(member_field.get(frame));
}

}  // namespace

// --- Throwable

BROMO_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  enter(env, [&](Thread& thread) {
    if (runtime::may_read_trace(thread, class_of(ref_of(throwable))))
      runtime::fill_in_stack_trace(thread, handle_of(throwable));
  });
}

BROMO_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements,
                                                 jobject backtrace, jint /*depth*/) {
  enter(env, [&](Thread& thread) {
    return runtime::describe_backtrace(thread, handle_of(backtrace), handle_of(elements));
  });
}

BROMO_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable exception) {
  if (!options().helpful_null_messages) return nullptr;
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const auto [method, bci] = runtime::origin_of(ref_of(exception));
    if (method == nullptr || method->is_native()) return Handle{};
    const auto message = classfile::null_pointer_message(method->body(), bci);
    if (!message) return Handle{};
    return linker::new_string(thread, *message);
  });
}

// --- StackWalker. Its anchor is the address of a cursor that lives in this first function's frame.

BROMO_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject traversal, jint mode, jint skip,
                                       jobject scope, jobject continuation, jint end, jint start,
                                       jobjectArray frames) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    Cursor cursor{thread, ref_of(scope)};
    if (continuation != nullptr) cursor.move_to(ref_of(continuation));
    const ActivationWalker& activations = cursor.activations;
    while (!activations.done() && belongs_to_stack_walker(activations.method())) cursor.next();
    for (jint i = 0; i < skip && !activations.done(); ++i) cursor.next();

    const auto count = fill_frames(thread, cursor, mode, handle_of(frames), start, end);
    if (!count) return count.thrown();
    const auto anchor = static_cast<int64_t>(address_of(&cursor));
    const auto result = do_stack_walk.call(
        thread, {handle_of(traversal), anchor, skip, *count, start, start + *count});
    if (!result) return result.thrown();
    return result->as_handle();
  });
}

BROMO_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*traversal*/, jint mode, jlong anchor,
                                    jint /*last_count*/, jint end, jint start,
                                    jobjectArray frames) {
  return enter(env, [&](Thread& thread) {
    return fill_frames(thread, *at_address<Cursor>(anchor), mode, handle_of(frames), start, end);
  });
}

BROMO_EXPORT void JVM_SetStackWalkContinuation(JNIEnv* env, jobject /*traversal*/, jlong anchor,
                                               jobjectArray /*frames*/, jobject continuation) {
  enter(env, [&](Thread&) { at_address<Cursor>(anchor)->move_to(ref_of(continuation)); });
}

BROMO_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv* env, jobject frame) {
  enter(env, [&](Thread& thread) {
    const Method& method = method_of(ref_of(frame));
    const auto name = linker::intern_string(thread, method.name->text());
    if (!name) return;
    name_field.set(handle_of(frame), *name);
    if (!type_field.get(ref_of(frame)).is_null()) return;
    const auto descriptor = linker::new_string(thread, method.descriptor->text());
    if (descriptor) type_field.set(handle_of(frame), *descriptor);
  });
}

BROMO_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frame) {
  enter(env, [&](Thread& thread) {
    const TraceEntry entry{&method_of(ref_of(frame)), bci_field.at<Bci>(ref_of(frame))};
    return runtime::describe_entry(thread, entry, handle_of(element));
  });
}

// --- Callers

BROMO_EXPORT jclass JVM_GetCallerClass(JNIEnv* env) {
  return enter(env, [](Thread& thread) -> Throws<Handle> {
    ActivationWalker activations{thread};
    activations.next();  // Reflection.getCallerClass itself.
    if (activations.done()) return Handle{};
    if (!activations.method().is_caller_sensitive) {
      return thread.raise(Error::kInternal, "CallerSensitive annotation expected at frame 1");
    }
    runtime::step_to_caller(activations);
    return activations.done() ? Handle{} : thread.handle(activations.method().holder->mirror);
  });
}

BROMO_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return enter(env, [](Thread& thread) {
    for (ActivationWalker activations{thread}; !activations.done();
         runtime::step_to_caller(activations)) {
      const Loader& loader = *activations.method().holder->loader;
      if (!loader.is_boot_or_platform()) return linker::loader_object(loader);
    }
    return Ref{};
  });
}

}  // namespace bromo::api
