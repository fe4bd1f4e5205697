// The one table of intrinsics. tests/java/check_ir.py fails for a row that no `// ir:` line names.
#include "linker/classes/intrinsic_table.h"

#include <string_view>

#include "layout/metadata/intrinsic.h"
#include "layout/metadata/method.h"

namespace bromo::linker {
namespace {

using enum Intrinsic;

struct Row {
  bool matches(const Method& method) const {
    const std::string_view actual = method.name->text();
    const bool has_name =
        name.ends_with('*') ? actual.starts_with(name.substr(0, name.size() - 1)) : actual == name;
    return has_name && method.descriptor->text().starts_with(descriptor_prefix);
  }

  std::string_view holder;
  std::string_view name;  // A final '*' matches any ending.
  std::string_view descriptor_prefix;
  Intrinsic intrinsic;
};

// Of the rows that match a method, the first counts.
constexpr Row kRows[] = {
    {"java/lang/Object", "getClass", "", kGetClass},
    {"java/lang/Object", "hashCode", "", kIdentityHash},
    {"java/lang/Object", "clone", "", kClone},
    {"java/lang/System", "identityHashCode", "", kIdentityHash},
    {"java/lang/System", "arraycopy", "", kArrayCopy},
    {"java/lang/System", "nanoTime", "", kNanoTime},
    {"java/lang/System", "currentTimeMillis", "", kTimeMillis},
    {"java/lang/Class", "isInstance", "", kIsInstance},
    {"java/lang/Class", "cast", "", kCast},
    {"java/lang/Class", "isAssignableFrom", "", kIsAssignableFrom},
    {"java/lang/Class", "getSuperclass", "", kSuperclass},
    {"java/lang/Class", "isHidden", "", kIsHidden},
    {"java/lang/reflect/Array", "newArray", "", kNewArray},
    {"java/lang/reflect/Array", "getLength", "", kArrayLength},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", kCallerClass},
    {"jdk/internal/util/Preconditions", "checkIndex", "", kCheckIndex},

    {"java/lang/Thread", "currentThread", "", kCurrentThread},
    {"java/lang/Thread", "currentCarrierThread", "", kCarrierThread},
    {"java/lang/Thread", "scopedValueCache", "", kScopedValueCache},
    {"java/lang/Thread", "onSpinWait", "", kSpinHint},
    {"java/lang/ref/Reference", "refersTo0", "", kRefersTo},
    {"java/lang/ref/Reference", "clear0", "", kClearReferent},
    {"java/lang/ref/Reference", "reachabilityFence", "", kReachabilityFence},
    {"java/lang/ref/PhantomReference", "refersTo0", "", kRefersTo},
    {"java/lang/ref/PhantomReference", "clear0", "", kClearReferent},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", kIsCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", kProfileBoolean},

