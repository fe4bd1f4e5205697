// Requests and replies as bytes on a client's socket.
#pragma once

#include <optional>

#include "api/attach/operations.h"

namespace bromo::attach {

// Nothing if the client stalls, hangs up, sends too much or speaks another version.
std::optional<Request> receive_request(int client);
void send_reply(int client, const Reply& reply);

}  // namespace bromo::attach
