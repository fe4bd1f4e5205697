// A place is written once nothing has to read it. What that leaves are simple cycles.
#include "optimizer/backend/lir/parallel_move.h"

namespace bromo::optimizer::lir {

void ParallelMove::add(const Transfer& transfer) {
  if (transfer.from == transfer.to) return;
  if (transfer.from.is_constant()) return constants_.push_back(transfer);
  BROMO_ASSERT(places_[transfer.to.number()].writer == kNone);
  places_[transfer.to.number()].writer = static_cast<uint32_t>(transfers_.size());
  ++places_[transfer.from.number()].readers;
  transfers_.push_back(transfer);
}

void ParallelMove::resolve(FunctionRef<void(const Transfer&)> emit) {
  for (const Transfer& transfer : transfers_) emit_chain(transfer.to, spare_, emit);
  for (const Transfer& transfer : transfers_) {
    if (places_[transfer.to.number()].writer == kNone) continue;
    emit({transfer.value, transfer.from, spare_});
    places_[transfer.from.number()].readers = 0;
    emit_chain(transfer.from, transfer.from, emit);
  }
  for (const Transfer& transfer : constants_) emit(transfer);
  transfers_.clear();
  constants_.clear();
}

// Writes `place` if it is ready, then the place that that was read from, and so on. What `saved`
// held is in the spare register.
void ParallelMove::emit_chain(Storage place, Storage saved,
                              FunctionRef<void(const Transfer&)> emit) {
  while (places_[place.number()].readers == 0 && places_[place.number()].writer != kNone) {
    const Transfer& transfer = transfers_[std::exchange(places_[place.number()].writer, kNone)];
    if (transfer.from == saved) return emit({transfer.value, spare_, transfer.to});
    emit(transfer);
    place = transfer.from;
    --places_[place.number()].readers;
  }
}

}  // namespace bromo::optimizer::lir
