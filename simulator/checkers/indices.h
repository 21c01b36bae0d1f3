// What a launch shows of a wrong index, so that a hint need not guess.
#pragma once

#include "simulator/checkers/checkers.h"

// "blockIdx.y", if two threads differ in nothing but indices that their kernel never reads,
// although it reads others. They then do just the same. Otherwise empty.
struct words index_ignored_between(const struct launch *launch, struct thread_id a,
                                   struct thread_id b);

// The same for any two threads of the launch.
struct words index_ignored_by(const struct launch *launch);

// Whether `index` is the first lane's own by the usual formula, in one or two dimensions, and lies
// past the `count` elements only because the grid is whole blocks.
bool is_spare_thread(const struct site *site, uint64_t index, uint64_t count);

// "blur is launched here, with 2 x 4 blocks of 32 x 8 threads"
struct words launch_words(const struct launch *launch);
