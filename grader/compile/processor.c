#include "grader/compile/processor.h"

static bool has_what_was_built_for(void)
{
#ifdef CS344_NEEDS_AVX2
    // As in cmake/Processor.cmake.
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
#else
    return true;
#endif
}

bool processor_check(GError **error)
{
    return has_what_was_built_for() ||
           fail(error, EXIT_CANNOT_GRADE,
                "the simulator was built for processors with AVX2, and this machine's is older. "
                "Build it for all: CS344_PORTABLE=ON ./cs344 setup");
}
