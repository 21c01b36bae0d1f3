// Breadth-first search on the CPU: what your_bfs must match.
#include <glib.h>

#include "reference_calc.h"

void work_queue_reference(const unsigned *row_start, const unsigned *neighbours, size_t node_count,
                          unsigned source, int *level)
{
    for (size_t node = 0; node < node_count; node++)
        level[node] = -1;
    level[source] = 0;
    unsigned *queue = g_new(unsigned, node_count + 1);
    queue[0] = source;

    size_t end = 1;
    for (size_t item = 0; item < end; item++) {
        unsigned node = queue[item];
        for (unsigned edge = row_start[node]; edge < row_start[node + 1]; edge++) {
            unsigned next = neighbours[edge];
            if (level[next] == -1) {
                level[next] = level[node] + 1;
                queue[end++] = next;
            }
        }
    }
    g_free(queue);
}
