/* Native half of ThreadControl.java. */
#include <signal.h>

#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_ThreadControl_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static _Atomic(jthread) watched;
static char events[1024];
static atomic_int dumps;
static jint count;

static const char *group_name(jthreadGroup group) {
  jvmtiThreadGroupInfo info = {.name = "none"};
  if (group) MUST(GetThreadGroupInfo, group, &info);
  return info.name;
}

NATIVE(void, describe, jthread thread) {
  jvmtiThreadInfo info;
  jint state;
  MUST(GetThreadInfo, thread, &info);
  MUST(GetThreadState, thread, &state);
  SAY("%s: state %#x, priority %d, daemon %d, in %s, has a loader %d", info.name, state, info.priority, info.is_daemon,
      group_name(info.thread_group), info.context_class_loader != NULL);
}

NATIVE(void, groups, jthreadGroup group) {
  jthreadGroup *groups;
  jthread *threads;
  jint thread_count;
  jvmtiThreadGroupInfo info;
  MUST(GetTopThreadGroups, &count, &groups);
  MUST(GetThreadGroupInfo, group, &info);
  SAY("%d at the top: %s; %s is in %s, up to priority %d", count, group_name(groups[0]), info.name, group_name(info.parent), info.max_priority);
  MUST(GetThreadGroupChildren, group, &thread_count, &threads, &count, &groups);
  SAY("%d threads: %s; %d groups: %s", thread_count, thread_name(threads[0]), count, group_name(groups[0]));
  TRY(GetThreadGroupInfo, NULL, &info);

  int found = 0;
  jvmtiStackInfo *stacks;
  MUST(GetAllThreads, &count, &threads);
  for (int i = 0; i < count; i++) found += !strcmp(thread_name(threads[i]), "sleeper");
  MUST(GetAllStackTraces, 1, &stacks, &count);
  for (int i = 0; i < count; i++)
    if (!strcmp(thread_name(stacks[i].thread), "sleeper"))
      SAY("listed %d, in %s@%ld", found, method_name(stacks[i].frame_buffer->method), stacks[i].frame_buffer->location);
}

NATIVE(void, stacks, jthread thread) {
  jvmtiFrameInfo frames[50];
  jvmtiStackInfo *stacks;
  jint depth;
  MUST(GetThreadListStackTraces, 2, (jthread[]) {thread, thread}, 2, &stacks);
  for (int i = 0; i < stacks[1].frame_count; i++) SAY("  in %s", method_name(stacks[1].frame_buffer[i].method));
  TRY(GetFrameCount, thread, &depth);
  if (stacks->frame_count == 0) return;
  MUST(GetStackTrace, thread, 0, 50, frames, &count);
  jmethodID oldest = frames[count - 1].method;
  SAY("all %d", count == depth);
  /* HotSpot 25 crashes on a negative depth in an unmounted thread. */
  MUST(GetStackTrace, thread, J(IsVirtualThread, thread) ? depth - 1 : -1, 50, frames, &count);
  SAY("from the bottom %d %d", count, frames->method == oldest);
  MUST(GetFrameLocation, thread, 1, &frames->method, &frames->location);
  SAY("the caller is %s@%ld", method_name(frames->method), frames->location);
  TRY(GetStackTrace, thread, depth, 1, frames, &count);
  TRY(GetStackTrace, thread, 0, -1, frames, &count);
  TRY(GetFrameLocation, thread, depth, &frames->method, &frames->location);
  TRY(GetLocalInt, thread, 0, 0, &count);
  TRY(PopFrame, thread);
}

NATIVE(void, monitors, jthread thread, jobject lock) {
  jobject contended, *owned;
  jvmtiMonitorStackDepthInfo *depths;
  jvmtiFrameInfo holder;
  jvmtiMonitorUsage usage;
  MUST(GetCurrentContendedMonitor, thread, &contended);
  MUST(GetOwnedMonitorInfo, thread, &count, &owned);
  MUST(GetOwnedMonitorStackDepthInfo, thread, &count, &depths);
  MUST(GetFrameLocation, thread, depths->stack_depth, &holder.method, &holder.location);
  SAY("contends %d, owns %d, since %s", J(IsSameObject, contended, lock), count, method_name(holder.method));
  MUST(GetObjectMonitorUsage, lock, &usage);
  SAY("owner %s, %d times; %d entering, %d waiting", thread_name(usage.owner), usage.entry_count, usage.waiter_count, usage.notify_waiter_count);
}

NATIVE(void, suspendList, jboolean suspend, jobjectArray array) {
  jthread threads[] = {J(GetObjectArrayElement, array, 0), J(GetObjectArrayElement, array, 1), self};
  jvmtiError results[3];
  if (suspend) MUST(SuspendThreadList, 3, threads, results);
  else MUST(ResumeThreadList, 3, threads, results);
  SAY("suspend %d: %s %s %s", suspend, error_name(results[0]), error_name(results[1]), error_name(results[2]));
}

NATIVE(void, suspendVirtual, jboolean suspend, jthread except) {
  TRY(SuspendAllVirtualThreads, 1, (jthread[]) {self});
  if (suspend) MUST(SuspendAllVirtualThreads, 1, &except);
  else MUST(ResumeAllVirtualThreads, 0, NULL);
}