    {"java/lang/Math", "abs", "", kAbs},
    {"java/lang/Math", "min", "", kMin},
    {"java/lang/Math", "max", "", kMax},
    {"java/lang/Math", "round", "", kRound},
    {"java/lang/Math", "floor", "", kFloor},
    {"java/lang/Math", "ceil", "", kCeil},
    {"java/lang/Math", "rint", "", kRint},
    {"java/lang/Math", "sqrt", "", kSqrt},
    {"java/lang/Math", "fma", "", kFma},
    {"java/lang/Math", "multiplyExact", "(JJ", kMultiplyExact},
    {"java/lang/Math", "multiplyHigh", "", kMultiplyHigh},
    {"java/lang/Math", "unsignedMultiplyHigh", "", kUnsignedMultiplyHigh},
    {"java/lang/Math", "sin", "(D)D", kSin},
    {"java/lang/Math", "cos", "(D)D", kCos},
    {"java/lang/Math", "tan", "(D)D", kTan},
    {"java/lang/Math", "exp", "(D)D", kExp},
    {"java/lang/Math", "log", "(D)D", kLog},
    {"java/lang/Math", "log10", "(D)D", kLog10},
    {"java/lang/Math", "pow", "(DD)D", kPow},
    {"java/lang/Math", "cbrt", "(D)D", kCbrt},
    {"java/lang/StrictMath", "sqrt", "", kSqrt},
    {"java/lang/Integer", "bitCount", "", kBitCount},
    {"java/lang/Integer", "numberOfLeadingZeros", "", kLeadingZeros},
    {"java/lang/Integer", "numberOfTrailingZeros", "", kTrailingZeros},
    {"java/lang/Integer", "reverseBytes", "", kReverseBytes},
    {"java/lang/Integer", "rotateLeft", "", kRotateLeft},
    {"java/lang/Integer", "rotateRight", "", kRotateRight},
    {"java/lang/Integer", "divideUnsigned", "", kUnsignedDivide},
    {"java/lang/Integer", "remainderUnsigned", "", kUnsignedRemainder},
    {"java/lang/Integer", "compress", "", kCompressBits},
    {"java/lang/Integer", "expand", "", kExpandBits},
    {"java/lang/Integer", "reverse", "", kReverseBits},
    {"java/lang/Integer", "valueOf", "(I)", kBox},
    {"java/lang/Long", "bitCount", "", kBitCount},
    {"java/lang/Long", "numberOfLeadingZeros", "", kLeadingZeros},
    {"java/lang/Long", "numberOfTrailingZeros", "", kTrailingZeros},
    {"java/lang/Long", "reverseBytes", "", kReverseBytes},
    {"java/lang/Long", "rotateLeft", "", kRotateLeft},
    {"java/lang/Long", "rotateRight", "", kRotateRight},
    {"java/lang/Long", "divideUnsigned", "", kUnsignedDivide},
    {"java/lang/Long", "remainderUnsigned", "", kUnsignedRemainder},
    {"java/lang/Long", "compress", "", kCompressBits},
    {"java/lang/Long", "expand", "", kExpandBits},
    {"java/lang/Long", "reverse", "", kReverseBits},
    {"java/lang/Long", "valueOf", "(J)", kBox},
    {"java/lang/Short", "reverseBytes", "", kReverseTwoBytes},
    {"java/lang/Short", "valueOf", "(S)", kBox},
    {"java/lang/Character", "reverseBytes", "", kReverseTwoBytes},
    {"java/lang/Character", "valueOf", "(C)", kBox},
    {"java/lang/Float", "floatToRawIntBits", "", kBitCast},
    {"java/lang/Float", "intBitsToFloat", "", kBitCast},
    {"java/lang/Float", "float16ToFloat", "", kHalfToFloat},
    {"java/lang/Float", "floatToFloat16", "", kFloatToHalf},
    {"java/lang/Double", "doubleToRawLongBits", "", kBitCast},
    {"java/lang/Double", "longBitsToDouble", "", kBitCast},
    {"java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I", kMultiplyToLength},
    {"java/math/BigInteger", "implSquareToLen", "([II[II)[I", kSquareToLength},
    {"java/math/BigInteger", "implMontgomeryMultiply", "([I[I[IIJ[I)[I", kMontgomeryMultiply},
    {"java/math/BigInteger", "implMontgomerySquare", "([I[IIJ[I)[I", kMontgomerySquare},
    {"java/math/MutableBigInteger", "mulsub", "([I[IIII)I", kSubtractMultiple},

    {"jdk/internal/misc/Unsafe", "compareAndSet*", "(Ljava/lang/Object;J", kCompareAndSet},
    {"jdk/internal/misc/Unsafe", "weakCompareAndSet*", "(Ljava/lang/Object;J", kCompareAndSet},
    {"jdk/internal/misc/Unsafe", "compareAndExchange*", "(Ljava/lang/Object;J",
     kCompareAndExchange},
    {"jdk/internal/misc/Unsafe", "getAndAdd*", "(Ljava/lang/Object;J", kGetAndAdd},
    {"jdk/internal/misc/Unsafe", "getAndSet*", "(Ljava/lang/Object;J", kGetAndSet},
    {"jdk/internal/misc/Unsafe", "get*", "(Ljava/lang/Object;J", kUnsafeGet},
    {"jdk/internal/misc/Unsafe", "put*", "(Ljava/lang/Object;J", kUnsafePut},
    {"jdk/internal/misc/Unsafe", "loadFence", "", kOrderingFence},
    {"jdk/internal/misc/Unsafe", "storeFence", "", kOrderingFence},
    {"jdk/internal/misc/Unsafe", "storeStoreFence", "", kOrderingFence},
    {"jdk/internal/misc/Unsafe", "fullFence", "", kFullFence},
    {"jdk/internal/misc/Unsafe", "allocateInstance", "", kAllocateInstance},
    {"jdk/internal/misc/Unsafe", "shouldBeInitialized0", "", kShouldBeInitialized},
    {"jdk/internal/misc/Unsafe", "copyMemory0", "", kCopyMemory},
    {"jdk/internal/misc/Unsafe", "setMemory0", "", kSetMemory},
    {"jdk/internal/misc/Unsafe", "copySwapMemory0", "", kCopySwapMemory},

