// Optimized code may assume that a watched word of metadata keeps its value, by recording a
// `Dependency`. Every change of such a word comes through here.
#pragma once

#include "threads/thread.h"

namespace bromo::code {

// Whether the word holds `value` and no code runs that expects another. Reading the word is not
// enough: the thread that changed it may still be waiting to stop the world.
bool has_settled_at(const uint32_t& word, uint32_t value);

// Stores `value`, and invalidates the code that expected another value. Stops the world if there is
// such code.
void change_watched_word(Thread& thread, uint32_t& word, uint32_t value);

// Like `change_watched_word`, for a word that several threads may advance: stores `next(word)`,
// computed under a lock.
void update_watched_word(Thread& thread, uint32_t& word, FunctionRef<uint32_t(uint32_t)> next);

// Returns the watched word that changes after each change of the target of the CallSite with this
// identity hash. A compiler reads the word before it reads the target. Call sites share words, at
// the cost of a needless compilation.
uint32_t& call_site_version(int32_t identity_hash);
// Allocates the words of `call_site_version` at start-up, since later there may be no room.
void create_call_site_versions();

}  // namespace bromo::code