NATIVE(void, setLocal, jthread thread, jint value) { TRY(SetLocalInt, thread, 0, 0, value); }
NATIVE(void, returnFrom, jthread thread, jint value) { TRY(ForceEarlyReturnInt, thread, value); }
NATIVE(void, stop, jthread thread, jobject exception) { MUST(StopThread, thread, exception); }
NATIVE(void, interrupt, jthread thread) { MUST(InterruptThread, thread); }

NATIVE(void, breakIn, jstring name) {
  jmethodID method = find_method(self, text_of(env, name));
  jlocation first, last;
  MUST(GetMethodLocation, method, &first, &last);
  MUST(SetBreakpoint, method, last);
}

CALLBACK(on_breakpoint, jmethodID method, jlocation location) {
  SAY("%s is at %s@%ld", thread_name(thread), method_name(method), location);
  MUST(ClearBreakpoint, method, location);
}

static void JNICALL agent_main(jvmtiEnv *jvmti, JNIEnv *env, void *argument) {
  jthread thread;
  jrawMonitorID monitor;
  MUST(GetCurrentThread, &thread);
  Java_ThreadControl_describe(env, NULL, thread);
  SAY("with %s", (char *) argument);
  MUST(CreateRawMonitor, "own", &monitor);
  TRY(RawMonitorNotify, monitor);
  MUST(RawMonitorEnter, monitor);
  TRY(RawMonitorNotify, monitor);
  TRY(DestroyRawMonitor, monitor);
  TRY(RawMonitorEnter, NULL);
}

NATIVE(void, runAgent, jthread thread) {
  TRY(RunAgentThread, thread, agent_main, NULL, 11);
  MUST(RunAgentThread, thread, agent_main, "an argument", 7);
}

/* The watched thread's events are printed together, when it is over. */
NATIVE(void, watch, jthread thread) {
  if (!thread) SAY("events:%s", events);
  events[0] = 0;
  watched = J(NewGlobalRef, thread);
}

static void note(JNIEnv *env, jthread thread, const char *event, long detail) {
  if (watched && J(IsSameObject, thread, watched)) sprintf(events + strlen(events), " %s %ld,", event, detail);
}

static void note_monitor(JNIEnv *env, jthread thread, jobject object, const char *event, long detail) {
  if (!strcmp(class_name(J(GetObjectClass, object)), "Ljava/lang/Object;")) note(env, thread, event, detail);
}

CALLBACK(on_start) { note(env, thread, "start", 0); }
CALLBACK(on_end) { note(env, thread, "end", 0); }
CALLBACK(on_virtual_start) { note(env, thread, "start", 1); }
CALLBACK(on_virtual_end) { note(env, thread, "end", 1); }
CALLBACK(on_contended, jobject object) { note_monitor(env, thread, object, "contended", 0); }
/* Whether the end of a wait also counts as entering is left open. */
CALLBACK(on_entered, jobject object) { if (!strstr(events, "wait")) note_monitor(env, thread, object, "entered", 0); }
CALLBACK(on_wait, jobject object, jlong timeout) { note_monitor(env, thread, object, "wait", timeout); }
CALLBACK(on_waited, jobject object, jboolean timed_out) { note_monitor(env, thread, object, "waited", timed_out); }

static void JNICALL on_dump(jvmtiEnv *jvmti) { dumps++; }

/* The signal also prints a thread dump, which goes nowhere. */
NATIVE(void, dumpData) {
  int output = dup(1);
  dup2(fileno(fopen("/dev/null", "w")), 1);
  kill(getpid(), SIGQUIT);
  while (!dumps) usleep(1000);
  dup2(output, 1);
  SAY("data dumps %d", dumps);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {
      .can_suspend = 1, .can_signal_thread = 1, .can_support_virtual_threads = 1, .can_get_owned_monitor_info = 1,
      .can_get_owned_monitor_stack_depth_info = 1, .can_get_current_contended_monitor = 1, .can_get_monitor_info = 1,
      .can_generate_monitor_events = 1, .can_access_local_variables = 1, .can_force_early_return = 1, .can_pop_frame = 1,
      .can_generate_breakpoint_events = 1};
  jvmtiEventCallbacks callbacks = {
      .ThreadStart = on_start, .ThreadEnd = on_end, .VirtualThreadStart = on_virtual_start, .VirtualThreadEnd = on_virtual_end,
      .MonitorContendedEnter = on_contended, .MonitorContendedEntered = on_entered, .MonitorWait = on_wait,
      .MonitorWaited = on_waited, .Breakpoint = on_breakpoint, .DataDumpRequest = on_dump};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  ENABLE(THREAD_START, NULL);
  ENABLE(THREAD_END, NULL);
  ENABLE(VIRTUAL_THREAD_START, NULL);
  ENABLE(VIRTUAL_THREAD_END, NULL);
  ENABLE(MONITOR_CONTENDED_ENTER, NULL);
  ENABLE(MONITOR_CONTENDED_ENTERED, NULL);
  ENABLE(MONITOR_WAIT, NULL);
  ENABLE(MONITOR_WAITED, NULL);
  ENABLE(BREAKPOINT, NULL);
  ENABLE(DATA_DUMP_REQUEST, NULL);
  return JNI_OK;
}
