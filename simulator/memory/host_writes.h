// The host writes pinned and managed memory directly, from any thread or through the operating
// system. What it has written is found by comparing each undefined word with what was left in it: a
// pattern that no memset can make, or a kernel's garbage. In doubt, a word counts as written.
#pragma once

#include "simulator/memory/region.h"

// Makes fresh memory undefined, unless it is too large to fill.
void start_comparing(struct region *region);
// From now on all of it counts as defined.
void stop_comparing(struct region *region);

// Whether the word with this byte holds what the simulator left in it.
bool is_as_left(const struct region *region, uint64_t offset);

// For undefined bytes that a kernel reads, in any region. A thread of the host may have written
// them since the launch began, or they may be too few to tell.
bool host_may_have_written(const struct region *region, uint64_t offset, unsigned bytes);

// Defines what the host has written in a range. If `trusts_garbage`, the host is known not to have
// overwritten a kernel's garbage with the same value.
void find_host_writes(struct region *region, uint64_t offset, uint64_t bytes, bool trusts_garbage);
