// The classes whose supertypes are being loaded, and the cycles among them (JVMS 5.3.5).
#pragma once

#include <string_view>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

// One class whose supertypes this thread is loading.
class Derivation : Immovable {
 public:
  Derivation(Thread& thread, Loader& loader, std::string_view name);
  ~Derivation();

  // Throws ClassCircularityError if the supertype is itself waiting for this class, in any thread.
  // Each thread may hold its loader's lock for one name, so asking the loader would deadlock.
  Throws<Class*> load_supertype(std::string_view name);

  // Whether this thread is loading the supertypes of that class, so that the class cannot be one of
  // its own supertypes.
  static bool is_open(const Loader& loader, std::string_view name);

 private:
  static bool is_among(const Derivation* newest, const Loader& loader, std::string_view name);
  bool start_waiting_for(std::string_view supertype);
  void stop_waiting();

  static inline constinit thread_local const Derivation* innermost_ = nullptr;

  Thread& thread_;
  Loader& loader_;
  std::string_view name_;
  const Derivation* outer_;
  std::string_view awaited_;
  Derivation* next_waiting_ = nullptr;
};

}  // namespace bromo::linker
