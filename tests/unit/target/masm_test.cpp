// What masm.h promises, by running the code. Nothing here depends on the instruction set.
#include "target/masm.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "target/target_description.h"
#include "unit/target/run_generated.h"

namespace bromo {
namespace {

using enum Size;

constexpr Register kResult = kResultRegister;
constexpr FloatRegister kLeft{0};
constexpr FloatRegister kRight{1};
constexpr FloatRegister kOther{2};

constexpr uint64_t kSamples[] = {
    0,           1, 0x80, 0x7fff'ffff, 0x8000'0000, 0x1234'5678'9abc'def0, 0x8000'0000'0000'0000,
    ~uint64_t{0}};

constexpr int bits_in(Size size) { return 8 << raw(size); }
constexpr uint64_t low(Size size, uint64_t value) {
  return value << (64 - bits_in(size)) >> (64 - bits_in(size));
}
constexpr int64_t low_signed(Size size, uint64_t value) {
  return static_cast<int64_t>(value << (64 - bits_in(size))) >> (64 - bits_in(size));
}

void for_each_pair(auto check) {
  for (const uint64_t left : kSamples) {
    for (const uint64_t right : kSamples) {
      SCOPED_TRACE(testing::Message() << std::hex << left << ", " << right);
      check(left, right);
    }
  }
}

// Gives 1 if the branch that `emit` makes to its label is taken.
bool is_taken(std::array<uint64_t, 6> words, auto emit) {
  return run_generated(words, [&](Masm& masm) {
    Label taken;
    masm.move(k32, kResult, 1);
    emit(masm, taken);
    masm.move(k32, kResult, 0);
    masm.bind(taken);
  });
}

// --- Moves

TEST(Masm, MovesAndLoadsExtendWithZerosOrTheSign) {
  for (const uint64_t value : kSamples) {
    for (const Size size : {k8, k16, k32, k64}) {
      const auto run = [&](auto emit) { return run_generated({value, address_of(&value)}, emit); };
      EXPECT_EQ(run([&](Masm& masm) { masm.move(size, kResult, kFirst); }), low(size, value));
      EXPECT_EQ(run([&](Masm& masm) {
                  masm.move(size, kFirst, kFirst);
                  masm.move(k64, kResult, kFirst);
                }),
                low(size, value));
      EXPECT_EQ(run([&](Masm& masm) {
                  masm.load(size, kResult, Memory{kSecond}, MemoryOrder::kAcquire);
                }),
                low(size, value));
      for (const Size wide : {k32, k64}) {
        EXPECT_EQ(run([&](Masm& masm) { masm.sign_extend(wide, kResult, size, Memory{kSecond}); }),
                  low(wide, low_signed(size, value)));
      }
    }
    EXPECT_EQ(run_generated({}, [&](Masm& masm) { masm.move(k64, kResult, value); }), value);
  }
}

TEST(Masm, StoresKeepTheLowBitsOfEverySource) {
  constexpr uint64_t kOld = 0x5555'5555'5555'5555;
  for (const uint64_t value : kSamples) {
    for (const Size size : {k8, k16, k32, k64}) {
      const Source constant = size == k64 ? value : low(k32, value);
      for (const Source& source : {Source{kSecond}, Source{Memory{kThird}}, constant}) {
        uint64_t word = kOld;
        run_generated({address_of(&word), value, address_of(&value)}, [&](Masm& masm) {
          masm.store(size, Memory{kFirst}, source, MemoryOrder::kRelease);
        });
        EXPECT_EQ(word, (kOld ^ low(size, kOld)) | low(size, value));
      }
    }
  }
}

TEST(Masm, AddressesHaveABaseAScaledIndexAndADisplacement) {
  const auto address = [](Size size, Memory memory) {
    return run_generated({uint64_t{1} << 40, 5},
                         [&](Masm& masm) { masm.load_address(size, kResult, memory); });
  };
  EXPECT_EQ(address(k64, Memory{kFirst, kSecond, Scale::k4, -3}), (uint64_t{1} << 40) + 17);
  EXPECT_EQ(address(k32, Memory{kFirst, kSecond, Scale::k8, 100'000}), 100'040U);
  EXPECT_EQ(address(k64, Memory::scaled(kSecond, Scale::k2, -11)), ~uint64_t{0});
}

TEST(Masm, AnAccessReachesAnyDisplacement) {
  const uint64_t word = 0x1122'3344'5566'7788;
  for (const int32_t offset : {1, -257, 4097, 32'760, 32'768, 0x12'3458, -0x7654'3211, INT32_MAX}) {
    for (const Memory memory :
         {Memory{kFirst, offset}, Memory{kSecond, kThird, Scale::k4, offset}}) {
      const Address base = address_of(&word) - offset;
      EXPECT_EQ(
          run_generated({base, base - 12, 3}, [&](Masm& masm) { masm.load(k64, kResult, memory); }),
          word);
    }
  }
}

TEST(Masm, CopiesExactlyThatManyBytes) {
  for (const uint64_t count : {0, 3}) {
    char to[] = "abcd";
    const uint64_t request[] = {address_of(to), address_of("wxyz"), count};
    run_generated({address_of(request)}, [](Masm& masm) {
      masm.move(k64, kResult, kFirst);
      masm.copy_bytes(Memory{kResult}, Memory{kResult, 8}, Memory{kResult, 16});
    });
    EXPECT_STREQ(to, count == 0 ? "abcd" : "wxyd");
  }
}

// --- Integers

uint64_t compute(BinaryOp op, uint64_t left, uint64_t right) {
  switch (op) {
    case BinaryOp::kAdd: return left + right;
    case BinaryOp::kSubtract: return left - right;
    case BinaryOp::kAnd: return left & right;
    case BinaryOp::kOr: return left | right;
    case BinaryOp::kXor: return left ^ right;
    case BinaryOp::kMultiply: return left * right;
  }
}

TEST(Masm, ABinaryResultMayShareARegisterWithEitherOperand) {
  for_each_pair([](uint64_t left, uint64_t right) {
    for (uint8_t number = 0; number <= raw(BinaryOp::kMultiply); ++number) {
      const BinaryOp op{number};
      for (const Size size : {k32, k64}) {
        std::vector<Source> sources{kSecond, Memory{kThird}};
        if (size == k32 || fits_int32(right)) sources.emplace_back(low_signed(size, right));
        for (const Source& source : sources) {
          for (const Register to : {kResult, kFirst, kSecond, kThird}) {
            const uint64_t result =
                run_generated({left, right, address_of(&right)}, [&](Masm& masm) {
                  masm.binary(op, size, to, kFirst, source);
                  masm.move(k64, kResult, to);
                });
            ASSERT_EQ(result, low(size, compute(op, left, right))) << "operation " << int{number};
          }
        }
      }
    }
  });
}

TEST(Masm, UpdatesMemoryInPlace) {
  uint32_t words[] = {5, UINT32_MAX, 7};
  run_generated({address_of(words), 9}, [](Masm& masm) {
    masm.update(BinaryOp::kSubtract, k32, Memory{kFirst}, kSecond);
    masm.increment(k32, Memory{kFirst, 4});
    masm.update(BinaryOp::kXor, k32, Memory{kFirst, 8}, 2);
  });
  EXPECT_EQ(words[0], static_cast<uint32_t>(-4));
  EXPECT_EQ(words[1], 0U);
  EXPECT_EQ(words[2], 5U);
}

TEST(Masm, ShiftsTakeTheCountModuloTheWidth) {
  for (const uint64_t value : kSamples) {
    for (const Size size : {k32, k64}) {
      for (const uint8_t count : {0, 1, 31, 32, 63, 65}) {
        const int by = count % bits_in(size);
        const uint64_t expected[] = {
            value << by, low(size, value) >> by,
            static_cast<uint64_t>(low_signed(size, value) >> by),
            size == k32 ? std::rotl(static_cast<uint32_t>(value), by) : std::rotl(value, by)};
        for (uint8_t number = 0; number < std::size(expected); ++number) {
          const ShiftKind kind{number};
          const auto by_constant = [&](Masm& masm) {
            masm.shift(kind, size, kResult, kFirst, count);
          };
          const auto by_register = [&](Masm& masm) {
            masm.move(k64, kTemporary, kFirst);
            masm.move(k32, kShiftCountRegister, count);
            masm.shift_by_register(kind, size, kTemporary, kTemporary);
            masm.move(k64, kResult, kTemporary);
          };
          ASSERT_EQ(run_generated({value}, by_constant), low(size, expected[number]));
          ASSERT_EQ(run_generated({value}, by_register), low(size, expected[number]));
        }
      }
    }
  }
}

TEST(Masm, UnaryOperations) {
  const auto run = [](auto emit) { return run_generated({0x0102'0304'0506'0708}, emit); };
  EXPECT_EQ(run([](Masm& masm) { masm.negate(k32, kResult, kFirst); }), 0xfaf9'f8f8U);
  EXPECT_EQ(run([](Masm& masm) { masm.flip_bit(k64, kResult, kFirst, 63); }),
            0x8102'0304'0506'0708U);
  EXPECT_EQ(run([](Masm& masm) {
              masm.move(k16, kFirst, kFirst);
              masm.reverse_bytes(k16, kResult, kFirst);
            }),
            0x0807U);
  EXPECT_EQ(run([](Masm& masm) { masm.reverse_bytes(k32, kResult, kFirst); }), 0x0807'0605U);
  EXPECT_EQ(run([](Masm& masm) { masm.reverse_bytes(k64, kResult, kFirst); }),
            0x0807'0605'0403'0201U);
  EXPECT_EQ(run([](Masm& masm) { masm.swap(kFirst, kResult); }), 0x0102'0304'0506'0708U);
}

TEST(Masm, DividesTowardZero) {
  for (const Size size : {k32, k64}) {
    for (const Register result : {kQuotientRegister, kRemainderRegister}) {
      const uint64_t actual = run_generated({}, [&](Masm& masm) {
        masm.move(size, kQuotientRegister, -7);
        masm.move(size, kTemporary, 2);
        masm.divide(size, kTemporary);
        masm.move(k64, kResult, result);
      });
      EXPECT_EQ(actual, low(size, result == kQuotientRegister ? -3 : -1));
    }
  }
}

// --- Comparisons

bool holds(Predicate predicate, Size size, uint64_t left, uint64_t right) {
  switch (predicate) {
    case Predicate::kEqual: return low(size, left) == low(size, right);
    case Predicate::kLess: return low_signed(size, left) < low_signed(size, right);
    case Predicate::kGreater: return low_signed(size, left) > low_signed(size, right);
    case Predicate::kBelow: return low(size, left) < low(size, right);
    case Predicate::kAbove: return low(size, left) > low(size, right);
    case Predicate::kAllClear: return low(size, left & right) == 0;
    default: return !holds(inverse(predicate), size, left, right);
  }
}

TEST(Masm, EveryPredicateOnEverySizeAndFormOfOperand) {
  for_each_pair([](uint64_t left, uint64_t right) {
    const uint64_t both[] = {left, right};
    const std::array<uint64_t, 6> words{left, right, address_of(both)};
    for (const Size size : {k8, k16, k32, k64}) {
      std::vector<std::pair<Operand, Source>> forms{
          {kFirst, kSecond}, {kFirst, Memory{kThird, 8}}, {Memory{kThird}, kSecond}};
      if (fits_int32(low_signed(size, right))) {
        forms.emplace_back(kFirst, low_signed(size, right));
        forms.emplace_back(Memory{kThird}, low_signed(size, right));
      }
      for (uint8_t number = 0; number <= raw(Predicate::kAnySet); ++number) {
        const Predicate predicate{number};
        // The three kinds of use give bits 0, 1 and 2.
        const uint64_t expected = holds(predicate, size, left, right) ? 0b111 : 0;
        for (const auto& [first, second] : forms) {
          const uint64_t actual = run_generated(words, [&](Masm& masm) {
            Label skipped;
            masm.set_if(predicate, size, first, second, kResult);
            masm.add(k64, kTemporary, kResult, 0b10);
            masm.move_if(predicate, size, first, second, k64, kResult, kTemporary);
            masm.branch(inverse(predicate), size, first, second, skipped, Distance::kShort);
            masm.add(k64, kResult, kResult, 0b100);
            masm.bind(skipped);
          });
          ASSERT_EQ(actual, expected) << "predicate " << int{number} << ", " << bits_in(size);
        }
      }
    }
  });
}

TEST(Masm, ComparesThreeWays) {
  for_each_pair([](uint64_t left, uint64_t right) {
    const int expected = int{holds(Predicate::kGreater, k64, left, right)} -
                         int{holds(Predicate::kLess, k64, left, right)};
    EXPECT_EQ(
        run_generated({left, right},
                      [](Masm& masm) { masm.compare_three_way(k64, kResult, kFirst, kSecond); }),
        low(k32, expected));
  });
}

TEST(Masm, BranchesOnABitAndOnACountdown) {
  const auto on_bit = [](Masm& masm, Label& taken) {
    masm.branch_if_bit_set(kFirst, kSecond, taken);
  };
  EXPECT_TRUE(is_taken({uint64_t{1} << 40, 64 + 40}, on_bit));
  EXPECT_FALSE(is_taken({uint64_t{1} << 40, 8}, on_bit));

  for (const int32_t start : {INT32_MIN, 0, 1, 2}) {
    for (const Predicate predicate :
         {Predicate::kEqual, Predicate::kNotEqual, Predicate::kLess, Predicate::kGreaterEqual}) {
      auto counter = static_cast<uint32_t>(start);
      const uint32_t end = counter - 1;
      const bool taken = is_taken({address_of(&counter)}, [&](Masm& masm, Label& target) {
        masm.decrement_and_branch(predicate, k32, Memory{kFirst}, target);
      });
      EXPECT_EQ(counter, end);
      EXPECT_EQ(taken, holds(predicate, k32, end, 0));
    }
  }
}

TEST(Masm, CountingDownLoadsUntilTheCounterIsNegative) {
  for (const int32_t start : {2, 1, 0, -5}) {
    int32_t counter = start;
    const uint64_t word = 0x1234'5678'9abc;
    const uint64_t result =
        run_generated({address_of(&counter), address_of(&word)}, [](Masm& masm) {
          masm.move(k64, kResult, 7);
          masm.count_down_and_load(Memory{kFirst}, kResult, Memory{kSecond});
        });
    EXPECT_EQ(counter, start - 1);
    EXPECT_EQ(result, start > 0 ? word : 7);
  }
}

// --- Atomics

TEST(Masm, AtomicsStoreOnlyOverWhatIsExpected) {
  constexpr MemoryOrder kOrder = MemoryOrder::kSequential;
  for (const Size size : {k32, k64}) {
    for (const uint64_t expected : {5, 6}) {
      const auto run = [&](auto emit) {
        uint64_t word = 5;
        const uint64_t result = run_generated({address_of(&word), 9}, [&](Masm& masm) {
          masm.move(size, kExpectedRegister, expected);
          emit(masm);
        });
        EXPECT_EQ(word, expected == 5 ? 9U : 5U);
        return result;
      };
      const Memory at{kFirst};
      EXPECT_EQ(run([&](Masm& masm) { masm.compare_and_exchange(size, at, kSecond, kOrder); }), 5U);
      EXPECT_EQ(run([&](Masm& masm) { masm.compare_and_set(size, at, kSecond, kOrder); }),
                expected == 5 ? 1U : 0U);
      EXPECT_EQ(run([&](Masm& masm) {
                  Label failed;
                  masm.compare_and_exchange(size, at, kSecond, kOrder, failed);
                  masm.add(k64, kExpectedRegister, kExpectedRegister, 100);
                  masm.bind(failed);
                }),
                expected == 5 ? 105U : 5U);
    }
  }
}

TEST(Masm, ExchangesAndAddsGiveTheOldValue) {
  uint64_t words[] = {5, 20};
  const uint64_t result = run_generated({address_of(words)}, [](Masm& masm) {
    masm.move(k64, kResult, 9);
    masm.exchange(k64, Memory{kFirst}, kResult, MemoryOrder::kSequential);
    masm.fence(Fence::kFull);
    masm.fetch_and_add(k64, Memory{kFirst, 8}, kResult, MemoryOrder::kSequential);
  });
  EXPECT_EQ(words[0], 9U);
  EXPECT_EQ(words[1], 25U);
  EXPECT_EQ(result, 20U);
}

// --- Floating point

TEST(Masm, AClearedFloatIsPositiveZero) {
  const uint64_t bits = run_generated({~uint64_t{0}}, [](Masm& masm) {
    masm.bits_to_float(k64, kLeft, kFirst);
    masm.clear_float(kLeft);
    masm.float_to_bits(k64, kResult, kLeft);
  });
  EXPECT_EQ(bits, 0U);
}

// `emit` finds the two in kLeft and kRight.
uint64_t run_on_doubles(double left, double right, auto emit) {
  return run_generated({std::bit_cast<uint64_t>(left), address_of(&right)}, [&](Masm& masm) {
    masm.bits_to_float(k64, kLeft, kFirst);
    masm.move_float(Precision::kDouble, kRight, Memory{kSecond});
    emit(masm);
  });
}

// `emit` leaves its result in kOther.
double compute_double(double left, double right, auto emit) {
  return std::bit_cast<double>(run_on_doubles(left, right, [&](Masm& masm) {
    emit(masm);
    masm.float_to_bits(k64, kResult, kOther);
  }));
}

TEST(Masm, FloatArithmetic) {
  using enum Precision;
  constexpr double kExpected[] = {11, 7, 18, 4.5};
  for (uint8_t number = 0; number < std::size(kExpected); ++number) {
    EXPECT_EQ(compute_double(9, 2,
                             [&](Masm& masm) {
                               masm.float_binary(FloatBinaryOp{number}, kDouble, kOther, kLeft,
                                                 kRight);
                             }),
              kExpected[number]);
  }
  EXPECT_EQ(compute_double(9, 0, [](Masm& masm) { masm.square_root(kDouble, kOther, kLeft); }), 3);
  EXPECT_EQ(compute_double(0.1, 0,
                           [](Masm& masm) {
                             masm.convert_float(kSingle, kRight, kLeft);
                             masm.convert_float(kDouble, kOther, kRight);
                           }),
            double{0.1F});
  EXPECT_EQ(compute_double(0, 0,
                           [](Masm& masm) {
                             masm.move(k32, kFirst, -3);
                             masm.integer_to_float(kDouble, kOther, k32, kFirst);
                           }),
            -3);
  if (!target_description().has_fused_multiply_add) return;
  EXPECT_EQ(compute_double(0.1, 10,
                           [](Masm& masm) {
                             masm.move(k64, kFirst, std::bit_cast<uint64_t>(-1.0));
                             masm.bits_to_float(k64, kOther, kFirst);
                             masm.fused_multiply_add(kDouble, kOther, kLeft, kRight);
                           }),
            0x1p-54);
}

TEST(Masm, TruncatesAndEitherSaturatesOrGoesAside) {
  constexpr uint64_t kExtreme = 99;
  const auto truncated = [&](Size size, double value) {
    return run_on_doubles(value, 0, [&](Masm& masm) {
      Label extreme;
      Label done;
      masm.truncate_float(size, kResult, Precision::kDouble, kLeft, extreme);
      masm.jump(done, Distance::kShort);
      masm.bind(extreme);
      masm.move(k32, kResult, kExtreme);
      masm.bind(done);
    });
  };
  EXPECT_EQ(truncated(k32, -2.9), low(k32, -2));
  EXPECT_EQ(truncated(k64, 0x1p40), uint64_t{1} << 40);
  const bool saturates = truncated(k32, NAN) == 0;
  EXPECT_EQ(truncated(k32, 0x1p40), saturates ? INT32_MAX : kExtreme);
  EXPECT_EQ(truncated(k32, -0x1p40), saturates ? low(k32, INT32_MIN) : kExtreme);
  EXPECT_EQ(truncated(k32, NAN), saturates ? 0 : kExtreme);
}

TEST(Masm, ComparesFloatsWithAChosenResultForNan) {
  for (const int unordered : {-1, 1}) {
    const auto compared = [&](double left, double right) {
      return low_signed(k32, run_on_doubles(left, right, [&](Masm& masm) {
                          masm.compare_floats(Precision::kDouble, kResult, kLeft, kRight,
                                              unordered);
                        }));
    };
    EXPECT_EQ(compared(1, 2), -1);
    EXPECT_EQ(compared(2, 1), 1);
    EXPECT_EQ(compared(0.0, -0.0), 0);
    EXPECT_EQ(compared(NAN, 1), unordered);
    EXPECT_EQ(compared(1, NAN), unordered);
  }
  for (const double value : {double{INFINITY}, double{NAN}}) {
    EXPECT_EQ(is_taken({std::bit_cast<uint64_t>(value)},
                       [](Masm& masm, Label& taken) {
                         masm.bits_to_float(k64, kLeft, kFirst);
                         masm.branch_if_nan(Precision::kDouble, kLeft, taken);
                       }),
              std::isnan(value));
  }
}

// --- The stack and calls

TEST(Masm, ACalleeFindsWhatItsCallerPushedWithOrWithoutAFrame) {
  Label callee;
  const auto call = [&](Masm& masm) {
    masm.push(kFirst);
    masm.push(7);
    masm.call(callee);
    masm.pop(kSecond);
    masm.add(k64, kResult, kResult, kSecond);
  };
  const auto emit_callee = [&](Masm& masm) {
    masm.bind(callee);
    masm.load(k64, kResult, Masm::pushed_by_caller(1));
    masm.enter_frame();
    masm.grow_stack(40);
    masm.binary(BinaryOp::kMultiply, k64, kResult, kResult, Memory{kFramePointer, 16});
    masm.leave_frame();
    masm.ret();
  };
  EXPECT_EQ(run_generated({100}, call, emit_callee), 707U);
}

TEST(Masm, TheReturnAddressSurvivesCallsWithoutAFrameAndCanBeTakenOffTheStack) {
  Label outer;
  Label inner;
  const auto call = [&](Masm& masm) {
    masm.call(outer);
    masm.add(k64, kResult, kResult, 1);
  };
  const auto emit_callees = [&](Masm& masm) {
    masm.bind(outer);
    masm.save_return_address();
    masm.call(inner);
    masm.pop(kResult);
    masm.restore_return_address();
    masm.ret();

    masm.bind(inner);  // It leaves a word on its caller's stack.
    masm.take_return_address(kTemporary);
    masm.push(kFirst);
    masm.set_return_address(kTemporary);
    masm.ret();
  };
  EXPECT_EQ(run_generated({41}, call, emit_callees), 42U);
}

uint64_t add_misalignment(uint64_t value) {
  return value + address_of(__builtin_frame_address(0)) % kCStackAlignment;
}

TEST(Masm, CallsCWithAnAlignedStackAndPutsItsOwnBack) {
  const Immediate function = Immediate::runtime_function(add_misalignment);
  for (const int words : {1, 2}) {
    EXPECT_EQ(run_generated({1000},
                            [&](Masm& masm) {
                              for (int i = 0; i < words; ++i) masm.push(20 + i);
                              masm.call_c_from_anywhere(function);
                              masm.pop(kTemporary);
                              masm.add(k64, kResult, kCResultRegister, kTemporary);
                            }),
              1019U + words);
    EXPECT_EQ(run_generated({1000},
                            [&](Masm& masm) {
                              masm.grow_stack(words * 8);
                              masm.align_stack_for_c();
                              masm.call_c(function);
                              masm.move(k64, kResult, kCResultRegister);
                            }),
              1000U);
  }
}

TEST(Masm, SavesEveryFloatRegister) {
  for (uint8_t number = 0; number < kFloatRegisterCount; ++number) {
    const FloatRegister reg{number};
    if (is_among(reg, kCalleeSavedFloatRegisters)) continue;  // The test's caller needs it.
    EXPECT_EQ(run_generated({77, 88},
                            [&](Masm& masm) {
                              masm.bits_to_float(k64, reg, kFirst);
                              masm.push_float_registers();
                              masm.bits_to_float(k64, reg, kSecond);
                              masm.pop_float_registers();
                              masm.float_to_bits(k64, kResult, reg);
                            }),
              77U);
  }
}

TEST(MasmDeathTest, NothingIsStoredBelowTheStackPointer) {
  Masm masm;
  EXPECT_DEATH(masm.store(k64, Memory{kStackPointer, -8}, kFirst), "is_below_stack");
}

}  // namespace
}  // namespace bromo
