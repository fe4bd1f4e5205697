// The one place where a layer gets the functions that it needs of later layers.
//
// The hooks that come and go with a tool or an option are set elsewhere: threads/tool_hooks.h, the
// profiler's, the application cache's and those of -Xcheck:jni.
#pragma once

namespace bromo::vm {

// Call this before any layer starts.
void connect_layers();

}  // namespace bromo::vm
