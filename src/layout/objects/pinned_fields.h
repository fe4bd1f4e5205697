// Fields of library classes that the linker places at fixed offsets, so that stubs and the
// collector can use them before the classes are loaded. The mirror's two fields are in class.h.
#pragma once

#include <cstdint>

namespace bromo {

inline constexpr uint32_t kStringValueOffset = 4;  // A byte[].
inline constexpr uint32_t kStringCoderOffset = 8;  // A byte: 0 for Latin-1, 1 for UTF-16.

inline constexpr uint32_t kReferenceReferentOffset = 4;
inline constexpr uint32_t kReferenceDiscoveredOffset = 8;
inline constexpr uint32_t kReferenceNextOffset = 12;
inline constexpr uint32_t kSoftReferenceTimestampOffset = 24;

inline constexpr uint32_t kMethodHandleFormOffset = 4;
inline constexpr uint32_t kLambdaFormEntryOffset = 4;  // `vmentry`, a MemberName.
inline constexpr uint32_t kCallSiteTargetOffset = 4;
inline constexpr uint32_t kNativeEntryPointStubOffset = 8;  // `downcallStubAddress`, a long.

// MemberName's injected ints, 0 until it is resolved. The target is a Link<Method>, or a
// Link<Field>. linkToStatic and linkToSpecial call the target itself. linkToVirtual and
// linkToInterface both select by the Dispatch, which may have any of its three values in either.
inline constexpr uint32_t kMemberNameTargetOffset = 4;
inline constexpr uint32_t kMemberNameDispatchOffset = 8;

// More injected ints, each a link.
inline constexpr uint32_t kResolvedMethodNameMethodOffset = 4;
inline constexpr uint32_t kClassLoaderLoaderOffset = 4;
inline constexpr uint32_t kModuleModuleOffset = 4;

}  // namespace bromo
