// The machine, the operating system and the process, from /proc (see proc(5)).
#include <dirent.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/diagnostics/memory_areas.h"
#include "api/jfr/events/periodic.h"
#include "base/text.h"
#include "layout/flight_chunk.h"

namespace bromo::jfr {
namespace {

std::string contents_of(const std::string& path) { return read_file(path).value_or(""); }

uint64_t to_number(std::string_view text) {
  return std::strtoull(std::string{text}.c_str(), nullptr, 10);
}

// What follows the key, and any colon, in each line that starts with it.
std::vector<std::string_view> values_of(std::string_view text, std::string_view key) {
  std::vector<std::string_view> values;
  for (std::string_view line : split(text, '\n')) {
    if (!consume(line, key) || line.find_first_of(": \t") != 0) continue;
    values.push_back(line.substr(std::min(line.size(), line.find_first_not_of(": \t"))));
  }
  return values;
}

std::string_view value_of(std::string_view text, std::string_view key) {
  const auto values = values_of(text, key);
  return values.empty() ? "" : values[0];
}

uint64_t bytes_in(std::string_view text, std::string_view key) {
  return to_number(value_of(text, key)) * kKiB;
}

// Guards the last readings.
constinit Mutex rates_mutex;

// A counter's growth in a second, since it was last read.
class Rate {
 public:
  std::optional<double> update(uint64_t count, int64_t ticks) {
    const uint64_t before = std::exchange(count_, count);
    const int64_t since = std::exchange(ticks_, ticks);
    if (since == 0 || ticks <= since || count < before) return std::nullopt;
    return static_cast<double>(count - before) * kTicksPerSecond /
           static_cast<double>(ticks - since);
  }

