// The library methods that the VM replaces. linker/classes/intrinsic_table.cpp says which method is
// which, and each implementation goes by Method::intrinsic, never by a name.
//
// An intrinsic has one or more of three implementations: a few instructions at the method's own
// entry (codegen/fast_entries), a C++ leaf function (codegen/leaf_methods.h), and nodes in the
// optimizer's graph (optimizer/builder/intrinsics).
#pragma once

#include <cstdint>

namespace bromo {

// Methods that differ only in their types share an enumerator if one implementation serves them.
// clang-format off
enum class Intrinsic : uint8_t {
  kNone,

  // Objects, arrays and classes
  kGetClass, kIdentityHash, kClone, kArrayCopy, kNewArray, kArrayLength, kCheckIndex,
  kIsInstance, kCast, kIsAssignableFrom, kSuperclass, kIsHidden, kCallerClass,

  // Threads, clocks, references and method handles
  kCurrentThread, kSetCurrentThread, kCarrierThread, kScopedValueCache, kSetScopedValueCache,
  kEnsureMaterialized, kNotifyTool, kSpinHint, kNanoTime, kTimeMillis,
  kGetReferent, kRefersTo, kClearReferent, kReachabilityFence,
  kIsCompileConstant, kProfileBoolean,

  // Numbers
  kAbs, kMin, kMax, kRound, kFloor, kCeil, kRint, kSqrt, kFma,
  kMultiplyExact, kMultiplyHigh, kUnsignedMultiplyHigh, kUnsignedDivide, kUnsignedRemainder,
  kSin, kCos, kTan, kExp, kLog, kLog10, kPow, kCbrt,
  kBitCount, kLeadingZeros, kTrailingZeros, kReverseBytes, kReverseTwoBytes,
  kRotateLeft, kRotateRight, kReverseBits, kCompressBits, kExpandBits,
  kHalfToFloat, kFloatToHalf, kBitCast, kBox,
  kMultiplyToLength, kSquareToLength, kMontgomeryMultiply, kMontgomerySquare, kSubtractMultiple,

  // Unsafe
  kUnsafeGet, kUnsafePut, kCompareAndSet, kCompareAndExchange, kGetAndAdd, kGetAndSet,
  kOrderingFence, kFullFence, kAllocateInstance, kShouldBeInitialized, kCopyMemory, kSetMemory,

  // The Vector API
  kVectorUnary, kVectorBinary, kVectorTernary, kVectorAddIndex, kVectorCompare, kVectorReduce,
  kVectorConvert, kVectorFromBits, kVectorExtract, kVectorInsert, kMaskBelowLimit, kTestMask,
  kMeasureMask, kVectorBlend, kVectorRearrange, kVectorSelectFrom, kVectorSelectFromTwo,
  kVectorCompress, kVectorRebox, kVectorLoad, kVectorLoadMasked, kVectorStore, kVectorStoreMasked,
  kVectorGather, kVectorScatter, kVectorUnaryMath, kVectorBinaryMath,

  // Searching, comparing and sorting
  kBytesEqual, kStringBytesEqual, kCharsEqual, kMismatch, kArrayHashCode,
  kCompareLatin1, kCompareLatin1ToUtf16, kCompareUtf16, kCompareUtf16ToLatin1,
  kIndexOfLatin1Char, kIndexOfUtf16Char, kIndexOfLatin1, kIndexOfUtf16, kIndexOfLatin1InUtf16,
  kIndexOfLatin1From, kIndexOfUtf16From, kIndexOfLatin1InUtf16From,
  kLastIndexOfLatin1Char, kLastIndexOfUtf16Char,
  kSortInts, kSortLongs, kSortFloats, kSortDoubles,

  // Filling and copying
  kFillBytes, kFillByteRange, kFillShorts, kFillShortRange, kFillInts, kFillIntRange,
  kFillLongs, kFillLongRange, kFillReferences, kFillReferenceRange, kCopySwapMemory,

  // Text coding
  kGetUtf16Char, kPutUtf16Char, kCountPositives, kUtf16ToChars, kInflateToUtf16, kInflateToChars,
  kNarrowUtf16ToLatin1, kNarrowCharsToLatin1, kNarrowCharsToAscii, kEncodeBase64, kDecodeBase64,

  // Checksums, digests and ciphers
  kAdler32OfArray, kAdler32OfMemory, kCrc32OfByte, kCrc32OfArray, kCrc32OfMemory,
  kCrc32cOfArray, kCrc32cOfMemory,
  kMd5, kSha1, kSha256, kSha512, kDigestBlocks, kKeccak, kDoubleKeccak,
  kAesEncryptBlock, kAesDecryptBlock, kEcbEncrypt, kEcbDecrypt, kCbcEncrypt, kCbcDecrypt,
  kCounterMode, kGhash, kChaCha20Block, kChaCha20Transform, kPoly1305,

  // The arithmetic of public keys
  kMultiplyP256, kMultiply25519, kSquare25519,
  kKemTransform, kKemInverseTransform, kKemMultiply,
  kDsaTransform, kDsaInverseTransform, kDsaMultiply, kDsaScale,
};
// clang-format on

}  // namespace bromo
