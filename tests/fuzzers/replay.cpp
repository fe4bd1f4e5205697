// Stands in for libFuzzer in the checked build: `TARGET_replay RUNS SEED_FILE...` tries each seed,
// and then mutations of them, the same in every run. It leaves the last input in a file.
#include <fcntl.h>
#include <unistd.h>

#include <random>
#include <vector>

#include "base/text.h"
#include "fuzzers/fuzzer.h"

namespace bromo::fuzzers {
namespace {

class Mutator {
 public:
  explicit Mutator(std::span<const std::string> seeds) : seeds_{seeds} {}

  std::string next() {
    std::string input = any_seed();
    for (size_t count = 1 + below(4); count != 0 && !input.empty(); --count) change(input);
    return input;
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  const std::string& any_seed() { return seeds_[below(seeds_.size())]; }

  void change(std::string& input) {
    const size_t place = below(input.size());
    const std::string& other = any_seed();
    switch (below(8)) {
      case 0: input.resize(place); break;
      case 1: input.erase(place, 1 + below(8)); break;
      case 2: input.insert(place, other, below(other.size() + 1), 1 + below(32)); break;
      case 3: input[place] = static_cast<char>(below(2) - 1); break;
      case 4: input[place] = static_cast<char>(below(256)); break;
      default: input[place] = static_cast<char>(input[place] ^ (1 << below(8)));
    }
  }

  std::span<const std::string> seeds_;
  std::mt19937_64 random_;
};

void replay(size_t runs, std::span<char* const> paths) {
  std::vector<std::string> seeds;
  for (const char* path : paths) {
    const auto seed = read_file(path);
    if (!seed) fatal("cannot read {}", path);
    seeds.push_back(*seed);
  }
  Mutator mutator{seeds};
  const int last = open("last-input", O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
  for (size_t run = 0; run < seeds.size() + runs; ++run) {
    const std::string input = run < seeds.size() ? seeds[run] : mutator.next();
    BROMO_CHECK(pwrite(last, input.data(), input.size(), 0) == std::ssize(input));
    BROMO_CHECK(ftruncate(last, std::ssize(input)) == 0);
    try_input({reinterpret_cast<const uint8_t*>(input.data()), input.size()});
  }
}

}  // namespace
}  // namespace bromo::fuzzers

int main(int count, char** words) {
  const auto runs = count > 2 ? bromo::parse_size(words[1]) : std::nullopt;
  if (!runs) bromo::fatal("usage: {} RUNS SEED_FILE...", words[0]);
  bromo::fuzzers::replay(*runs, {words + 2, words + count});
}
