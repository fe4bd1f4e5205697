#include "vm/thread_dump.h"

#include "heap/access.h"
#include "layout/carrier_view.h"
#include "runtime/thread_snapshot.h"
#include "threads/safepoint.h"

namespace bromo::vm {
namespace {

using runtime::JavaThreadStatus;
using runtime::ThreadSnapshot;

const char* describe(JavaThreadStatus status) {
  switch (status) {
    case JavaThreadStatus::kNew: return "NEW";
    case JavaThreadStatus::kTerminated: return "TERMINATED";
    case JavaThreadStatus::kRunnable: return "RUNNABLE";
    case JavaThreadStatus::kSleeping: return "TIMED_WAITING (sleeping)";
    case JavaThreadStatus::kWaiting: return "WAITING (on object monitor)";
    case JavaThreadStatus::kTimedWaiting: return "TIMED_WAITING (on object monitor)";
    case JavaThreadStatus::kParked: return "WAITING (parking)";
    case JavaThreadStatus::kTimedParked: return "TIMED_WAITING (parking)";
    case JavaThreadStatus::kBlocked: return "BLOCKED (on object monitor)";
  }
  BROMO_UNREACHABLE();
}

std::string lock_line(const char* relation, Handle object) {
  const Class& type = heap::type_of(object);
  const bool is_mirror = type.kind == ClassKind::kMirror;
  return format("\t- {} <{:#018x}> (a {}{})\n", relation, object.peek().address(),
                type.external_name(),
                is_mirror ? " for " + heap::class_from(object).external_name() : "");
}

std::string dump_thread(Thread& thread, const Thread& target) {
  constexpr const char* kRelations[] = {"parking to wait for ", "waiting to lock", "waiting on"};
  const HandleScope scope{thread};
  const ThreadSnapshot snapshot =
      runtime::take_snapshot(thread, target.carrier_thread, carrier_view(target));
  const Ref java_thread = target.carrier_thread;
  std::string text =
      format("\"{}\" #{} [{}]{} prio={} tid={:#018x} nid={}\n   java.lang.Thread.State: {}\n",
             snapshot.name, runtime::thread_id_of(java_thread), target.os_id,
             target.is_daemon ? " daemon" : "", runtime::priority_of(java_thread),
             address_of(&target), target.os_id, describe(snapshot.status));
  for (size_t depth = 0; depth < snapshot.stack.size(); ++depth) {
    text += format("\tat {}\n", format_entry(snapshot.stack[depth]));
    if (depth == 0 && !snapshot.blocker.is_null()) {
      text += lock_line(kRelations[raw(snapshot.blocking)], snapshot.blocker);
    }
    for (const ThreadSnapshot::Lock& lock : snapshot.locks) {
      if (lock.depth == static_cast<int32_t>(depth)) text += lock_line("locked", lock.object);
    }
  }
  return text;
}

}  // namespace

std::string dump_threads(Thread& thread) {
  const WorldStop stop{thread, "thread dump"};
  std::string threads;
  for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
    if (runtime::status_of(each->carrier_thread) == JavaThreadStatus::kNew) continue;
    threads.insert(0, dump_thread(thread, *each) + '\n');  // The oldest comes first.
  }
  return "Full thread dump Bromo 64-Bit Server VM:\n\n" + threads;
}

}  // namespace bromo::vm
