// A process or a core file: memory and registers, with nothing known yet of what they mean.
#pragma once

#include <sys/procfs.h>

#include <memory>
#include <string>

#include "heapwalk/objects/memory.h"

struct Dwfl;

namespace bromo::inspect {

class Target : Immovable {
 public:
  virtual ~Target() = default;

  // False if any of it is missing.
  virtual bool read(Address from, void* to, size_t bytes) = 0;
  // Makes whole pages readable at their own address here, if that takes no copy.
  virtual bool map(Address /*start*/, size_t /*bytes*/) { return false; }

  // A process stands still from the first until the second, or until this one ends.
  virtual void hold() {}
  virtual void release() {}
  // Whether it moves on when it is released.
  virtual bool is_running() const { return false; }

  // Tells elfutils of its libraries and threads, while it is held. False on failure.
  virtual bool report_to(Dwfl& session) = 0;

  std::string name;  // "process 123", or the path.
  std::vector<heapwalk::ThreadRegisters> threads;
  std::optional<size_t> resident_bytes;
  heapwalk::Caveats caveats;
};

// Each fails with the cause.
std::unique_ptr<Target> open_process(int id);
std::unique_ptr<Target> open_core(const std::string& path);

// Nothing unless the text is a number. A core file with such a name needs a "./".
std::optional<int> parse_process_id(std::string_view text);
// The value of a line of /proc/PID/status; empty if there is none.
std::string process_status(int id, std::string_view key);

inline std::unique_ptr<Target> open_target(const std::string& name) {
  const auto id = parse_process_id(name);
  return id ? open_process(*id) : open_core(name);
}

heapwalk::ThreadRegisters decode_registers(int os_id, const elf_gregset_t& registers);
extern const uint16_t kElfMachine;

}  // namespace bromo::inspect
