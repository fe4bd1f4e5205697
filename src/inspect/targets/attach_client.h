// Runs diagnostic commands in a live VM, as `jcmd` does.
#pragma once

#include <string>

namespace bromo::inspect {

class AttachClient {
 public:
  // Has the VM open its socket. Each of these two fails with the cause.
  explicit AttachClient(int process);
  std::string run(const std::string& command) const;

 private:
  int process_;
  std::string socket_path_;
};

}  // namespace bromo::inspect
