// dladdr knows only exported names, so this file also reads the library's own symbol table.
#include "base/os/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

#include "base/format.h"

namespace bromo {
namespace {

std::string name_in_symbol_table(Address elf, Address offset) {
  const auto& header = *at_address<const Elf64_Ehdr>(elf);
  const std::span sections{at_address<const Elf64_Shdr>(elf + header.e_shoff), header.e_shnum};
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    const char* names = at_address<const char>(elf + sections[section.sh_link].sh_offset);
    for (const Elf64_Sym& symbol : std::span{at_address<const Elf64_Sym>(elf + section.sh_offset),
                                             section.sh_size / sizeof(Elf64_Sym)}) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS && offset - symbol.st_value < symbol.st_size) {
        return format("{}+{:#x} ", readable_symbol(names + symbol.st_name),
                      offset - symbol.st_value);
      }
    }
  }
  return {};
}

std::string name_in_file(const char* path, Address offset) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const auto bytes = static_cast<size_t>(lseek(file, 0, SEEK_END));
  void* elf = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (elf == MAP_FAILED) return {};
  std::string name = name_in_symbol_table(address_of(elf), offset);
  munmap(elf, bytes);
  return name;
}

}  // namespace

std::string readable_symbol(const char* symbol) {
  char* demangled = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : symbol;
  std::free(demangled);
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at; (at = name.find(kAnonymous)) != std::string::npos;) {
    name.erase(at, kAnonymous.size());
  }
  return name.substr(0, name.find('('));
}

std::string describe_native_address(Address address) {
  Dl_info library{};
  if (dladdr(at_address<void>(address), &library) == 0) return {};
  const Address offset = address - address_of(library.dli_fbase);
  const std::string_view path = library.dli_fname;
  return format("{}({}+{:#x})", name_in_file(library.dli_fname, offset),
                path.substr(path.rfind('/') + 1), offset);
}

std::string native_function_name(Address address) {
  const std::string place = describe_native_address(address);
  if (place.empty()) return "unknown";
  const size_t start = place.starts_with('(') ? 1 : 0;
  return place.substr(start, place.find("+0x") - start);
}

}  // namespace bromo
