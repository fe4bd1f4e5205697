// The socket through which tools attach. It does not exist until one asks for it.
#pragma once

#include "threads/thread.h"

namespace bromo::attach {

// Removes a socket that an earlier process with this id has left.
void remove_stale_socket();

// Whether a tool has sent the SIGQUIT that just came, to ask for the socket.
bool is_requested();

// Makes the socket unless it is there. Failures go to standard error.
void listen(Thread& thread);

// At exit.
void remove_socket();

}  // namespace bromo::attach
