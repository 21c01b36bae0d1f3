// The calls with which nvcc's start-up code hands over the PTX, and says which host addresses stand
// for which kernels and variables.
#include <stdlib.h>
#include <string.h>

#include "simulator/runtime/runtime.h"

// NOLINTBEGIN(bugprone-reserved-identifier,misc-unused-parameters): nvcc chose these names

struct fat_binary_wrapper {
    int32_t magic, version;
    const struct fat_binary *binary;
    const struct fat_binary *const *linked; // of a device link: those of its objects, then NULL
};

struct fat_binary {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
};

struct fat_entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t compressed_bytes; // 0 if it is not
    uint32_t unused[2];
    uint32_t architecture;
};

struct variable {
    struct link *link;
    struct ptx_variable declaration;
    struct region *regions[MAX_DEVICES]; // each is found when first needed
};

enum { WRAPPER_OF_LINK = 2, ENTRY_PTX = 1 };

// The PTX for the earliest architecture has the fewest instructions that the simulator lacks.
static void add_binary(struct link *link, const struct fat_binary *binary)
{
    const struct fat_entry *best = NULL;
    const char *at = (const char *)binary + binary->header_bytes, *end = at + binary->body_bytes;
    while (at < end) {
        const struct fat_entry *entry = (const struct fat_entry *)at;
        if (entry->kind == ENTRY_PTX && !entry->compressed_bytes &&
            (!best || entry->architecture < best->architecture))
            best = entry;
        at += entry->header_bytes + entry->body_bytes;
    }
    if (!best) {
        link->unreadable_count++;
        return;
    }
    const char *text = (const char *)best + best->header_bytes;
    link_add(link, text, strnlen(text, best->body_bytes));
}

void **__cudaRegisterFatBinary(void *wrapped)
{
    ENTER_RUNTIME(simulator);
    const struct fat_binary_wrapper *wrapper = wrapped;
    struct link *link = link_start(&simulator->program);
    if (wrapper->version == WRAPPER_OF_LINK)
        for (const struct fat_binary *const *binary = wrapper->linked; *binary; binary++)
            add_binary(link, *binary);
    else
        add_binary(link, wrapper->binary);
    link_finish(link);
    return (void **)link;
}

void __cudaRegisterFatBinaryEnd(void **module)
{
    (void)module;
}

void __cudaUnregisterFatBinary(void **module)
{
    (void)module;
}

char __cudaInitModule(void **module)
{
    (void)module;
    return 1;
}

// These three have further parameters, which say nothing that the PTX does not.
void __cudaRegisterFunction(void **module, const char *stub, char *symbol)
{
    ENTER_RUNTIME(simulator);
    struct link *link = (struct link *)module;
    const struct module_symbol *found = link_find(link, symbol);
    bool is_defined = found && found->function && !function_is_builtin(found->function);
    // A template's kernel may be in several files, of which only some can be read.
    if (!is_defined && table_get(&simulator->kernels, (uintptr_t)stub, NULL, 0))
        return;
    struct kernel *kernel = allocate(1, sizeof *kernel);
    *kernel =
        (struct kernel){link, strdup(symbol), .function = is_defined ? found->function : NULL};
    table_set(&simulator->kernels, (uintptr_t)stub, NULL, 0, kernel);
}

// The host may use a variable of a file that cannot be read, so that gets memory all the same.
static struct region *variable_region(struct link *link, struct ptx_variable variable)
{
    const struct module_symbol *found = link_find(link, variable.name);
    if (found && found->region)
        return found->region;
    return module_place_variable(&(struct module){.program = link->program, .link = link},
                                 &variable)
        .region;
}

static struct variable *new_variable(struct link *link, struct ptx_variable declaration)
{
    struct variable *variable = allocate(1, sizeof *variable);
    *variable = (struct variable){link, declaration, {variable_region(link, declaration)}};
    return variable;
}

struct region *look_up_variable(struct simulator *simulator, const void *stand_in)
{
    struct variable *variable = table_get(&simulator->variables, (uintptr_t)stand_in, NULL, 0);
    if (!variable)
        return NULL;
    int device = variable->declaration.is_managed ? 0 : this_thread()->device;
    if (!variable->regions[device])
        variable->regions[device] =
            variable_region(link_on_device(variable->link, device), variable->declaration);
    return variable->regions[device];
}

void __cudaRegisterVar(void **module, char *stand_in, char *unused, const char *symbol,
                       int is_extern, size_t bytes)
{
    (void)unused, (void)is_extern;
    ENTER_RUNTIME(simulator);
    struct link *link = (struct link *)module;
    // NVIDIA's device runtime comes as machine code, and the simulator has one of its own.
    if (strcmp(symbol, "__CNPRT_VERSION_NUMBER__") == 0 && link->unreadable_count)
        link->unreadable_count--;
    table_set(&simulator->variables, (uintptr_t)stand_in, NULL, 0,
              new_variable(link, (struct ptx_variable){symbol, SPACE_GLOBAL, .bytes = bytes}));
}

void __cudaRegisterManagedVar(void **module, void **pointer, char *unused, const char *symbol,
                              int is_extern, size_t bytes)
{
    (void)unused, (void)is_extern;
    ENTER_RUNTIME(simulator);
    struct variable *variable = new_variable(
        (struct link *)module,
        (struct ptx_variable){symbol, SPACE_GLOBAL, .bytes = bytes, .is_managed = true});
    *pointer = variable->regions[0] ? variable->regions[0]->bytes : NULL;
    table_set(&simulator->variables, (uintptr_t)*pointer, NULL, 0, variable);
}

// NOLINTEND(bugprone-reserved-identifier,misc-unused-parameters)

static void refuse_unreadable(struct simulator *simulator, const struct kernel *kernel)
{
    if (kernel->link->error) {
        refuse_unsupported(simulator,
                           words("some of this file's PTX: %s", kernel->link->error).text);
        return;
    }
    struct finding_record finding = finding_at_caller(simulator, FINDING_UNSUPPORTED);
    char *name = symbol_short_name(kernel->symbol);
    finding.ends_case = true;
    SET_TEXT(finding.message, "kernel %.300s was compiled without PTX that the simulator can read",
             name);
    SET_TEXT(finding.hint, "compile its file with cs344-nvcc. A library that comes only as a "
                           "binary needs a GPU.");
    free(name);
    refuse_with(simulator, cudaErrorNoKernelImageForDevice, &finding);
}

static struct kernel *kernel_on_device(struct kernel *kernel, int device)
{
    if (device == 0)
        return kernel;
    if (!kernel->copies[device]) {
        const struct link *link = link_on_device(kernel->function->module->link, device);
        kernel->copies[device] = allocate(1, sizeof *kernel);
        *kernel->copies[device] = (struct kernel){
            link, kernel->symbol, .function = link_find(link, kernel->symbol)->function};
    }
    return kernel->copies[device];
}

struct kernel *find_kernel(struct simulator *simulator, const void *stub)
{
    struct kernel *kernel = table_get(&simulator->kernels, (uintptr_t)stub, NULL, 0);
    if (!kernel) {
        refuse(simulator, cudaErrorInvalidResourceHandle, "",
               "this is not the address of a __global__ function");
        return NULL;
    }
    if (!kernel->function) {
        refuse_unreadable(simulator, kernel);
        return NULL;
    }
    kernel = kernel_on_device(kernel, this_thread()->device);
    if (!kernel->name) {
        program_prepare_kernel(&simulator->program, kernel->function);
        find_resources(simulator, kernel);
        kernel->name = kernel->function->name;
        kernel->operation_name = kernel->function->operation_name;
    }
    return kernel;
}
