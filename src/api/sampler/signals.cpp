#include "api/sampler/signals.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "api/sampler/heap_visit.h"
#include "base/os/os.h"
#include "classfile/modified_utf8.h"
#include "layout/metadata/address_space.h"
#include "linker/classes/members.h"
#include "linker/tables/library_members.h"
#include "linker/tables/well_known.h"
#include "target/signal_context.h"

namespace bromo::sampler {
namespace {

// A timer's signal carries its client, and above that its thread's id.
constexpr int kClientBits = 2;

// The class library has the real-time signal after this one.
int signal_of(Client client) { return client == Client::kProfiler ? SIGPROF : SIGRTMAX - 3; }

// Looked up in advance, which a handler cannot do.
struct NameOffsets {
  uint32_t thread_id;
  uint32_t thread_name;
  uint32_t string_bytes;
  uint32_t string_coder;
};
constinit NameOffsets offsets{};

void copy_name(const HeapVisit& heap, Ref string, Sample& sample) {
  constexpr size_t kMostBytesPerUnit = 3;
  const Ref bytes = heap.resolve(load_relaxed(string.field<Ref>(offsets.string_bytes)));
  const auto length = static_cast<size_t>(bytes.array_length());
  const size_t room = sizeof sample.thread_name - 1;
  char* end = string.field<uint8_t>(offsets.string_coder) == 0
                  ? classfile::encode_modified_utf8(
                        std::span{&bytes.field<const uint8_t>(kArrayElementsOffset),
                                  std::min(length, room / 2)},
                        sample.thread_name)
                  : classfile::encode_modified_utf8(
                        std::u16string_view{&bytes.field<char16_t>(kArrayElementsOffset),
                                            std::min(length / 2, room / kMostBytesPerUnit)},
                        sample.thread_name);
  *end = 0;
}

// The thread may have ended by the time that the sample is read. Its id is 0 if it is not known.
void identify_virtual_thread(Thread& thread, Sample& sample) {
  const HeapVisit heap{thread};
  const Ref current = heap.resolve(thread.current_thread);
  // The collector updates the two references one after the other.
  if (!current.is_null() && current == heap.resolve(thread.carrier_thread)) return;
  sample.is_virtual = true;
  sample.thread_id = current.is_null() ? 0 : current.field<int64_t>(offsets.thread_id);
  if (current.is_null()) return;
  const Ref name = heap.resolve(load_relaxed(current.field<Ref>(offsets.thread_name)));
  if (!name.is_null()) copy_name(heap, name, sample);
}

void take_sample(int /*signal*/, siginfo_t* info, void* raw_context) {
  const bool is_cpu_time = info->si_code == SI_TIMER;
  const Address value = is_cpu_time ? address_of(info->si_value.sival_ptr) : 0;
  const size_t client = value % (1 << kClientBits);
  if (client >= kClientCount) return;
  SampleQueue& queue = queue_of(static_cast<Client>(client));
  Sample* sample = queue.claim(is_cpu_time ? 1 + info->si_overrun : 1);
  if (sample == nullptr) return;
  const SignalContext context =
      SignalContext{raw_context}.outermost(address_of(__builtin_return_address(0)));
  const StackRegisters registers = context.stack_registers();
  sample->thread_id = static_cast<int64_t>(value >> kClientBits);
  if (Thread* thread = Thread::current()) {
    sample->is_in_native_method = thread->state == ThreadState::kNative;
    sample->take_stack(*thread, &registers, queue.style());
    if (sample->thread_id != 0 && thread->current_thread != thread->carrier_thread)
      identify_virtual_thread(*thread, *sample);
  }
  if (code_at(registers.pc) == nullptr) sample->native_pc = registers.pc;
  if (sample->stack.frame_count == 0 && !sample->is_virtual) {
    const int saved_errno = errno;
    prctl(PR_GET_NAME, sample->thread_name);
    errno = saved_errno;
  }
  SampleQueue::submit(*sample);
}

timespec to_timespec(int64_t nanos) {
  return {nanos / os::kNanosPerSecond, nanos % os::kNanosPerSecond};
}

}  // namespace

bool install_handler(Client client) {
  const Class& string = *linker::well_known.string;
  offsets = {linker::find_declared_field(*library::thread_class.if_loaded(), "tid", "J")->offset,
             library::thread_name.offset(),
             linker::find_declared_field(string, "value", "[B")->offset,
             linker::find_declared_field(string, "coder", "B")->offset};
  struct sigaction action{};
  if (sigaction(signal_of(client), nullptr, &action) != 0) return false;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    return action.sa_sigaction == take_sample;
  }
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (const Client each : {Client::kProfiler, Client::kExecutionSamples})
    sigaddset(&action.sa_mask, signal_of(each));
  return sigaction(signal_of(client), &action, nullptr) == 0;
}

void interrupt_for_sample(int os_id) { tgkill(getpid(), os_id, signal_of(Client::kProfiler)); }

CpuTimers::~CpuTimers() {
  remove_if([](int) { return true; });
}

void CpuTimers::add(int os_id, int64_t thread_id) {
  if (timers_.contains(os_id)) return;
  sigevent event{
      .sigev_value{.sival_ptr = at_address<void>(thread_id << kClientBits | raw(client_))},
      .sigev_signo = signal_of(client_),
      .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = os_id;
  timer_t timer{};
  const clockid_t clock = os::thread_cpu_clock(os_id, os::CpuTime::kUserAndSystem);
  if (timer_create(clock, &event, &timer) != 0) return;
  // With a random start, a thread that runs for less than the interval gets its fair chance.
  const auto first = static_cast<int64_t>(1 + random_() % interval_nanos_);
  const itimerspec schedule{to_timespec(interval_nanos_), to_timespec(first)};
  if (timer_settime(timer, 0, &schedule, nullptr) == 0) {
    timers_[os_id] = timer;
  } else {
    timer_delete(timer);  // Its thread has ended.
  }
}

void CpuTimers::remove(int os_id) {
  if (const auto entry = timers_.extract(os_id)) timer_delete(entry.mapped());
}

void CpuTimers::remove_if(FunctionRef<bool(int)> has_ended) {
  for (auto entry = timers_.begin(); entry != timers_.end();) {
    if (const int os_id = (entry++)->first; has_ended(os_id)) remove(os_id);
  }
}

}  // namespace bromo::sampler
