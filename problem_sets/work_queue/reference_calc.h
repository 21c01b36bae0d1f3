#pragma once

#include <stddef.h>

void work_queue_reference(const unsigned *row_start, const unsigned *neighbours, size_t node_count,
                          unsigned source, int *level);
