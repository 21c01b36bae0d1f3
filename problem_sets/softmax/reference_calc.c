// Softmax on the CPU: what your_softmax must match.
#include <math.h>
#include <stddef.h>

void softmax_reference(const float *in, float *out, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++, in += columns, out += columns) {
        double largest = -INFINITY, sum = 0;
        for (size_t i = 0; i < columns; i++)
            largest = in[i] > largest ? in[i] : largest;
        for (size_t i = 0; i < columns; i++) {
            out[i] = (float)exp(in[i] - largest);
            sum += out[i];
        }
        for (size_t i = 0; i < columns; i++)
            out[i] = (float)(out[i] / sum);
    }
}
