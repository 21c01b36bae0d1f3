// The map on the CPU: what your_stream_map must match.
#include <stddef.h>

void streams_reference(const float *in, float *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (float)((double)in[i] * in[i] + 1);
}
