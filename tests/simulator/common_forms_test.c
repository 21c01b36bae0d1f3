// What solutions to the course's sets are known to need must never be `unsupported`.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <glib.h>

#include "simulator/decode/program.h"

static void every_form_decodes(void **state)
{
    (void)state;
    static struct address_space memory;
    static struct program program;
    static char *text;
    size_t length;
    assert_true(g_file_get_contents(FORMS, &text, &length, NULL));
    address_space_start(&memory, 1 << 20);
    program_start(&program, &memory);
    const struct module_symbol *kernel = module_find(program_load(&program, text, length), "forms");
    assert_non_null(kernel);
    program_prepare_kernel(&program, kernel->function);

    unsigned forms = 0;
    const struct instruction *at = kernel->function->code;
    for (; at->operation != OP_TRAP; forms += at++->weight)
        if (at->operation == OP_UNSUPPORTED)
            fail_msg("%s is not decoded", at->unsupported);
    assert_in_range(forms, 250, 1000); // the file's trap was not met early
}

static void every_call_links(void **state)
{
    (void)state;
    g_auto(GStrv) names = g_strsplit(
        "__cudaGetKernel __cudaLaunchKernel __cudaPopCallConfiguration "
        "__cudaPushCallConfiguration __cudaRegisterFatBinary __cudaRegisterFatBinaryEnd "
        "__cudaRegisterFunction __cudaRegisterVar __cudaUnregisterFatBinary "
        "cudaDeviceGetAttribute cudaDeviceSynchronize cudaEventCreate cudaEventDestroy "
        "cudaEventElapsedTime cudaEventRecord cudaEventSynchronize cudaFree cudaFreeHost "
        "cudaFuncGetAttributes cudaGetDevice cudaGetDeviceCount cudaGetDeviceProperties "
        "cudaGetErrorName cudaGetErrorString cudaGetLastError cudaHostAlloc cudaMalloc "
        "cudaMallocManaged cudaMemcpy cudaMemcpyAsync cudaMemcpyFromSymbol cudaMemset "
        "cudaMemsetAsync cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags "
        "cudaPeekAtLastError cudaSetDevice cudaStreamCreate cudaStreamDestroy "
        "cudaStreamSynchronize",
        " ", -1);
    void *self = dlopen(NULL, RTLD_LAZY);
    for (char **name = names; *name; name++) {
        // CUDA 12's headers give cudaGetDeviceProperties that ending.
        g_autofree char *renamed = g_strconcat(*name, "_v2", NULL);
        if (!dlsym(self, *name) && !dlsym(self, renamed))
            fail_msg("%s() is missing", *name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_decodes),
        cmocka_unit_test(every_call_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
