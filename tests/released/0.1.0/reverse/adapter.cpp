#include "grader/worker/adapter.h"

#include <stddef.h>

void your_reverse(const unsigned *d_in, unsigned *d_out, size_t numElems);

void adapter_call(const union adapter_value *values)
{
    your_reverse((const unsigned *)values[0].pointer, (unsigned *)values[1].pointer,
                 values[2].scalar);
}
