// What the optimizer gets from earlier runs of the program, and leaves for later ones.
#pragma once

#include "code/installer.h"

namespace bromo::optimizer {

class Transcript;

// The application cache fills these in before any Java code runs, or leaves both null.
struct Archive {
  // Adds what earlier runs saw to the method's profile and history, once. It reaches no safepoint.
  void (*recall_profile)(Method& method) = nullptr;
  // The code has just been installed. The transcript's handles still exist.
  void (*keep_code)(Thread& thread, const code::Blueprint& code, Transcript& transcript) = nullptr;
};

inline Archive archive;

inline void recall_profile(Method& method) {
  if (archive.recall_profile != nullptr) archive.recall_profile(method);
}

}  // namespace bromo::optimizer
