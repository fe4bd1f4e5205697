// The shortest paths from the roots to some objects, and the constants that describe them.
#pragma once

#include <unordered_map>

#include "api/jfr/store/constants.h"
#include "heapwalk/snapshot.h"

namespace bromo::jfr {

// By the bits of references, so the world stays stopped for as long as it has any.
struct RootPaths {
  struct Root {
    std::string description;
    const char* system;
    const char* type;
  };

  std::unordered_map<uint32_t, Ref> referrers;
  std::unordered_map<uint32_t, Root> roots;
};

// The caller holds the targets, which does not count. It gives up at the deadline, or
// once it has taken an eighth as much memory as the heap uses.
RootPaths find_root_paths(heapwalk::Snapshot& snapshot, std::span<const Ref> targets,
                          int64_t deadline);

class PathWriter {
 public:
  PathWriter(const StoreLock& lock, const RootPaths& paths) : lock_{lock}, paths_{paths} {}

  // With its chain of referrers, if it has a path. The middle of a long one is skipped.
  Key key_of_object(Ref object);
  Key key_of_root(Ref object);

 private:
  std::vector<Ref> chain_from(Ref object) const;
  Key key_of_reference(Ref referrer, Key referrer_key, Ref referent, size_t skipped);

  const StoreLock& lock_;
  const RootPaths& paths_;
  std::unordered_map<uint32_t, Key> keys_;  // Of the objects whose chains are whole.
};

}  // namespace bromo::jfr
