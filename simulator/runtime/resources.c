// The registers and the stack that kernels need on a GPU, and what else they need of the driver.
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/resources.h"
#include "simulator/runtime/runtime.h"

// Static kernels of two files can have one symbol. Neither is accused by the other's figures.
static void keep(struct table *all, const char *symbol, size_t length, struct resources resources)
{
    struct resources *known = table_get(all, 0, symbol, length);
    if (!known) {
        table_set(all, 0, symbol, length, known = allocate(1, sizeof *known));
        *known = resources;
    }
    known->registers = (uint32_t)smaller(known->registers, resources.registers);
    known->frame_bytes = (uint32_t)smaller(known->frame_bytes, resources.frame_bytes);
}

static void read_resources(struct simulator *simulator, const char *start, const char *end)
{
    for (const char *line_end; start < end && (line_end = memchr(start, '\n', end - start));
         start = line_end + 1) {
        size_t length = strcspn(start, " \n");
        char *rest;
        struct resources resources = {.registers = (uint32_t)strtoul(start + length, &rest, 10)};
        resources.frame_bytes = (uint32_t)strtoul(rest, &rest, 10);
        resources.spill_stores = (uint32_t)strtoul(rest, &rest, 10);
        resources.spill_loads = (uint32_t)strtoul(rest, NULL, 10);
        keep(&simulator->resources, start, length, resources);
    }
    simulator->functions_with_resources = 0;
}

// A whole program's are not in the runtime's own library, so its objects hand them over.
void cudaSimulatorNoteResources(const char *start, const char *end)
{
    ENTER_RUNTIME(simulator);
    read_resources(simulator, start, end);
}

void resources_start_reading(struct simulator *simulator)
{
    read_resources(simulator, resources_start, resources_end);
}

static void find_services(struct kernel *kernel, const struct function *function,
                          struct table *reached)
{
    if (table_get(reached, (uintptr_t)function, NULL, 0))
        return;
    table_set(reached, (uintptr_t)function, NULL, 0, kernel);
    kernel->uses_heap |= strcmp(function->syntax->name, "malloc") == 0;
    kernel->uses_printf |= strcmp(function->syntax->name, "vprintf") == 0;
    for (uint32_t i = 0; i < function->callees.count; i++)
        find_services(kernel, function->callees.items[i], reached);
}

// Any function may be called or launched by this kernel.
void find_resources(struct simulator *simulator, struct kernel *kernel)
{
    const struct program *program = &simulator->program;
    while (simulator->resources.count &&
           simulator->functions_with_resources < program->functions.count) {
        struct function *function = program->functions.items[simulator->functions_with_resources++];
        const char *symbol = function->syntax->name;
        const struct resources *known = table_get(&simulator->resources, 0, symbol, strlen(symbol));
        if (known)
            function->resources = *known;
    }
    struct table reached = {0};
    find_services(kernel, kernel->function, &reached);
    table_release(&reached);
}
