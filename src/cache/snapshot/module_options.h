// What the module options of the command line mean for the snapshot's boot layer.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// Whether resolving modules with the given options would yield the layer that the VM's records now
// describe.
bool module_options_keep_boot_layer();

// Adds the reads, exports, opens and native access of the options to the snapshot's boot layer,
// which the library only does for a layer that it has resolved itself.
Throws<void> apply_module_options(Thread& thread);

}  // namespace bromo::cache