    {"jdk/internal/vm/vector/VectorSupport", "unaryOp", "", kVectorUnary},
    {"jdk/internal/vm/vector/VectorSupport", "binaryOp", "", kVectorBinary},
    {"jdk/internal/vm/vector/VectorSupport", "broadcastInt", "", kVectorBinary},
    {"jdk/internal/vm/vector/VectorSupport", "ternaryOp", "", kVectorTernary},
    {"jdk/internal/vm/vector/VectorSupport", "libraryUnaryOp", "", kVectorUnaryMath},
    {"jdk/internal/vm/vector/VectorSupport", "libraryBinaryOp", "", kVectorBinaryMath},
    {"jdk/internal/vm/vector/VectorSupport", "indexVector", "", kVectorAddIndex},
    {"jdk/internal/vm/vector/VectorSupport", "compare", "", kVectorCompare},
    {"jdk/internal/vm/vector/VectorSupport", "reductionCoerced", "", kVectorReduce},
    {"jdk/internal/vm/vector/VectorSupport", "convert", "", kVectorConvert},
    {"jdk/internal/vm/vector/VectorSupport", "fromBitsCoerced", "", kVectorFromBits},
    {"jdk/internal/vm/vector/VectorSupport", "extract", "", kVectorExtract},
    {"jdk/internal/vm/vector/VectorSupport", "insert", "", kVectorInsert},
    {"jdk/internal/vm/vector/VectorSupport", "indexPartiallyInUpperRange", "", kMaskBelowLimit},
    {"jdk/internal/vm/vector/VectorSupport", "test", "", kTestMask},
    {"jdk/internal/vm/vector/VectorSupport", "maskReductionCoerced", "", kMeasureMask},
    {"jdk/internal/vm/vector/VectorSupport", "blend", "", kVectorBlend},
    {"jdk/internal/vm/vector/VectorSupport", "rearrangeOp", "", kVectorRearrange},
    {"jdk/internal/vm/vector/VectorSupport", "selectFromOp", "", kVectorSelectFrom},
    {"jdk/internal/vm/vector/VectorSupport", "selectFromTwoVectorOp", "", kVectorSelectFromTwo},
    {"jdk/internal/vm/vector/VectorSupport", "compressExpandOp", "", kVectorCompress},
    {"jdk/internal/vm/vector/VectorSupport", "maybeRebox", "", kVectorRebox},
    {"jdk/internal/vm/vector/VectorSupport", "load", "", kVectorLoad},
    {"jdk/internal/vm/vector/VectorSupport", "loadMasked", "", kVectorLoadMasked},
    {"jdk/internal/vm/vector/VectorSupport", "store", "", kVectorStore},
    {"jdk/internal/vm/vector/VectorSupport", "storeMasked", "", kVectorStoreMasked},
    {"jdk/internal/vm/vector/VectorSupport", "loadWithMap", "", kVectorGather},
    {"jdk/internal/vm/vector/VectorSupport", "storeWithMap", "", kVectorScatter},

