// A flight recording, up to the data of its page.
#include "fuzzers/fuzzer.h"
#include "inspect/output/output.h"

namespace bromo::fuzzers {

void try_input(Input input) {
  heapwalk::Caveats caveats;
  const auto timeline = inspect::read_timeline(text_of(input), "input", caveats);
  if (!timeline) return BROMO_CHECK(input.empty() || !caveats.empty());
  touch(inspect::encode_json(*timeline, caveats));
  for (const inspect::LockWait& wait : timeline->locks)
    BROMO_CHECK(wait.first <= wait.last && raw(wait.last) < timeline->slice_count);
}

}  // namespace bromo::fuzzers
