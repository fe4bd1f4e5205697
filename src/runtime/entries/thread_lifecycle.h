// Starting, attaching and ending Java threads.
#pragma once

#include <string_view>

#include "threads/thread.h"

namespace bromo::runtime {

Throws<void> start_thread(Thread& thread, Handle java_thread);

// Makes the first thread groups, and the Java thread "main" for the thread that boots the VM.
Throws<void> create_main_thread(Thread& thread);

// Gives a thread fresh from `Thread::attach` its Java thread. A null `name` lets the library choose
// one; a null `group` is the main group. After a failure, the caller clears the exception and calls
// `Thread::detach`.
Throws<void> attach_java_thread(Thread& thread, const char* name, Handle group, bool is_daemon);

// Reports a pending exception as uncaught, ends the Java thread, releases its monitors, and calls
// `Thread::detach`. The thread is running and has no Java frames.
void detach_java_thread(Thread& thread);

// Starts a daemon in the system group that runs `body` in the running state.
Throws<void> start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&));

// Like `start_service_thread`, with a Java thread that the caller has made.
Throws<void> start_daemon_thread(Thread& thread, Handle java_thread, void (*body)(Thread&));

}  // namespace bromo::runtime
