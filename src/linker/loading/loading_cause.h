// -Xlog:class+load+cause: the Java stack that made a class load.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Logs only the classes that -XX:LogClassLoadingCauseFor names.
void log_loading_cause(const Thread& thread, const Class& type);

}  // namespace bromo::linker
