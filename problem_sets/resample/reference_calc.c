// The bilinear resize on the CPU: what your_resample must match.
#include "reference_calc.h"

#include <math.h>

double resample_position(size_t index, size_t out_count, size_t count)
{
    return ((double)index + 0.5) * (double)count / (double)out_count - 0.5;
}

struct pixel resample_at(const unsigned char *rgb, size_t rows, size_t columns, double y, double x)
{
    ptrdiff_t row = (ptrdiff_t)floor(y), column = (ptrdiff_t)floor(x);
    double down = y - (double)row, across = x - (double)column;
    const unsigned char *above = rgb + 3 * columns * clamp_index(row, rows);
    const unsigned char *below = rgb + 3 * columns * clamp_index(row + 1, rows);
    size_t left = 3 * clamp_index(column, columns), right = 3 * clamp_index(column + 1, columns);

    unsigned char levels[3];
    for (size_t channel = 0; channel < 3; channel++) {
        double upper = (1 - across) * above[left + channel] + across * above[right + channel];
        double lower = (1 - across) * below[left + channel] + across * below[right + channel];
        levels[channel] = (unsigned char)((1 - down) * upper + down * lower + 0.5);
    }
    return (struct pixel){levels[0], levels[1], levels[2], 255};
}

void resample_reference(const unsigned char *rgb, size_t rows, size_t columns, struct pixel *out,
                        size_t out_rows, size_t out_columns)
{
    for (size_t row = 0; row < out_rows; row++) {
        double y = resample_position(row, out_rows, rows);
        for (size_t column = 0; column < out_columns; column++) {
            double x = resample_position(column, out_columns, columns);
            out[row * out_columns + column] = resample_at(rgb, rows, columns, y, x);
        }
    }
}
