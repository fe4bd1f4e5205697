#include "api/jvmti/inspection/stacks.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/inspection/threads.h"
#include "runtime/threads/thread_stacks.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using Frames = std::vector<jvmtiFrameInfo>;

Frames frames_of(const ThreadRecord& stack, size_t limit) {
  Frames frames;
  for (ActivationWalker each = newest_visible(stack); !each.done() && frames.size() < limit;
       each.next()) {
    frames.push_back({method_id(each.method()), location_of(each)});
  }
  return frames;
}

jvmtiError get_trace(Call& call, JavaThread target, jint start, jint limit, jvmtiFrameInfo& buffer,
                     jint& count) {
  if (limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_stack(call.thread(), target, [&](const ThreadRecord& stack) {
    const Frames frames =
        frames_of(stack, start < 0 ? SIZE_MAX : size_t(start) + std::max(limit, 1));
    const int64_t first = start < 0 ? std::ssize(frames) + start : start;
    if (first < 0 || (start > 0 && first >= std::ssize(frames)))
      return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    count = static_cast<jint>(std::min<int64_t>(limit, std::ssize(frames) - first));
    std::copy_n(frames.begin() + first, count, &buffer);
    return JVMTI_ERROR_NONE;
  });
}

// One allocation holds the entries and, after them, all their frames.
jvmtiStackInfo* describe_stacks(Call& call, const std::vector<Handle>& threads, jint limit) {
  std::vector<Frames> traces(threads.size());
  size_t total = 0;
  for (size_t i = 0; i < threads.size(); ++i) {
    with_stack(call.thread(), threads[i], [&](const ThreadRecord& stack) {
      traces[i] = frames_of(stack, limit);
      return JVMTI_ERROR_NONE;
    });
    total += traces[i].size();
  }
  auto* infos = reinterpret_cast<jvmtiStackInfo*>(allocate_array<char>(
      threads.size() * sizeof(jvmtiStackInfo) + total * sizeof(jvmtiFrameInfo)));
  auto* next = reinterpret_cast<jvmtiFrameInfo*>(infos + threads.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    infos[i] = {nullptr, state_bits(threads[i].peek()), next, static_cast<jint>(traces[i].size())};
    call.give(infos[i].thread, threads[i].peek());
    next = std::ranges::copy(traces[i], next).out;
  }
  return infos;
}

jvmtiError get_all_traces(Call& call, jint limit, jvmtiStackInfo*& infos, jint& count) {
  if (limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const WorldStop stop{call.thread(), "stack traces"};
  const std::vector<Handle> threads = platform_threads(call.thread());
  infos = describe_stacks(call, threads, limit);
  count = static_cast<jint>(threads.size());
  return JVMTI_ERROR_NONE;
}

jvmtiError get_listed_traces(Call& call, jint count, const jthread& list, jint limit,
                             jvmtiStackInfo*& infos) {
  if (count < 0 || limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Handle> threads;
  for (const jthread thread : std::span(&list, count)) {
    if (const jvmtiError error = Argument<NamedThread>::check(thread)) return error;
    threads.push_back(Argument<JavaThread>::convert(thread));
  }
  std::optional<WorldStop> stop;
  if (count > 1) stop.emplace(call.thread(), "stack traces");
  infos = describe_stacks(call, threads, limit);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_frame_count(Call& call, JavaThread target, jint& count) {
  return with_stack(call.thread(), target, [&](const ThreadRecord& stack) {
    count = height_of(newest_visible(stack));
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError get_frame_location(Call& call, JavaThread target, jint depth, jmethodID& method,
                              jlocation& location) {
  return with_activation(call.thread(), target, depth,
                         [&](const ThreadRecord&, const ActivationWalker& activation) {
                           method = method_id(activation.method());
                           location = location_of(activation);
                           return JVMTI_ERROR_NONE;
                         });
}

}  // namespace

ActivationWalker newest_visible(const ThreadRecord& stack) {
  const ActivationWalker newest{stack};
  ActivationWalker each = newest;
  while (!each.done() && each.method().holder->name->text() == "jdk/internal/vm/Continuation")
    each.next();
  if (each.done() || each.method().holder->name->text() != "java/lang/VirtualThread") return newest;
  if (each.method().name->text().starts_with("notifyJvmti")) {
    each.next();
    return each;
  }
  return each.method().name->text() == "yieldContinuation" ? each : newest;
}

jvmtiError with_stack(Thread& self, Handle java_thread,
                      FunctionRef<jvmtiError(const ThreadRecord&)> visit) {
  if (!is_alive(java_thread.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (java_thread.peek() == self.current_thread) return visit(self);
  jvmtiError error = JVMTI_ERROR_NONE;
  if (runtime::visit_stack_of(self, java_thread,
                              [&](const ThreadRecord& stack) { error = visit(stack); }))
    return error;
  // A virtual thread is alive before it has frames.
  return is_alive(java_thread.peek()) ? visit(ThreadRecord{}) : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

jvmtiError with_activation(
    Thread& self, Handle java_thread, jint depth,
    FunctionRef<jvmtiError(const ThreadRecord&, const ActivationWalker&)> visit) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_stack(self, java_thread, [&](const ThreadRecord& stack) {
    ActivationWalker activation = newest_visible(stack);
    for (jint passed = 0; passed < depth && !activation.done(); ++passed) activation.next();
    return activation.done() ? JVMTI_ERROR_NO_MORE_FRAMES : visit(stack, activation);
  });
}

void add_stack_functions(FunctionTable& table) {
  offer<get_trace>(table.GetStackTrace);
  offer<get_all_traces>(table.GetAllStackTraces);
  offer<get_listed_traces>(table.GetThreadListStackTraces);
  offer<get_frame_count>(table.GetFrameCount);
  offer<get_frame_location>(table.GetFrameLocation);
}

}  // namespace bromo::jvmti
