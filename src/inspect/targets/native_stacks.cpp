#include "inspect/targets/native_stacks.h"

#include <elfutils/libdwfl.h>

#include <algorithm>

#include "base/format.h"
#include "base/os/native_symbols.h"
#include "layout/metadata/address_space.h"

namespace bromo::inspect {
namespace {

constexpr size_t kMaxFrames = 200;

// A process names its files; a core file has their build ids too, which other versions fail.
int find_file(Dwfl_Module* module, void** user_data, const char* name, Dwarf_Addr base, char** path,
              Elf** elf) {
  const unsigned char* id = nullptr;
  GElf_Addr id_address = 0;
  const bool has_id = dwfl_module_build_id(module, &id, &id_address) > 0;
  return (has_id ? dwfl_build_id_find_elf : dwfl_linux_proc_find_elf)(module, user_data, name, base,
                                                                      path, elf);
}

constexpr Dwfl_Callbacks kCallbacks{.find_elf = find_file,
                                    .find_debuginfo = dwfl_standard_find_debuginfo};

int add_frame(Dwfl_Frame* frame, void* argument) {
  auto& places = *static_cast<std::vector<Address>*>(argument);
  Dwarf_Addr pc = 0;
  bool is_newest = false;
  if (!dwfl_frame_pc(frame, &pc, &is_newest) || code_at(pc) != nullptr) return DWARF_CB_ABORT;
  places.push_back(is_newest ? pc : pc - 1);  // A call can be the last of its function.
  return places.size() < kMaxFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

}  // namespace

NativeStacks::NativeStacks(Target& target)
    : caveats_{target.caveats}, session_{dwfl_begin(&kCallbacks)} {
  if (!target.report_to(*session_)) {
    caveats_.push_back(format("Native frames cannot be read: {}.", dwfl_errmsg(-1)));
  }
}

NativeStacks::~NativeStacks() { dwfl_end(session_); }

std::vector<std::string> NativeStacks::frames_of(int os_id) const {
  std::vector<Address> places;
  dwfl_getthread_frames(session_, os_id, add_frame, &places);
  std::vector<std::string> frames;
  for (const Address pc : places) frames.push_back(describe(pc));
  return frames;
}

std::string NativeStacks::describe(Address pc) const {
  Dwfl_Module* module = dwfl_addrmodule(session_, pc);
  if (module == nullptr) return format("{:#x}", pc);
  Dwarf_Addr base = 0;
  const std::string_view path =
      dwfl_module_info(module, nullptr, &base, nullptr, nullptr, nullptr, nullptr, nullptr);
  const std::string_view file = path.substr(path.rfind('/') + 1);
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = dwfl_module_addrinfo(module, pc, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name != nullptr) return format("{}+{:#x} ({})", readable_symbol(name), offset, file);
  if (GElf_Addr bias = 0; dwfl_module_getelf(module, &bias) == nullptr) {
    const std::string caveat =
        format("{} is missing or of another version, so its frames have no names.", path);
    if (std::ranges::count(caveats_, caveat) == 0) caveats_.push_back(caveat);
  }
  return format("{}+{:#x}", file, pc - base);
}

}  // namespace bromo::inspect
