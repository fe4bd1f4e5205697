#include "inspect/targets/attach_client.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/os/os.h"
#include "base/text.h"
#include "inspect/io/terminal.h"
#include "inspect/targets/target.h"

namespace bromo::inspect {
namespace {

constexpr int64_t kOpenPatienceNanos = 10 * os::kNanosPerSecond;
constexpr timeval kReplyPatience{.tv_sec = 60};

// Without a handler, the signal would end the process.
bool handles_quit(int process) {
  const uint64_t caught = std::strtoull(process_status(process, "SigCgt").c_str(), nullptr, 16);
  return (caught >> (SIGQUIT - 1) & 1) != 0;
}

}  // namespace

// A process in a container has a /tmp and an id of its own.
AttachClient::AttachClient(int process) : process_{process} {
  const std::string ids = process_status(process, "NSpid");
  const std::string own_id = ids.substr(ids.rfind('\t') + 1);
  const std::string folder = format("/proc/{}/root/tmp", process);
  socket_path_ = format("{}/.java_pid{}", folder, own_id);
  const auto is_open = [&] { return access(socket_path_.c_str(), F_OK) == 0; };
  if (process_status(process, "State").starts_with('T')) fail("process {} is stopped", process);
  if (is_open()) return;

  const std::string request = format("{}/.attach_pid{}", folder, own_id);
  const int file = open(request.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) fail("cannot create {}: {}", request, std::strerror(errno));
  close(file);
  if (handles_quit(process) && kill(process, SIGQUIT) == 0) {
    constexpr useconds_t kPollMicros = 5'000;
    const int64_t deadline = os::deadline_after(kOpenPatienceNanos);
    while (!is_open() && os::monotonic_nanos() < deadline) usleep(kPollMicros);
  }
  unlink(request.c_str());
  if (!is_open()) {
    fail("process {} does not answer. It is hung, or has -XX:+DisableAttachMechanism", process);
  }
}

std::string AttachClient::run(const std::string& command) const {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path_.copy(address.sun_path, sizeof address.sun_path - 1);
  const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &kReplyPatience, sizeof kReplyPatience);
  const std::string request = format("1{0}jcmd{0}{1}{0}{0}{0}", '\0', command);
  if (connect(server, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      send(server, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
    fail("cannot reach process {}, which may have ended: {}", process_, std::strerror(errno));
  }

  std::string reply;
  char buffer[16 * kKiB];
  for (ssize_t count = 0; (count = recv(server, buffer, sizeof buffer, 0)) != 0;) {
    if (count < 0) fail("process {} did not answer: {}", process_, std::strerror(errno));
    reply.append(buffer, count);
  }
  close(server);
  if (reply.starts_with("0\n")) return reply.substr(2);
  // After the status comes an exception, whose message says it all.
  const std::vector<std::string_view> lines = split(reply, '\n');
  if (lines.size() < 2) fail("process {} ended the connection", process_);
  const size_t colon = lines[1].find(": ");
  fail_with(colon == std::string_view::npos ? lines[1] : lines[1].substr(colon + 2));
}

}  // namespace bromo::inspect
