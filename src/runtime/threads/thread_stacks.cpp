#include "runtime/threads/thread_stacks.h"

#include "layout/frames/carrier_view.h"
#include "runtime/continuations/continuations.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::runtime {
namespace {

using Visitor = FunctionRef<void(const ThreadRecord&)>;

bool visit_unmounted(Ref virtual_thread, Visitor visit) {
  const auto copy = copy_frozen_stack(continuation_of(virtual_thread));
  if (copy != nullptr) visit(copy->thread());
  return copy != nullptr;
}

bool visit_virtual(Thread& thread, Handle virtual_thread, Visitor visit) {
  while (!visit_unmounted(virtual_thread.peek(), visit)) {
    const ThreadListScope list{thread};
    const Ref carrier = carrier_of(virtual_thread.peek());
    Thread* target = carrier.is_null() ? nullptr : thread_behind(carrier);
    if (target == nullptr) {
      if (!has_frames(continuation_of(virtual_thread.peek()))) return false;
      continue;
    }
    const ThreadStop stop{thread, *target};
    if (target->current_thread == virtual_thread.peek() && has_virtual_frames(*target)) {
      visit(*target);
      break;
    }
    if (!has_frames(continuation_of(virtual_thread.peek()))) return false;
  }
  return true;
}

}  // namespace

bool visit_stack_of(Thread& thread, Handle java_thread, Visitor visit) {
  if (is_virtual_thread(java_thread.peek())) return visit_virtual(thread, java_thread, visit);
  const ThreadListScope list{thread};
  Thread* target = thread_behind(java_thread.peek());
  if (target == nullptr) return false;
  const ThreadStop stop{thread, *target};
  visit(carrier_view(*target));
  return true;
}

}  // namespace bromo::runtime
