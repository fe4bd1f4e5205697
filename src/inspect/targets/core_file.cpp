// Reads a core file of the kernel's or of gdb's. It needs no other file of the process.
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "inspect/io/terminal.h"
#include "inspect/targets/target.h"
#include "target/isa.h"

namespace bromo::inspect {
namespace {

class CoreFile final : public Target {
 public:
  explicit CoreFile(const std::string& path)
      : file_{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)} {
    name = path;
    struct stat status{};
    if (file_ < 0 || fstat(file_, &status) != 0)
      fail("cannot open {}: {}", path, std::strerror(errno));
    file_bytes_ = status.st_size;
    elf_version(EV_CURRENT);
    if (S_ISREG(status.st_mode)) elf_ = elf_begin(file_, ELF_C_READ_MMAP, nullptr);
    GElf_Ehdr header{};
    if (gelf_getehdr(elf_, &header) == nullptr || header.e_type != ET_CORE) {
      fail("{} is not a core file or a heap dump, or is a compressed core file", path);
    }
    if (header.e_machine != kElfMachine) {
      fail("{} comes from another kind of processor than " BROMO_OS_ARCH
           ": read it with the bromo of the JDK that wrote it",
           path);
    }
    read_segments();
  }

  ~CoreFile() override {
    elf_end(elf_);
    close(file_);
  }

  bool read(Address from, void* to, size_t bytes) override {
    for (auto* next = static_cast<char*>(to); bytes != 0;) {
      const GElf_Phdr* segment = segment_at(from);
      if (segment == nullptr) return false;
      const size_t offset = from - segment->p_vaddr;
      const bool is_stored = offset < segment->p_filesz;
      const size_t count =
          std::min(bytes, (is_stored ? segment->p_filesz : segment->p_memsz) - offset);
      if (is_stored) {
        const ssize_t done =
            pread(file_, next, count, static_cast<off_t>(segment->p_offset + offset));
        if (done != static_cast<ssize_t>(count)) return false;
      } else {
        // The kernel leaves out writable memory that was never touched.
        if ((segment->p_flags & PF_W) == 0) return false;
        std::memset(next, 0, count);
      }
      from += count;
      next += count;
      bytes -= count;
    }
    return true;
  }

  // gdb does not align its segments in the file.
  bool map(Address start, size_t bytes) override {
    const GElf_Phdr* segment = segment_at(start);
    if (segment == nullptr || start - segment->p_vaddr + bytes > segment->p_filesz) return false;
    const size_t offset = segment->p_offset + (start - segment->p_vaddr);
    return offset % getpagesize() == 0 && offset < file_bytes_ && bytes <= file_bytes_ - offset &&
           mmap(at_address<void>(start), bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, file_,
                static_cast<off_t>(offset)) != MAP_FAILED;
  }

  bool report_to(Dwfl& session) override {
    return dwfl_core_file_report(&session, elf_, nullptr) >= 0 &&
           dwfl_report_end(&session, nullptr, nullptr) == 0 &&
           dwfl_core_file_attach(&session, elf_) >= 0;
  }

 private:
  void read_segments() {
    size_t count = 0;
    size_t needed_bytes = 0;
    elf_getphdrnum(elf_, &count);
    GElf_Phdr segment{};
    for (int index = 0;
         index < static_cast<int>(count) && gelf_getphdr(elf_, index, &segment) != nullptr;
         ++index) {
      if (segment.p_filesz != 0)
        needed_bytes = std::max(needed_bytes, segment.p_offset + segment.p_filesz);
      if (segment.p_type == PT_LOAD) segments_.push_back(segment);
      if (segment.p_type == PT_NOTE) read_notes(segment);
    }
    if (segments_.empty()) fail("{} is cut short or damaged: it lists no memory", name);
    std::ranges::sort(segments_, {}, &GElf_Phdr::p_vaddr);
    if (needed_bytes > file_bytes_) {
      caveats.push_back(
          format("{} is cut short: it has {:L} of {:L} bytes.", name, file_bytes_, needed_bytes));
    }
  }

  void read_notes(const GElf_Phdr& segment) {
    Elf_Data* notes = elf_getdata_rawchunk(elf_, static_cast<int64_t>(segment.p_offset),
                                           segment.p_filesz, ELF_T_NHDR);
    GElf_Nhdr note{};
    size_t owner = 0;
    size_t body = 0;
    for (size_t next = 0; (next = gelf_getnote(notes, next, &note, &owner, &body)) != 0;) {
      if (note.n_type != NT_PRSTATUS || note.n_descsz != sizeof(elf_prstatus)) continue;
      elf_prstatus status{};
      std::memcpy(&status, static_cast<const char*>(notes->d_buf) + body, sizeof status);
      threads.push_back(decode_registers(status.pr_pid, status.pr_reg));
    }
  }

  const GElf_Phdr* segment_at(Address address) const {
    const auto after = std::ranges::upper_bound(segments_, address, {}, &GElf_Phdr::p_vaddr);
    const bool is_inside =
        after != segments_.begin() && address - after[-1].p_vaddr < after[-1].p_memsz;
    return is_inside ? &after[-1] : nullptr;
  }

  int file_;
  size_t file_bytes_ = 0;
  Elf* elf_ = nullptr;
  std::vector<GElf_Phdr> segments_;  // By address.
};

}  // namespace

std::unique_ptr<Target> open_core(const std::string& path) {
  return std::make_unique<CoreFile>(path);
}

}  // namespace bromo::inspect
