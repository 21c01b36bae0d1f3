// A weak definition of every function of the CUDA runtime, which jumps to the simulator's.
//
// cs344-nvcc merges this into each object that it compiles. A definition in an object comes before
// any library's, so the program gets the simulator even if g++ links it with NVIDIA's runtime, as
// CMake and most Makefiles do. The simulator itself is a shared library, so that a program and the
// libraries that it loads have one between them.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "grader/protocol/jump.h"
#include "grader/protocol/resources.h"
#include "grader/worker/program.h"

// Protected, so that a shared library's constructors do not use the forwarders of the program,
// which are set up later.
#define FORWARD(name)                               \
    __attribute__((used)) static void *slot_##name; \
    __asm__(WEAK_JUMP(#name, ".protected"));
#include "forwarded.def"
#undef FORWARD

__attribute__((weak, visibility("hidden"))) void cs344_load_runtime(const char *const *paths)
{
    static void *runtime;
    if (runtime)
        return;
    runtime = dlopen(paths[PATH_RUNTIME], RTLD_NOW | RTLD_NODELETE);
    if (!runtime) {
        fprintf(stderr,
                "cs344-nvcc built this program, and the simulator has gone from there: %s\n",
                dlerror());
        exit(3);
    }
    static const struct {
        const char *name;
        void **slot;
    } forwarders[] = {
#define FORWARD(name) {#name, &slot_##name},
#include "forwarded.def"
    };
    for (size_t i = 0; i < sizeof forwarders / sizeof *forwarders; i++)
        *forwarders[i].slot = dlsym(runtime, forwarders[i].name);
    __typeof__(cs344_attach) *attach = dlsym(runtime, "cs344_attach");
    attach(paths);
    cs344_announce_host_io();
    cudaSimulatorNoteResources(resources_start, resources_end);
}

// The ways to end that run no exit handler.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define LAST_WORDS_BEFORE(name)                                            \
    __attribute__((weak)) _Noreturn void name(int status)                  \
    {                                                                      \
        __typeof__(name) *real = dlsym(RTLD_NEXT, #name);                  \
        real(slot_cudaSimulatorExit ? cudaSimulatorExit(status) : status); \
        abort();                                                           \
    }                                                                      \
    __asm__(".hidden " #name);
LAST_WORDS_BEFORE(_exit)
LAST_WORDS_BEFORE(_Exit)
LAST_WORDS_BEFORE(quick_exit)
// NOLINTEND(bugprone-reserved-identifier)
