// `bromo compare`. A VM takes fixed addresses and global state in whatever process reads it, so a
// child reads the first heap, and hands over its summary. That also frees its memory.
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "inspect/commands/results.h"
#include "inspect/io/byte_reader.h"
#include "inspect/io/fault_guard.h"
#include "inspect/io/input_file.h"
#include "layout/flight_chunk.h"

namespace bromo::inspect {
namespace {

HeapSummary read_summary(const std::string& target, heapwalk::Caveats& caveats) {
  HeapSummary summary;
  const bool is_read = run_guarded([&] {
    const auto heap = open_heap(target);
    summary = summarize(DominatorTree{heap->graph()}, heap->histogram(Garbage::kLeftOut));
    for (const std::string& caveat : heap->caveats())
      caveats.push_back(format("{}: {}", heap->name(), caveat));
  });
  if (!is_read) fail("{} is too damaged for this command", target);
  return summary;
}

void put_number(std::string& bytes, uint64_t number) {
  put_big_endian(bytes, number, sizeof number);
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

std::string encode(const HeapSummary& summary, const heapwalk::Caveats& caveats) {
  std::string bytes;
  put_number(bytes, caveats.size());
  for (const std::string& caveat : caveats) put_text(bytes, caveat);
  for (const AmountsByName* amounts : {&summary.classes, &summary.holders}) {
    put_number(bytes, amounts->size());
    for (const auto& [name, amount] : *amounts) {
      put_text(bytes, name);
      put_number(bytes, amount.objects);
      put_number(bytes, amount.bytes);
    }
  }
  return bytes;
}

HeapSummary decode(std::string_view bytes, heapwalk::Caveats& caveats) {
  ByteReader in{bytes};
  for (uint64_t count = in.u8(); count != 0; --count) caveats.emplace_back(in.take(in.u8()));
  HeapSummary summary;
  for (AmountsByName* amounts : {&summary.classes, &summary.holders}) {
    for (uint64_t count = in.u8(); count != 0; --count) {
      const std::string name{in.take(in.u8())};
      (*amounts)[name] = {in.u8(), in.u8()};
    }
  }
  return summary;
}

HeapSummary read_summary_in_child(const std::string& target, heapwalk::Caveats& caveats) {
  TemporaryFile handover;
  const pid_t child = fork();
  if (child == 0) {
    const HeapSummary summary = read_summary(target, caveats);
    handover.write_at(0, encode(summary, caveats));
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    fail("cannot start a process: {}", std::strerror(errno));
  if (WIFSIGNALED(status))
    fail("reading {} was ended by a signal: {}", target, strsignal(WTERMSIG(status)));
  if (status != 0) _exit(1);  // The child has said why.
  return decode(InputFile{handover}.bytes(), caveats);
}

}  // namespace

void show_comparison(const Request& request) {
  heapwalk::Caveats caveats;
  const HeapSummary before = read_summary_in_child(request.target, caveats);
  Comparison comparison = compare(before, read_summary(request.subject, caveats));
  if (!request.json) keep_largest(comparison, request.rows);
  print_result(request, comparison, caveats);
}

}  // namespace bromo::inspect