    {"java/util/Arrays", "equals", "([B[B)Z", kBytesEqual},
    {"java/util/Arrays", "equals", "([C[C)Z", kCharsEqual},
    {"java/util/Arrays", "fill", "([BB)V", kFillBytes},
    {"java/util/Arrays", "fill", "([BIIB)V", kFillByteRange},
    {"java/util/Arrays", "fill", "([ZZ)V", kFillBytes},
    {"java/util/Arrays", "fill", "([ZIIZ)V", kFillByteRange},
    {"java/util/Arrays", "fill", "([CC)V", kFillShorts},
    {"java/util/Arrays", "fill", "([CIIC)V", kFillShortRange},
    {"java/util/Arrays", "fill", "([SS)V", kFillShorts},
    {"java/util/Arrays", "fill", "([SIIS)V", kFillShortRange},
    {"java/util/Arrays", "fill", "([II)V", kFillInts},
    {"java/util/Arrays", "fill", "([IIII)V", kFillIntRange},
    {"java/util/Arrays", "fill", "([JJ)V", kFillLongs},
    {"java/util/Arrays", "fill", "([JIIJ)V", kFillLongRange},
    {"java/util/Arrays", "fill", "([Ljava/lang/Object;L", kFillReferences},
    {"java/util/Arrays", "fill", "([Ljava/lang/Object;II", kFillReferenceRange},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", kMismatch},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", kArrayHashCode},
    {"java/util/DualPivotQuicksort", "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V",
     kSortInts},
    {"java/util/DualPivotQuicksort", "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V",
     kSortLongs},
    {"java/util/DualPivotQuicksort", "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V",
     kSortFloats},
    {"java/util/DualPivotQuicksort", "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V",
     kSortDoubles},

