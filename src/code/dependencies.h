// Optimized code may assume that a watched word of metadata keeps its value, by recording a
// `Dependency`. Every change of such a word comes through here.
#pragma once

#include "threads/thread.h"

namespace bromo::code {

// Whether the word has that value and no code runs that expects another. To read the word is not
// enough: the thread that changed it may still be waiting to stop the world.
bool has_settled_at(const uint32_t& word, uint32_t value);

// Stores `value`, and invalidates the code that expected another. Stops the world if there is any.
void change_watched_word(Thread& thread, uint32_t& word, uint32_t value);

// The same, for a word that several threads may advance: stores `next(word)`, computed under a
// lock.
void update_watched_word(Thread& thread, uint32_t& word, FunctionRef<uint32_t(uint32_t)> next);

// The word that changes after the target of the CallSite with this identity hash has. A compiler
// reads it before it reads the target. Call sites share words, at the cost of a needless
// compilation.
uint32_t& call_site_version(int32_t identity_hash);
// While the VM starts, since later there may be no room for those words.
void create_call_site_versions();

}  // namespace bromo::code
