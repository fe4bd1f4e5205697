// What the rest of the VM asks of JVMTI: loading agents, and taking them through its phases.
#pragma once

#include <jni.h>
#include <string>

#include "base/options/options.h"
#include "base/status.h"
#include "threads/thread.h"
#include "threads/watched_loading.h"

namespace bromo::jvmti {

// JavaVM::GetEnv, for a version of JVMTI.
jint create_environment(void** env, jint version);

// Calls Agent_OnLoad of each of `options().agents`, before anything else of the VM exists.
Status load_agents();
WatchedLoading watched_loading();

struct LoadedAgent {
  AgentOption option;
  std::string path;
  bool is_dynamic;
  int64_t start_nanos;  // Of its entry point.
  int64_t end_nanos;
};
std::vector<LoadedAgent> loaded_agents();

// --- On the running thread that boots the VM

void announce_core_library(Thread& thread);
void announce_modules(Thread& thread);
void announce_ready(Thread& thread);

// --- On any running Java thread

struct AttachOutcome {
  std::string failure;  // Why Agent_OnAttach was not called, if it was not.
  jint return_code = JNI_OK;
};

AttachOutcome attach_agent(Thread& thread, const AgentOption& agent);

void request_data_dump(Thread& thread);

// Posts the last events, and then calls Agent_OnUnload. Only the first caller does anything.
void announce_death(Thread& thread);

// Whether the program has to be warned of agents that are loaded into the running VM.
bool warns_of_dynamic_agents();

}  // namespace bromo::jvmti