    {"java/lang/StringLatin1", "equals", "([B[B)Z", kStringBytesEqual},
    {"java/lang/StringLatin1", "compareTo", "([B[B)I", kCompareLatin1},
    {"java/lang/StringLatin1", "compareToUTF16", "([B[B)I", kCompareLatin1ToUtf16},
    {"java/lang/StringLatin1", "indexOfChar", "([BIII)I", kIndexOfLatin1Char},
    {"java/lang/StringLatin1", "indexOf", "([B[B)I", kIndexOfLatin1},
    {"java/lang/StringLatin1", "indexOf", "([BI[BII)I", kIndexOfLatin1From},
    {"java/lang/StringLatin1", "lastIndexOf", "([BII)I", kLastIndexOfLatin1Char},
    {"java/lang/StringLatin1", "inflate", "([BI[BII)V", kInflateToUtf16},
    {"java/lang/StringLatin1", "inflate", "([BI[CII)V", kInflateToChars},
    {"java/lang/StringUTF16", "getChar", "", kGetUtf16Char},
    {"java/lang/StringUTF16", "putChar", "", kPutUtf16Char},
    {"java/lang/StringUTF16", "compareTo", "([B[B)I", kCompareUtf16},
    {"java/lang/StringUTF16", "compareToLatin1", "([B[B)I", kCompareUtf16ToLatin1},
    {"java/lang/StringUTF16", "indexOfChar", "([BIII)I", kIndexOfUtf16Char},
    {"java/lang/StringUTF16", "indexOf", "([B[B)I", kIndexOfUtf16},
    {"java/lang/StringUTF16", "indexOf", "([BI[BII)I", kIndexOfUtf16From},
    {"java/lang/StringUTF16", "indexOfLatin1", "([B[B)I", kIndexOfLatin1InUtf16},
    {"java/lang/StringUTF16", "indexOfLatin1", "([BI[BII)I", kIndexOfLatin1InUtf16From},
    {"java/lang/StringUTF16", "lastIndexOf", "([BII)I", kLastIndexOfUtf16Char},
    {"java/lang/StringUTF16", "compress", "([BI[BII)I", kNarrowUtf16ToLatin1},
    {"java/lang/StringUTF16", "compress", "([CI[BII)I", kNarrowCharsToLatin1},
    {"java/lang/StringUTF16", "getChars", "([BII[CI)V", kUtf16ToChars},
    {"java/lang/StringCoding", "countPositives", "([BII)I", kCountPositives},
    {"java/lang/StringCoding", "implEncodeISOArray", "([BI[BII)I", kNarrowUtf16ToLatin1},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", kNarrowCharsToAscii},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", kNarrowCharsToLatin1},
    {"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", kEncodeBase64},
    {"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", kDecodeBase64},

    {"java/util/zip/Adler32", "updateBytes", "(I[BII)I", kAdler32OfArray},
    {"java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", kAdler32OfMemory},
    {"java/util/zip/CRC32", "update", "(II)I", kCrc32OfByte},
    {"java/util/zip/CRC32", "updateBytes0", "(I[BII)I", kCrc32OfArray},
    {"java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", kCrc32OfMemory},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", kCrc32cOfArray},
    {"java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)I", kCrc32cOfMemory},
    {"sun/security/provider/MD5", "implCompress0", "([BI)V", kMd5},
    {"sun/security/provider/SHA", "implCompress0", "([BI)V", kSha1},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)V", kSha256},
    {"sun/security/provider/SHA5", "implCompress0", "([BI)V", kSha512},
    {"sun/security/provider/DigestBase", "implCompressMultiBlock0", "([BII)I", kDigestBlocks},
    {"sun/security/provider/SHA3", "keccak", "([J)V", kKeccak},
    {"sun/security/provider/SHA3Parallel", "doubleKeccak", "([J[J)I", kDoubleKeccak},
    {"com/sun/crypto/provider/AESCrypt", "implEncryptBlock", "([BI[BI)V", kAesEncryptBlock},
    {"com/sun/crypto/provider/AESCrypt", "implDecryptBlock", "([BI[BI)V", kAesDecryptBlock},
    {"com/sun/crypto/provider/ElectronicCodeBook", "implECBEncrypt", "([BII[BI)I", kEcbEncrypt},
    {"com/sun/crypto/provider/ElectronicCodeBook", "implECBDecrypt", "([BII[BI)I", kEcbDecrypt},
    {"com/sun/crypto/provider/CipherBlockChaining", "implEncrypt", "([BII[BI)I", kCbcEncrypt},
    {"com/sun/crypto/provider/CipherBlockChaining", "implDecrypt", "([BII[BI)I", kCbcDecrypt},
    {"com/sun/crypto/provider/CounterMode", "implCrypt", "([BII[BI)I", kCounterMode},
    {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", kGhash},
    {"com/sun/crypto/provider/ChaCha20Cipher", "implChaCha20Block", "([I[B)I", kChaCha20Block},
    {"com/sun/crypto/provider/ChaCha20Cipher", "chaCha20Transform", "([BII[BI)V",
     kChaCha20Transform},
    {"com/sun/crypto/provider/Poly1305", "processMultipleBlocks", "([BII[J[J)V", kPoly1305},

    {"sun/security/util/math/intpoly/MontgomeryIntegerPolynomialP256", "mult", "([J[J[J)V",
     kMultiplyP256},
    {"sun/security/util/math/intpoly/IntegerPolynomial25519", "mult", "([J[J[J)V", kMultiply25519},
    {"sun/security/util/math/intpoly/IntegerPolynomial25519", "square", "([J[J)V", kSquare25519},
    {"com/sun/crypto/provider/ML_KEM", "implKyberNtt", "([S[S)I", kKemTransform},
    {"com/sun/crypto/provider/ML_KEM", "implKyberInverseNtt", "([S[S)I", kKemInverseTransform},
    {"com/sun/crypto/provider/ML_KEM", "implKyberNttMult", "([S[S[S[S)I", kKemMultiply},
    {"sun/security/provider/ML_DSA", "implDilithiumAlmostNtt", "([I[I)I", kDsaTransform},
    {"sun/security/provider/ML_DSA", "implDilithiumAlmostInverseNtt", "([I[I)I",
     kDsaInverseTransform},
    {"sun/security/provider/ML_DSA", "implDilithiumNttMult", "([I[I[I)I", kDsaMultiply},
    {"sun/security/provider/ML_DSA", "implDilithiumMontMulByConstant", "([II)I", kDsaScale},

    // --- Rows that no `// ir:` line can name

    // The first updates of JDK 25 have no such method.
    {"java/lang/ref/Reference", "get0", "", kGetReferent},

    // Only the methods' own entries implement these, and optimized code calls them.
    {"java/lang/Thread", "setCurrentThread", "", kSetCurrentThread},
    {"java/lang/Thread", "setScopedValueCache", "", kSetScopedValueCache},
    {"java/lang/Thread", "ensureMaterializedForStackWalk", "", kEnsureMaterialized},
    {"java/lang/VirtualThread", "notifyJvmtiMount", "", kNotifyTool},
    {"java/lang/VirtualThread", "notifyJvmtiUnmount", "", kNotifyTool},
    {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", "", kNotifyTool},
};

}  // namespace

void mark_intrinsics(Class& type) {
  if (!type.is_privileged) return;
  const std::string_view holder = type.name->text();
  for (const Row& row : kRows) {
    if (row.holder != holder) continue;
    for (Method& method : type.methods) {
      if (method.intrinsic == kNone && row.matches(method)) method.intrinsic = row.intrinsic;
    }
  }
}

}  // namespace bromo::linker
