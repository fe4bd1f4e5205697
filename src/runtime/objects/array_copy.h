#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// System.arraycopy, with all its checks. A long copy polls for safepoints.
Throws<void> copy_array(Thread& thread, Handle source, int32_t source_index, Handle target,
                        int32_t target_index, int32_t length);

}  // namespace bromo::runtime
