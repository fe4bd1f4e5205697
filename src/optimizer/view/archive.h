// What the optimizer gets from earlier runs of the program, and leaves for later ones.
#pragma once

#include "code/installer.h"

namespace bromo::optimizer {

class Transcript;

// Hooks into the application cache. Both are filled before any Java code runs, or both stay null.
struct Archive {
  // Adds what earlier runs saw to the method's profile and history, once. Reaches no safepoint.
  void (*recall_profile)(Method& method) = nullptr;
  // Stores code that has just been installed, while the transcript's handles still exist.
  void (*keep_code)(Thread& thread, const code::Blueprint& code, Transcript& transcript) = nullptr;
};

inline Archive archive;

inline void recall_profile(Method& method) {
  if (archive.recall_profile != nullptr) archive.recall_profile(method);
}

}  // namespace bromo::optimizer
