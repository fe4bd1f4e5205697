// The functions that a program which embeds the VM may pass as options (JNI specification, "The
// Invocation API").
#pragma once

#include <cstdarg>
#include <cstdio>

namespace bromo {

struct EmbedderHooks {
  int (*vfprintf)(std::FILE* stream, const char* pattern, va_list arguments);
  void (*exit)(int status);
  void (*abort)();
};

inline EmbedderHooks embedder_hooks;

}  // namespace bromo
