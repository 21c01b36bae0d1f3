// A stable radix sort on the CPU, a byte at a time: what your_sort must match.
#include "reference_calc.h"

#include <glib.h>

// Orders the pairs by one byte of the key, and keeps the order of those whose byte is the same.
static void sort_by_byte(const unsigned *keys, const unsigned *positions, unsigned *new_keys,
                         unsigned *new_positions, size_t count, unsigned shift)
{
    size_t next[256] = {0};
    for (size_t i = 0; i < count; i++)
        next[(keys[i] >> shift) & 255]++;

    // An exclusive scan turns the counts into the place where each group starts.
    size_t start = 0;
    for (unsigned digit = 0; digit < 256; digit++) {
        size_t group = next[digit];
        next[digit] = start;
        start += group;
    }

    for (size_t i = 0; i < count; i++) {
        size_t place = next[(keys[i] >> shift) & 255]++;
        new_keys[place] = keys[i];
        new_positions[place] = positions[i];
    }
}

void radix_sort_reference(const unsigned *keys, const unsigned *positions, unsigned *sorted_keys,
                          unsigned *sorted_positions, size_t count)
{
    unsigned *spare_keys = g_new(unsigned, count), *spare_positions = g_new(unsigned, count);
    sort_by_byte(keys, positions, spare_keys, spare_positions, count, 0);
    sort_by_byte(spare_keys, spare_positions, sorted_keys, sorted_positions, count, 8);
    sort_by_byte(sorted_keys, sorted_positions, spare_keys, spare_positions, count, 16);
    sort_by_byte(spare_keys, spare_positions, sorted_keys, sorted_positions, count, 24);
    g_free(spare_keys);
    g_free(spare_positions);
}
