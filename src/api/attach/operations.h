// The requests of version 1 of the attach protocol.
#pragma once

#include <array>
#include <string>

#include "threads/thread.h"

namespace bromo::attach {

struct Request {
  std::string operation;
  std::array<std::string, 3> arguments;  // Empty if unused.
};

struct Reply {
  int status;  // 0 for success.
  std::string text;
};

Reply perform(Thread& thread, const Request& request);

}  // namespace bromo::attach
