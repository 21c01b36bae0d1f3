#include "grader/protocol/host_memory.h"

// In libcs344_asan.so, which is loaded at the start or not at all.
extern const struct host_sanitizer cs344_host_sanitizer __attribute__((weak));

const struct host_sanitizer *host_sanitizer(void)
{
    return &cs344_host_sanitizer;
}
