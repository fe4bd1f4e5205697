// Making the exceptions that the VM throws.
#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::runtime {

// Implements Hooks::raise. A StackOverflowError or an OutOfMemoryError runs no Java code, and is
// safe to raise with the stack at its limit or the heap full.
void raise_error(Thread& thread, Error error, const std::string* message, Handle cause);

// For a failed check of the newest frame's instruction. If the handler will look at no more than
// the exception's class, this raises an instance with no message or trace, and returns true.
bool raise_unread(Thread& thread, Error error);

// Initialises StackOverflowError and OutOfMemoryError, and sets aside errors for when the heap is
// full. Until then, raising either is fatal.
Throws<void> preallocate_errors(Thread& thread);

// Returns "java.lang.Error: message", then the trace and the causes. It runs no Java code, so it
// works while the library is starting.
std::string describe_exception(Ref throwable);

// Allocates objects that the caller can do without. If the heap is full, returns false: neither the
// program nor a tool hears of it, and the memory that is kept for errors stays untouched.
// `allocate` calls no Java.
bool try_to_allocate(Thread& thread, FunctionRef<Throws<void>()> allocate);

}  // namespace bromo::runtime
