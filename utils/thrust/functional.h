// Thrust's own <thrust/functional.h>, and the names that CUDA 13 has dropped from it. Nearly every
// Thrust header includes this one.
//
// No #pragma once: the file may be on the include path twice, and must pass the search on each
// time.
#pragma GCC system_header

#include_next <thrust/functional.h>

#if THRUST_MAJOR_VERSION >= 3 && !defined CS344_THRUST_FUNCTIONAL_H
#define CS344_THRUST_FUNCTIONAL_H
namespace thrust
{

template <typename Argument, typename Result> struct unary_function {
    typedef Argument argument_type;
    typedef Result result_type;
};

template <typename First, typename Second, typename Result> struct binary_function {
    typedef First first_argument_type;
    typedef Second second_argument_type;
    typedef Result result_type;
};

template <typename T> struct identity : unary_function<T, T> {
    __host__ __device__ T operator()(const T &value) const
    {
        return value;
    }
};

} // namespace thrust
#endif
