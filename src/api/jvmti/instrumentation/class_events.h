// Showing classes to agents as they are loaded or redefined.
#pragma once

#include "threads/tool_hooks.h"

namespace bromo::jvmti {

// Passes the bytes through each agent's ClassFileLoadHook: first the agents that cannot
// retransform, which a retransformation leaves out, and then the others.
void transform_class_file(Thread& thread, ClassFileChange& change, const Class* redefined,
                          bool is_retransformation);

// Code that an agent has put into a named module must be able to call the agent's classes.
void let_module_read_agents(Thread& thread, const Class& type);

}  // namespace bromo::jvmti
