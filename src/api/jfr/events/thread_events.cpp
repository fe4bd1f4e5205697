// The start and end of platform threads, and what each has used. The library reports virtual ones.
#include "api/diagnostics/inspection.h"
#include "api/jfr/events/execution_samples.h"
#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/live_threads.h"
#include "api/jfr/events/periodic.h"
#include "base/options/options.h"
#include "base/os/machine.h"
#include "heap/allocation.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

// With the parent's stack.
void on_launch(Thread& parent, Handle child) {
  emit(parent, Type::kThreadStart, Interval::now(),
       {{"eventThread", JavaThread{child.peek()}},
        {"thread", JavaThread{child.peek()}},
        {"parentThread", JavaThread{parent.current_thread}}});
}

void on_start(Thread& thread, bool was_attached) {
  add_live_thread(thread);
  if (was_attached)
    emit(thread, Type::kThreadStart, Interval::now(),
         {{"thread", JavaThread{thread.carrier_thread}}});
}

void on_reserved_stack(Thread& thread, const Method& method) {
  emit(thread, Type::kReservedStackActivation, Interval::now(), {{"method", &method}});
}

// As shares of all processors, since the thread's last report.
void report_cpu_load(LiveThread& thread, uint32_t processors, Interval now) {
  const CpuUse use{os::thread_cpu_nanos(thread.os_id, os::CpuTime::kUser),
                   os::thread_cpu_nanos(thread.os_id, os::CpuTime::kUserAndSystem), now.end};
  const CpuUse before = std::exchange(thread.reported, use);
  const int64_t total = use.total_nanos - before.total_nanos;
  if (total < os::kNanosPerMilli || use.at_nanos <= before.at_nanos) return;
  // The system counts user time more coarsely.
  const int64_t user = std::clamp<int64_t>(use.user_nanos - before.user_nanos, 0, total);
  const double available =
      static_cast<double>(std::max(total, use.at_nanos - before.at_nanos)) * processors;
  emit(Type::kThreadCPULoad, now,
       {{"eventThread", JavaThread{Handle{thread.object}.peek()}},
        {"user", static_cast<double>(user) / available},
        {"system", static_cast<double>(total - user) / available}});
}

void for_each_live_thread(Thread& self, FunctionRef<void(LiveThread&)> visit) {
  for (int64_t id = 0; visit_next_live_thread(id, visit);) self.poll();
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kJavaThreadStatistics,
     [](Thread&, Interval now) {
       const runtime::ThreadCounts counts = runtime::thread_counts();
       emit(Type::kJavaThreadStatistics, now,
            {{"activeCount", counts.live},
             {"daemonCount", counts.daemons},
             {"accumulatedCount", counts.started},
             {"peakCount", counts.peak}});
     }},
    {Type::kThreadAllocationStatistics,
     [](Thread& self, Interval now) {
       for_each_live_thread(self, [&](const LiveThread& each) {
         const Ref object = Handle{each.object}.peek();
         if (const Thread* thread = runtime::thread_behind(object))
           emit(Type::kThreadAllocationStatistics, now,
                {{"allocated", heap::allocated_bytes(*thread)}, {"thread", JavaThread{object}}});
       });
     }},
    {Type::kThreadCPULoad,
     [](Thread& self, Interval now) {
       const uint32_t processors = available_processors(options());
       for_each_live_thread(self,
                            [&](LiveThread& each) { report_cpu_load(each, processors, now); });
     }},
    {Type::kThreadDump,
     [](Thread& self, Interval now) {
       emit(Type::kThreadDump, now, {{"result", diagnostics::print_threads(self, false)}});
     }},
};

}  // namespace

// Other threads' events may yet name it, as a monitor's last owner.
void report_thread_end(Thread& thread) {
  const JavaThread self{thread.carrier_thread};
  const int64_t id = runtime::thread_id_of(self.object);
  if (is_recording()) {
    collect_samples();
    if (int64_t before = id - 1; is_enabled(Type::kThreadCPULoad)) {
      visit_next_live_thread(before, [&](LiveThread& each) {
        if (before == id) report_cpu_load(each, options().processor_count, Interval::now());
      });
    }
    key_of(StoreLock{}, self);
    emit(thread, Type::kThreadEnd, Interval::now(), {{"thread", self}});
  }
  remove_live_thread(thread);
  set_excluded(id, false);
}

void connect_thread_events(RecorderHooks& hooks) {
  hooks.thread_launched = on_launch;
  hooks.thread_started = on_start;
  hooks.reserved_stack_opened = on_reserved_stack;
}

PeriodicEvents thread_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
