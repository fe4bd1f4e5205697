// Verification (JVMS 4.9 and 4.10): type checking with stack maps, and inference for old files.
#pragma once

#include <optional>
#include <string_view>

#include "classfile/class_file.h"

namespace bromo::classfile {

// Stands for a loaded class or interface, never an array. Equal tokens are the same class.
enum class ClassToken : uintptr_t { kNone = 0 };

// The classes around the one being verified.
class ClassHierarchy {
 public:
  // The class being verified.
  virtual ClassToken current() = 0;
  // If the current class is hidden, only the entry `this_class` means it, and its name means
  // another class.
  virtual bool is_current_hidden() = 0;
  // Loads a class with the current class's loader, and neither links it nor checks access. Returns
  // kNone if that threw.
  virtual ClassToken load(std::string_view name) = 0;
  // Returns kNone for java.lang.Object.
  virtual ClassToken superclass(ClassToken type) = 0;
  // Returns the name in internal form. The text outlives the verification.
  virtual std::string_view name(ClassToken type) = 0;
  virtual bool is_interface(ClassToken type) = 0;
  // Whether looking the member up in `type` and then its superclasses finds a protected member that
  // was declared outside the current class's run-time package. A method's descriptor starts with
  // '('.
  virtual bool is_protected_elsewhere(ClassToken type, std::string_view name,
                                      std::string_view descriptor) = 0;

 protected:
  ~ClassHierarchy() = default;
};

// `file` has passed the format checks once; the VM may since have rebuilt it with a trusted parse.
// A failure is a kVerifyError, a kClassFormatError (for a damaged stack map or table), or
// kAlreadyThrown.
[[nodiscard]] std::optional<Failure> verify(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace bromo::classfile
