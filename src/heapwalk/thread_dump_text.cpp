// Analysers of thread dumps parse these lines, so they keep the form that `jstack` has always had.
#include <algorithm>

#include "base/format.h"
#include "base/printable.h"
#include "heapwalk/thread_dump.h"

namespace bromo::heapwalk {
namespace {

std::string name_lock(const LockUse& lock) {
  return format("<{:#018x}> (a {})", lock.address, printable(lock.type));
}

std::string format_locks(std::span<const LockUse> locks) {
  std::string text;
  for (const LockUse& lock : locks) {
    const char* gap = lock.relation.starts_with("parking") ? "  "
                      : lock.relation.empty()              ? ""
                                                           : " ";
    text += format("\t- {}{}{}\n", lock.relation, gap, name_lock(lock));
  }
  return text;
}

std::string format_stack(const DumpedThread& thread, DumpStyle style) {
  std::string text;
  for (const std::string& frame : thread.native_frames) {
    text += format("\tin {}\n", printable(frame));
  }
  for (const DumpedFrame& frame : thread.frames) {
    text += format("\tat {}", printable(frame.place));
    if (style.tiers && !frame.tier.empty())
      text += format(" [{}]", frame.is_inlined ? "inlined" : frame.tier);
    text += '\n';
    if (&frame == thread.frames.data() && !thread.awaited_class.empty()) {
      text += format("\t- waiting on the Class initialization monitor for {}\n",
                     printable(thread.awaited_class));
    }
    text += format_locks(frame.locks);
    for (const NamedValue& local : frame.locals) {
      text += format("\t    {} = {}\n", printable(local.name), printable(local.value));
    }
  }
  text += format_locks(thread.other_locks);
  for (const std::string& note : thread.notes) text += format("\t({})\n", note);
  return text;
}

std::string format_times(const std::optional<ThreadTimes>& times) {
  if (!times) return {};
  return format(" os_prio={} cpu={:.2f}ms elapsed={:.2f}s", times->niceness, times->cpu_millis,
                times->elapsed_seconds);
}

std::string format_heading(const DumpedThread& thread) {
  std::string text = format("\"{}\"", printable(thread.name));
  if (thread.id == 0) return text + format(" nid={}\n", thread.os_id);
  text += thread.is_virtual ? format(" #{} virtual\n", thread.id)
                            : format(" #{} [{}]{} prio={}{} tid={:#018x} nid={} {}  [{:#018x}]\n",
                                     thread.id, thread.os_id, thread.is_daemon ? " daemon" : "",
                                     thread.priority, format_times(thread.times), thread.address,
                                     thread.os_id, thread.activity, thread.newest_frame);
  return text + (thread.mounted_id != 0
                     ? format("   Carrying virtual thread #{}\n", thread.mounted_id)
                     : format("   java.lang.Thread.State: {}\n", thread.state));
}

std::string format_deadlock(const ThreadDump& dump, std::span<const DeadlockLink> cycle,
                            DumpStyle style) {
  std::string text = "Found one Java-level deadlock:\n=============================\n";
  for (size_t i = 0; i < cycle.size(); ++i) {
    const bool is_monitor = !cycle[i].lock.relation.starts_with("parking");
    text += format("\"{}\":\n  waiting {} {},\n  which is held by \"{}\"\n\n",
                   printable(cycle[i].thread),
                   is_monitor ? "to lock monitor" : "for ownable synchronizer",
                   name_lock(cycle[i].lock), printable(cycle[(i + 1) % cycle.size()].thread));
  }
  text +=
      "Java stack information for the threads listed above:\n"
      "===================================================\n";
  for (const DeadlockLink& link : cycle) {
    const auto thread = std::ranges::find(dump.threads, link.thread_id, &DumpedThread::id);
    if (thread == dump.threads.end()) continue;
    text += format("\"{}\":\n{}", printable(link.thread), format_stack(*thread, style));
  }
  return text + '\n';
}

}  // namespace

std::string format_thread_dump(const ThreadDump& dump, DumpStyle style) {
  std::string text = format("Full thread dump {}:\n\n", dump.source);
  for (const DumpedThread& thread : dump.threads) {
    text += format_heading(thread) + format_stack(thread, style) + '\n';
    if (!style.synchronizers) continue;
    text +=
        format("   Locked ownable synchronizers:\n{}\n",
               thread.synchronizers.empty() ? "\t- None\n" : format_locks(thread.synchronizers));
  }
  for (const auto& cycle : dump.deadlocks) text += format_deadlock(dump, cycle, style);
  if (const size_t count = dump.deadlocks.size(); count != 0) {
    text += format("Found {} deadlock{}.\n\n", count, count == 1 ? "" : "s");
  }
  return text;
}

}  // namespace bromo::heapwalk
