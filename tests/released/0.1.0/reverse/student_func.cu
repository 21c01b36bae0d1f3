// Set d_out[i] to d_in[numElems - 1 - i]. The lesson is problem_sets/reverse/README.md.
#include "cs344.h"

void your_reverse(const unsigned *d_in, unsigned *d_out, size_t numElems)
{
    // TODO: launch a kernel with a thread for each element.
}
