// The transpose on the CPU: what your_transpose must match.
#include <stddef.h>

// A CPU has a cache to please too, so this takes a band of rows at a time.
void transpose_reference(const float *in, float *out, size_t rows, size_t columns)
{
    const size_t band = 16;
    for (size_t top = 0; top < rows; top += band)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = top; row < top + band && row < rows; row++)
                out[column * rows + row] = in[row * columns + column];
}
