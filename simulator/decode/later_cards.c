// ptxas refuses an instruction that its target lacks, but nvcc does not always ask it about PTX.
#include <string.h>

#include "simulator/decode/program.h"

unsigned capability_for(const char *opcode)
{
    // The first that matches counts. Arithmetic is left out, and runs on any card.
    static const struct {
        const char *start, *parts[2];
        unsigned capability;
    } needs[] = {
        {"stmatrix.", {"", ""}, 90},
        {"mbarrier.", {"try_wait", ""}, 90},
        {"mbarrier.", {"_tx", ""}, 90},
        {"mbarrier.", {"", ""}, 80},
        {"cp.async.", {"", ""}, 80},
        {"mma.", {".m16", ".f64"}, 90},
        {"mma.", {".m16n8k8", ".f16"}, USUAL_CAPABILITY},
        {"mma.", {".m16", ""}, 80},
        {"mma.", {".f64", ""}, 80},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (strncmp(opcode, needs[i].start, strlen(needs[i].start)) == 0 &&
            strstr(opcode, needs[i].parts[0]) && strstr(opcode, needs[i].parts[1]))
            return needs[i].capability;
    return 0;
}
