#include "vm/options/ineffective_options.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/format.h"
#include "base/text.h"

namespace bromo::vm {
namespace {

struct Shortfall {
  // Shell patterns, separated by spaces, for what follows `-XX:`. Each matches only the values
  // that differ from what Bromo does.
  std::string_view flags;
  const char* reason;
};

constexpr Shortfall kShortfalls[] = {

    {"+EnableJVMCI +EnableJVMCIProduct +UseJVMCICompiler +UseGraalJIT", "there is no JVMCI"},
    {"+WhiteBoxAPI", "there is no WhiteBox API"},
    {"MallocLimit=?*", "native memory is not limited"},
    {"+DTrace*Probes", "there are no DTrace probes"},
    {"-UseCompressedOops -UseCompressedClassPointers -UseCompactObjectHeaders",
     "references and object headers always take four bytes"},
    {"ObjectAlignmentInBytes=128 ObjectAlignmentInBytes=256", "64 is the coarsest alignment"},
    {"+UseEpsilonGC", "garbage is always collected"},
    {"AllocateHeapAt=?*", "the heap is always anonymous memory"},
    {"hashCode=3", "identity hashes are not sequential"},
    {"+OmitStackTraceInFastThrow", "exceptions always have their stack traces"},
    {"-JavaMonitorsInStackTrace", "thread dumps always show monitors"},
    {"-VMContinuations", "virtual threads always run on continuations"},
    {"LockingMode=[01]", "there is one way of locking, which does not pin virtual threads"},
    {"DiagnoseSyncOnValueBasedClasses=[12]", "locking a value-based object is not reported"},
    {"ThreadPriorityPolicy=1 JavaPriority*_To_OSPriority=[0-9]* +UseCriticalJavaThreadPriority",
     "all threads have the priority of the process"},
    {"-RestrictReservedStack StackReservedPages=0",
     "the reserved stack is for the class library, and always there"},
    {"+RelaxAccessControlCheck", "access is always checked"},
    {"+AllowParallelDefineClass", "a second definition of a class is always a LinkageError"},
    {"AbortVMOnException=?* +AbortVMOn*Timeout +AbortVMOn*Failure SelfDestructTimer=*[1-9]*",
     "the VM will not abort for that"},
    {"+PauseAtStartup +PauseAtExit +ShowMessageBoxOnError", "the VM will not wait"},
    {"ArchiveClassesAtExit=?* +AutoCreateSharedArchive DumpLoadedClassList=?* AOTCacheOutput=?* "
     "AOTMode=record",
     "that file is not written, because Bromo keeps its own cache"},
    {"+HeapDumpBeforeFullGC +HeapDumpAfterFullGC +LogVMOutput +LogCompilation +PerfDataSaveToFile "
     "PerfDataSaveFile=?*",
     "that file is not written"},
    {"-DisplayVMOutput", "the VM's messages are always shown"},
    {"+CITime +PrintCodeCacheOnCompilation +PrintCodeHeapAnalytics +PrintCompilerMemory*AtExit "
     "+PrintExtendedThreadInfo +PrintFlagsRanges +PrintSharedArchiveAndExit +PrintIntrinsics "
     "+PrintInterpreter +PrintStubCode +PrintNMethods +PrintNativeNMethods +PrintMethodData "
     "+PrintOptoAssembly +PrintTieredEvents +SafepointTimeout TraceJVMTI=?*",
     "Bromo has no such report; see -Xlog:help"},
    {"?UseSharedSpaces ?RequireSharedSpaces ?DumpSharedSpaces ?DynamicDumpSharedSpaces",
     "support was removed; use -Xshare"},
    {"?ZGenerational ?UseLinuxPosixThreadCPUClocks MetaspaceReclaimPolicy=* ZMarkStackSpaceLimit=* "
     "PerfDataSamplingInterval=*",
     "support was removed"},
};

// "+Name" and "Name=value" give "Name".
std::string_view name_of(std::string_view flag) {
  if (flag.starts_with('+') || flag.starts_with('-')) flag.remove_prefix(1);
  return flag.substr(0, flag.find_first_of("=:"));
}

const char* reason_to_ignore(const std::string& flag) {
  for (const auto& [patterns, reason] : kShortfalls) {
    for (const std::string_view pattern : split(patterns, ' ')) {
      if (fnmatch(std::string{pattern}.c_str(), flag.c_str(), 0) == 0) return reason;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> describe_ineffective_options(std::span<const std::string> arguments) {
  std::vector<std::string_view> flags;
  std::vector<std::string> warnings;
  for (std::string_view option : arguments) {
    if (option == "-Xprof" || option.starts_with("--illegal-access=")) {
      warnings.push_back(format("Ignoring option {}; support was removed", option));
    } else if (consume(option, "-XX:")) {
      std::erase_if(flags, [&](std::string_view old) { return name_of(old) == name_of(option); });
      flags.push_back(option);
    }
  }
  for (const std::string_view flag : flags) {
    if (const char* reason = reason_to_ignore(std::string{flag})) {
      warnings.push_back(format("Ignoring option {}; {}", name_of(flag), reason));
    }
  }
  return warnings;
}

}  // namespace bromo::vm
