// Finds the copies between host and device that are overlapped: nothing orders them with at least
// one kernel, and with at least one copy the other way.
#pragma once

#include "simulator/events.h"

enum stage { STAGE_COPY_IN, STAGE_KERNEL, STAGE_COPY_OUT };

struct overlap;

struct overlap *overlap_start(struct events *events);

// Says what the operation under way does. Its `bytes` are added to `*credit`, now or later, if it
// is overlapped. `credit` is NULL for a kernel.
void overlap_note(struct overlap *overlap, enum stage stage, uint64_t bytes, uint64_t *credit);
