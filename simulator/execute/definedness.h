// What loads, stores and atomics do about undefined bits.
#pragma once

#include "simulator/execute/warp.h"

uint64_t access_undefined_bits(const struct access *access, uint32_t offset, unsigned bytes);
void report_undefined_store(struct warp *warp, const struct access *access, unsigned lane,
                            struct origin origin);
