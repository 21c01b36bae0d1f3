// Insertion sort on the CPU: what batcherBitonicMergesort64 must match.
#include <stddef.h>

static void sort_64(float *out, const float *in)
{
    for (size_t count = 0; count < 64; count++) {
        size_t place = count;
        for (; place > 0 && out[place - 1] > in[count]; place--)
            out[place] = out[place - 1];
        out[place] = in[count];
    }
}

// Each row is the input of one launch.
void batcher_reference(float *out, const float *in, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        sort_64(out + 64 * row, in + 64 * row);
}
