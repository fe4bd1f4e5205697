// An assembler for a group of stubs that are installed together.
#pragma once

#include <string_view>

#include "code/installer.h"
#include "codegen/sequences/java_masm.h"
#include "threads/stubs.h"

namespace bromo::codegen {

class StubAssembler : public JavaMasm {
 public:
  // A stub starts here. `install` writes its address to `address`.
  void start_stub(Address& address) {
    align(16);
    entries_.push_back({&address, offset()});
  }

  // With the stack and the return address as on entry: as if the caller had called `function`.
  template <typename Function>
  void jump_to_runtime(Function* function, std::initializer_list<Source> arguments = {}) {
    prepare_runtime_call(Immediate::runtime_function(function), arguments);
    jump(stubs.call_runtime);
  }

  void install(CodeKind kind, std::string_view name) {
    emit_slow_paths();
    const Address start = code::install_stub(kind, name, code()).start();
    for (const Entry& entry : entries_) *entry.address = start + entry.offset;
  }

 private:
  struct Entry {
    Address* address;
    uint32_t offset;
  };

  std::vector<Entry> entries_;
};

}  // namespace bromo::codegen
