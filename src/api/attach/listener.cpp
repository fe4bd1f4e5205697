// One thread serves one request at a time. A client that stalls loses its turn.
#include "api/attach/listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

#include "api/attach/protocol.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/os.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/frames/exceptions.h"
#include "runtime/threads/java_threads.h"

namespace bromo::attach {
namespace {

constexpr timeval kPatience{.tv_sec = 10};

constinit int listening_socket = -1;

std::string socket_path() { return format("/tmp/.java_pid{}", getpid()); }

bool is_trusted(uid_t user) { return user == geteuid() || user == 0; }

// A client connects as soon as it sees the name, so that comes last. -1 on failure.
int open_socket() {
  const std::string unready = socket_path() + ".tmp";
  sockaddr_un address{.sun_family = AF_UNIX};
  unready.copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(unready.c_str());
  const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(server, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      chmod(unready.c_str(), S_IRUSR | S_IWUSR) == 0 &&
      chown(unready.c_str(), geteuid(), getegid()) == 0 && ::listen(server, SOMAXCONN) == 0 &&
      rename(unready.c_str(), socket_path().c_str()) == 0) {
    return server;
  }
  warn("cannot create {}: {}", socket_path(), std::strerror(errno));
  unlink(unready.c_str());
  close(server);
  return -1;
}

// -1 if there is none after all.
int accept_client(int server) {
  const int client = accept4(server, nullptr, nullptr, SOCK_CLOEXEC);
  if (client < 0) {
    constexpr useconds_t kRest = 100'000;  // The process may be out of descriptors.
    usleep(kRest);
    return -1;
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  const auto limit_waiting = [&](int option) {
    return setsockopt(client, SOL_SOCKET, option, &kPatience, sizeof kPatience) == 0;
  };
  if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !is_trusted(peer.uid) ||
      !limit_waiting(SO_RCVTIMEO) || !limit_waiting(SO_SNDTIMEO)) {
    close(client);
    return -1;
  }
  return client;
}

void serve(Thread& thread) {
  int server = load_acquire(listening_socket);
  const BlockedScope blocked{thread, ThreadState::kNative};
  while (true) {
    if (const int latest = load_acquire(listening_socket); latest != server) {
      close(std::exchange(server, latest));
    }
    const int client = accept_client(server);
    if (client < 0) continue;
    if (const auto request = receive_request(client)) {
      const auto run = [&] {
        const RunningScope running{thread};
        return perform(thread, *request);
      };
      send_reply(client, run());
    }
    close(client);
  }
}

}  // namespace

void remove_stale_socket() { unlink(socket_path().c_str()); }

bool is_requested() {
  const auto exists = [](const char* folder) {
    struct stat file{};
    return stat(format("{}/.attach_pid{}", folder, getpid()).c_str(), &file) == 0 &&
           is_trusted(file.st_uid);
  };
  return !options().disable_attach && (exists(".") || exists("/tmp"));
}

void listen(Thread& thread) {
  const int earlier = load_acquire(listening_socket);
  // What cleans /tmp may have taken it.
  if (earlier >= 0 && access(socket_path().c_str(), F_OK) == 0) return;
  const int server = open_socket();
  if (server < 0) return;
  store_release(listening_socket, server);
  if (earlier >= 0) {
    shutdown(earlier, SHUT_RDWR);
  } else if (!runtime::start_service_thread(thread, "Attach Listener", serve)) {
    warn("cannot listen for tools: {}",
         runtime::describe_exception(thread.take_exception().peek()));
    remove_socket();
    close(atomic_exchange(listening_socket, -1));
  }
}

void remove_socket() {
  if (load_acquire(listening_socket) >= 0) remove_stale_socket();
}

}  // namespace bromo::attach
