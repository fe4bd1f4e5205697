// The one place where a layer gets the functions that it needs of later layers.
//
// Not here are the hooks that come and go with a tool or an option: threads/tool_hooks.h, the
// profiler's, the application cache's and those of -Xcheck:jni.
#pragma once

namespace bromo::vm {

// Before any layer starts.
void connect_layers();

}  // namespace bromo::vm
