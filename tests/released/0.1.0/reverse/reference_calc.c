#include "problem_sets/reverse/reference_calc.h"

void reverse_reference(const unsigned *in, unsigned *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[count - 1 - i];
}
