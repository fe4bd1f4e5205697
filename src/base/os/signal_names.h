// The names of signals, which the C library gives only from version 2.32.
#pragma once

namespace bromo {

// Returns the name without "SIG", or "" for a number that has none.
const char* signal_name(int signal);

}  // namespace bromo
