#include "api/attach/protocol.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace bromo::attach {
namespace {

constexpr size_t kRequestFields = 5;  // The version, the operation and its arguments.
constexpr size_t kMaxRequestBytes = 256 * kKiB;
constexpr int kWrongVersion = 101;

}  // namespace

void send_reply(int client, const Reply& reply) {
  const std::string bytes = format("{}\n{}", reply.status, reply.text);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(client, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

std::optional<Request> receive_request(int client) {
  std::string bytes;
  while (std::ranges::count(bytes, '\0') < std::ptrdiff_t{kRequestFields}) {
    char buffer[4 * kKiB];
    const ssize_t count = recv(client, buffer, sizeof buffer, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 || bytes.size() > kMaxRequestBytes) return std::nullopt;
    bytes.append(buffer, count);
    if (bytes[0] != '1' || (bytes.size() > 1 && bytes[1] != 0)) {
      send_reply(client, {kWrongVersion, ""});
      return std::nullopt;
    }
  }
  const char* next = bytes.c_str() + sizeof "1";
  const auto take = [&] { return std::exchange(next, next + std::strlen(next) + 1); };
  return Request{take(), {take(), take(), take()}};
}

}  // namespace bromo::attach
