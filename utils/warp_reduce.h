// The __reduce_*_sync functions came with compute capability 8.0, and the simulator's usual build
// is for 7.5. The grader adds these, made of shuffles, to a file that names one.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800

// A template, so that a fallback of the file's own takes precedence.
#define CS344_REDUCE(name, type, combination)                                                  \
    template <typename = void> __device__ __forceinline__ type name(unsigned mask, type value) \
    {                                                                                          \
        type a = __shfl_sync(mask, value, __ffs(mask) - 1);                                    \
        for (unsigned rest = mask & (mask - 1); rest; rest &= rest - 1) {                      \
            type b = __shfl_sync(mask, value, __ffs(rest) - 1);                                \
            a = combination;                                                                   \
        }                                                                                      \
        return a;                                                                              \
    }

CS344_REDUCE(__reduce_add_sync, unsigned, a + b)
CS344_REDUCE(__reduce_add_sync, int, (unsigned)a + b)
CS344_REDUCE(__reduce_min_sync, unsigned, min(a, b))
CS344_REDUCE(__reduce_min_sync, int, min(a, b))
CS344_REDUCE(__reduce_max_sync, unsigned, max(a, b))
CS344_REDUCE(__reduce_max_sync, int, max(a, b))
CS344_REDUCE(__reduce_and_sync, unsigned, (a & b))
CS344_REDUCE(__reduce_or_sync, unsigned, a | b)
CS344_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

#endif
