#include "cs344.h"

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    // TODO
}