 private:
  uint64_t count_ = 0;
  int64_t ticks_ = 0;
};

void emit_cpu_load(Thread& /*thread*/, Interval now) {
  const MutexLock lock{rates_mutex};
  struct Seconds {
    double user, system, busy, all;
  };
  static constinit Seconds last{};
  constexpr size_t kIdle = 3;
  constexpr size_t kWaitingForIo = 4;
  constexpr size_t kColumnsBeforeGuests = 8;  // Guests' time is part of user time already.
  const std::string statistics = contents_of("/proc/stat");
  const auto columns = split(value_of(statistics, "cpu"), ' ');
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  Seconds next{seconds(own.ru_utime), seconds(own.ru_stime), 0, 0};
  for (size_t i = 0; i < std::min(columns.size(), kColumnsBeforeGuests); ++i) {
    const double spent = static_cast<double>(to_number(columns[i])) / sysconf(_SC_CLK_TCK);
    next.all += spent;
    if (i != kIdle && i != kWaitingForIo) next.busy += spent;
  }
  if (next.all <= last.all) return;
  const Seconds before = std::exchange(last, next);
  if (before.all == 0) return;
  const double user = next.user - before.user;
  const double system = next.system - before.system;
  const double all = std::max(next.all - before.all, user + system);
  emit(Type::kCPULoad, now,
       {{"jvmUser", user / all},
        {"jvmSystem", system / all},
        {"machineTotal", std::max(next.busy - before.busy, user + system) / all}});
}

void emit_switch_rate(Thread& /*thread*/, Interval now) {
  const MutexLock lock{rates_mutex};
  static constinit Rate switches;
  if (const auto rate =
          switches.update(to_number(value_of(contents_of("/proc/stat"), "ctxt")), now.end))
    emit(Type::kThreadContextSwitchRate, now, {{"switchRate", *rate}});
}

void emit_network_use(Thread& /*thread*/, Interval now) {
  const MutexLock lock{rates_mutex};
  constexpr size_t kSentColumn = 8;
  using Rates = std::map<std::string, std::pair<Rate, Rate>>;
  static auto* const known = new Rates;
  Rates earlier = std::exchange(*known, {});
  const std::string table = contents_of("/proc/net/dev");
  for (const std::string_view line : split(table, '\n')) {
    const size_t colon = line.rfind(':');
    const auto columns = split(line.substr(colon + 1), ' ');
    if (colon == std::string_view::npos || columns.size() <= kSentColumn) continue;
    const size_t start = line.find_first_not_of(' ');
    const std::string name{line.substr(start, colon - start)};
    auto& [received, sent] = (*known)[name] = earlier[name];
    const auto bits = [&](Rate& rate, size_t column) {
      return static_cast<int64_t>(8 * rate.update(to_number(columns[column]), now.end).value_or(0));
    };
    const int64_t read = bits(received, 0);
    const int64_t written = bits(sent, kSentColumn);
    if (read != 0 || written != 0)
      emit(Type::kNetworkUtilization, now,
           {{"networkInterface", name}, {"readRate", read}, {"writeRate", written}});
  }
}

void emit_processors(Thread& /*thread*/, Interval now) {
  const std::string text = contents_of("/proc/cpuinfo");
  const auto sockets = values_of(text, "physical id");
  const auto cores = values_of(text, "core id");
  std::set<std::pair<std::string_view, std::string_view>> distinct_cores;
  for (size_t i = 0; i < std::min(sockets.size(), cores.size()); ++i)
    distinct_cores.emplace(sockets[i], cores[i]);
  emit(Type::kCPUInformation, now,
       {{"cpu", value_of(text, "model name")},
        {"description", format("Brand: {}, Vendor: {}\nSupports: {}", value_of(text, "model name"),
                               value_of(text, "vendor_id"), value_of(text, "flags"))},
        {"sockets", std::set(sockets.begin(), sockets.end()).size()},
        {"cores", distinct_cores.size()},
        {"hwThreads", values_of(text, "processor").size()}});
}

// The kernel names a hypervisor's clock after it.
void emit_virtualization(Thread& /*thread*/, Interval now) {
  const auto has = [](const char* path, std::string_view word) {
    return contents_of(path).find(word) != std::string::npos;
  };
  const char* clocks = "/sys/devices/system/clocksource/clocksource0/available_clocksource";
  emit(Type::kVirtualizationInformation, now,
       {{"name", !has("/proc/cpuinfo", " hypervisor") ? "No virtualization detected"
                 : has(clocks, "kvm")                 ? "KVM virtualization"
                 : has(clocks, "xen")                 ? "Xen virtualization"
                 : has(clocks, "hyperv")              ? "Hyper-V virtualization"
                                                      : "Unknown virtualization"}});
}

void emit_operating_system(Thread& /*thread*/, Interval now) {
  utsname names{};
  uname(&names);
  emit(Type::kOSInformation, now,
       {{"osVersion", format("{}uname: {} {} {} {}\nlibc: glibc {}\n",
                             contents_of("/etc/os-release"), +names.sysname, +names.release,
                             +names.version, +names.machine, gnu_get_libc_version())}});
}

void emit_processes(Thread& /*thread*/, Interval now) {
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return;
  while (const dirent* entry = readdir(folder)) {
    if (to_number(entry->d_name) == 0) continue;
    std::string line = contents_of(format("/proc/{}/cmdline", +entry->d_name));
    if (line.empty()) continue;  // One of the kernel's threads.
    std::ranges::replace(line, '\0', ' ');
    emit(Type::kSystemProcess, now, {{"pid", +entry->d_name}, {"commandLine", line}});
  }
  closedir(folder);
}

void emit_environment(Thread& /*thread*/, Interval now) {
  const std::string block = contents_of("/proc/self/environ");
  for (const std::string_view entry : split(block, '\0')) {
    const size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    emit(Type::kInitialEnvironmentVariable, now,
         {{"key", entry.substr(0, equals)}, {"value", entry.substr(equals + 1)}});
  }
}

void emit_libraries(Thread& /*thread*/, Interval now) {
  const auto emit_one = [](dl_phdr_info* library, size_t, void* when) {
    Address end = 0;
    for (const auto& segment : std::span{library->dlpi_phdr, library->dlpi_phnum}) {
      if (segment.p_type == PT_LOAD) end = std::max(end, segment.p_vaddr + segment.p_memsz);
    }
    emit(Type::kNativeLibrary, *static_cast<Interval*>(when),
         {{"name", library->dlpi_name[0] != 0 ? library->dlpi_name : program_invocation_name},
          {"baseAddress", library->dlpi_addr},
          {"topAddress", library->dlpi_addr + end}});
    return 0;
  };
  dl_iterate_phdr(emit_one, &now);
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kCPUInformation, emit_processors},
    {Type::kCPULoad, emit_cpu_load},
    {Type::kCPUTimeStampCounter,
     [](Thread&, Interval now) {
       emit(Type::kCPUTimeStampCounter, now,
            {{"osFrequency", kTicksPerSecond}, {"fastTimeFrequency", kTicksPerSecond}});
     }},
    {Type::kInitialEnvironmentVariable, emit_environment},
    {Type::kNativeLibrary, emit_libraries},
    {Type::kNetworkUtilization, emit_network_use},
    {Type::kOSInformation, emit_operating_system},
    {Type::kPhysicalMemory,
     [](Thread&, Interval now) {
       const std::string text = contents_of("/proc/meminfo");
       const uint64_t total = bytes_in(text, "MemTotal");
       emit(Type::kPhysicalMemory, now,
            {{"totalSize", total}, {"usedSize", total - bytes_in(text, "MemAvailable")}});
     }},
    {Type::kResidentSetSize,
     [](Thread&, Interval now) {
       emit(Type::kResidentSetSize, now,
            {{"size", diagnostics::process_bytes("VmRSS")},
             {"peak", diagnostics::process_bytes("VmHWM")}});
     }},
    {Type::kSwapSpace,
     [](Thread&, Interval now) {
       const std::string text = contents_of("/proc/meminfo");
       emit(Type::kSwapSpace, now,
            {{"totalSize", bytes_in(text, "SwapTotal")}, {"freeSize", bytes_in(text, "SwapFree")}});
     }},
    {Type::kSystemProcess, emit_processes},
    {Type::kThreadContextSwitchRate, emit_switch_rate},
    {Type::kVirtualizationInformation, emit_virtualization},
};

}  // namespace

void start_system_rates(Thread& thread) {
  const BlockedScope blocked{thread};
  for (const auto read : {emit_cpu_load, emit_switch_rate, emit_network_use})
    read(thread, Interval::now());
}

PeriodicEvents system_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
