// Each waiting derivation is an edge from a class to its supertype. Edges are added and followed
// under one lock, so the thread that would close a cycle is sure to see it.
#include "linker/loading/derivation.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "linker/loading/loading.h"

namespace bromo::linker {
namespace {

constinit Mutex waiting_mutex;
Derivation* first_waiting = nullptr;

}  // namespace

Derivation::Derivation(Thread& thread, Loader& loader, std::string_view name)
    : thread_{thread}, loader_{loader}, name_{name}, outer_{std::exchange(innermost_, this)} {}

Derivation::~Derivation() { innermost_ = outer_; }

Throws<Class*> Derivation::load_supertype(std::string_view name) {
  if (Class* loaded = find_loaded_class(loader_, name)) return loaded;
  // A cycle through other loaders comes back here, since the VM does not see them delegate.
  if (is_among(outer_, loader_, name_)) return thread_.raise(Error::kClassCircularity, "{}", name_);
  if (!start_waiting_for(name)) return thread_.raise(Error::kClassCircularity, "{}", name);
  const auto supertype = load_class(thread_, loader_, name);
  stop_waiting();
  return supertype;
}

bool Derivation::is_open(const Loader& loader, std::string_view name) {
  return is_among(innermost_, loader, name);
}

bool Derivation::is_among(const Derivation* newest, const Loader& loader, std::string_view name) {
  for (const Derivation* open = newest; open != nullptr; open = open->outer_) {
    if (&open->loader_ == &loader && open->name_ == name) return true;
  }
  return false;
}

bool Derivation::start_waiting_for(std::string_view supertype) {
  const MutexLock lock{waiting_mutex};
  std::vector<std::string_view> ancestors{supertype};
  for (size_t i = 0; i < ancestors.size(); ++i) {
    if (ancestors[i] == name_) return false;
    for (const Derivation* other = first_waiting; other != nullptr; other = other->next_waiting_) {
      if (&other->loader_ == &loader_ && other->name_ == ancestors[i] &&
          std::ranges::find(ancestors, other->awaited_) == ancestors.end()) {
        ancestors.push_back(other->awaited_);
      }
    }
  }
  awaited_ = supertype;
  next_waiting_ = std::exchange(first_waiting, this);
  return true;
}

void Derivation::stop_waiting() {
  const MutexLock lock{waiting_mutex};
  Derivation** link = &first_waiting;
  while (*link != this) link = &(*link)->next_waiting_;
  *link = next_waiting_;
}

}  // namespace bromo::linker
