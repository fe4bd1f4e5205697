// The JDK's types of events and constants that the VM writes, by the last part of their names.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bromo::jfr {

// clang-format off
#define BROMO_JFR_TYPES(X) \
  /* Constants */ \
  X(ChunkHeader) X(Class) X(ClassLoader) X(FrameType) X(Method) X(Module) X(OldObject) \
  X(OldObjectArray) X(OldObjectField) X(OldObjectGcRoot) X(Package) X(Reference) X(StackFrame) \
  X(StackTrace) X(String) X(Thread) X(ThreadGroup) \
  /* Threads */ \
  X(JavaMonitorEnter) X(JavaMonitorNotify) X(JavaMonitorWait) X(JavaThreadStatistics) \
  X(ReservedStackActivation) X(ThreadAllocationStatistics) X(ThreadCPULoad) X(ThreadDump) \
  X(ThreadEnd) X(ThreadPark) X(ThreadStart) X(VirtualThreadPinned) \
  /* Samples */ \
  X(CPUTimeSample) X(CPUTimeSamplesLost) X(ExecutionSample) X(NativeMethodSample) \
  X(ObjectAllocationInNewTLAB) X(ObjectAllocationOutsideTLAB) X(ObjectAllocationSample) \
  X(OldObjectSample) \
  /* Classes */ \
  X(ClassDefine) X(ClassLoad) X(ClassLoaderStatistics) X(ClassLoadingStatistics) \
  X(ClassRedefinition) X(ClassUnload) X(DeprecatedInvocation) X(FinalizerStatistics) \
  X(MetaspaceAllocationFailure) X(MetaspaceOOM) X(ModuleExport) X(ModuleRequire) \
  X(RedefineClasses) X(RetransformClasses) X(StringTableStatistics) X(SymbolTableStatistics) \
  /* The collector */ \
  X(AllocationRequiringGC) X(EvacuationFailed) X(EvacuationInformation) X(G1GarbageCollection) \
  X(G1HeapRegionInformation) X(G1HeapSummary) X(GCCPUTime) X(GCConfiguration) \
  X(GCHeapConfiguration) X(GCHeapMemoryPoolUsage) X(GCHeapMemoryUsage) X(GCHeapSummary) \
  X(GCPhaseConcurrent) X(GCPhasePause) X(GCSurvivorConfiguration) X(GCTLABConfiguration) \
  X(GarbageCollection) X(HeapDump) X(MetaspaceSummary) X(ObjectCount) X(OldGarbageCollection) \
  X(SystemGC) X(TenuringDistribution) X(YoungGarbageCollection) X(GCPhaseConcurrentLevel1) \
  X(GCPhaseParallel) X(GCPhasePauseLevel1) X(GCReferenceStatistics) \
  /* Code */ \
  X(CodeCacheConfiguration) X(CodeCacheFull) X(CodeCacheStatistics) X(Compilation) \
  X(CompilationFailure) X(CompilerConfiguration) X(CompilerQueueUtilization) X(CompilerStatistics) \
  X(CompilerPhase) X(Deoptimization) \
  /* The VM */ \
  X(BooleanFlag) X(BooleanFlagChanged) X(DataLoss) X(DoubleFlag) X(DoubleFlagChanged) \
  X(DumpReason) X(ExecuteVMOperation) X(Flush) X(InitialSystemProperty) X(JVMInformation) \
  X(JavaAgent) X(LongFlag) X(LongFlagChanged) X(NativeAgent) X(NativeLibraryLoad) \
  X(NativeLibraryUnload) X(NativeMemoryUsage) X(NativeMemoryUsageTotal) X(SafepointBegin) \
  X(SafepointEnd) X(Shutdown) X(StringFlag) X(StringFlagChanged) \
  X(IntFlag) X(IntFlagChanged) X(UnsignedIntFlag) X(UnsignedIntFlagChanged) X(UnsignedLongFlag) \
  X(UnsignedLongFlagChanged) \
  /* The system */ \
  X(CPUInformation) X(CPULoad) X(CPUTimeStampCounter) X(InitialEnvironmentVariable) \
  X(NativeLibrary) X(NetworkUtilization) X(OSInformation) X(PhysicalMemory) X(ResidentSetSize) \
  X(SwapSpace) X(SystemProcess) X(ThreadContextSwitchRate) X(VirtualizationInformation)
// clang-format on

enum class Type : uint8_t {
#define BROMO_JFR_ENUMERATOR(name) k##name,
  BROMO_JFR_TYPES(BROMO_JFR_ENUMERATOR)
#undef BROMO_JFR_ENUMERATOR
      kCount
};

inline constexpr size_t kTypeCount = static_cast<size_t>(Type::kCount);

}  // namespace bromo::jfr
