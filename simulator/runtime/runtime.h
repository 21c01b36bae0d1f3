// Our own CUDA runtime API, which a submission is linked against in place of libcudart.
//
// Every operation runs to its end within the call that starts it. Streams and events only keep
// clocks, from which the checkers learn what a GPU would have been free to do in another order.
#pragma once

#include <cuda_runtime_api.h>
#include <pthread.h>

#include "simulator/checkers/checkers.h"
#include "simulator/execute/machine.h"
#include "simulator/launch_rules.h"
#include "simulator/runtime/devices.h"
#include "simulator/runtime/graphs/graphs.h"
#include "simulator/runtime/in_kernel/state.h"
#include "simulator/runtime/streams.h"

// What the compiler registers for a __global__ function.
struct kernel {
    const struct link *link;
    const char *symbol;
    struct function *function; // NULL if the module could not be read
    const char *name, *operation_name;
    bool uses_heap, uses_printf;        // on some path
    struct kernel *copies[MAX_DEVICES]; // for the devices after the first
};

struct simulator {
    pthread_mutex_t lock;
    struct address_space memory;
    struct program program;
    struct events events;
    struct machine machine;
    struct reporter reporter;
    void *costly_checkers[3]; // which a fast job does without

    struct table kernels;              // by the address of the host's stub
    struct table variables;            // by the address of the host's stand-in
    struct table handles;              // which pointers are arrays and their kin
    struct table places;               // host stacks, each kept once
    struct table resources;            // by symbol
    uint32_t functions_with_resources; // the first so many of the program's have been looked up

    struct devices devices;
    struct streams streams;
    struct graphs graphs;
    struct in_kernel in_kernel;
    struct system_calls system_calls;

    cudaError_t last_error;   // of the host thread that holds the lock
    cudaError_t sticky_error; // after a kernel has faulted
    void (*stop)(void);       // ends the case; NULL outside a worker
};

struct simulator *simulator_instance(void);
struct simulator *simulator_enter(void);
void simulator_leave(struct simulator **simulator);

// Begins every API function: host threads take turns.
#define ENTER_RUNTIME(simulator)                                                              \
    struct simulator *simulator /* NOLINT(bugprone-macro-parentheses): it is declared here */ \
        __attribute__((cleanup(simulator_leave))) = simulator_enter()

// context.c
const struct place *caller_place(struct simulator *simulator);
// A finding at the caller's line, for refuse_with().
struct finding_record finding_at_caller(struct simulator *simulator, enum finding_kind kind);
// These report a call that fails, whether or not the program checks, and return `error`.
cudaError_t refuse_with(struct simulator *simulator, cudaError_t error,
                        const struct finding_record *finding);
__attribute__((format(printf, 4, 5))) cudaError_t
refuse(struct simulator *simulator, cudaError_t error, const char *hint, const char *message, ...);
// For a call that may well succeed on another machine, so a whole program is only warned.
__attribute__((format(printf, 4, 5))) cudaError_t refuse_probe(struct simulator *simulator,
                                                               cudaError_t error, const char *hint,
                                                               const char *message, ...);
// For a call that succeeds here, and need not on a GPU.
void warn_once(struct simulator *simulator, struct finding_record *finding);
cudaError_t refuse_null(struct simulator *simulator, const char *call);
cudaError_t refuse_unsupported(struct simulator *simulator, const char *what);

// errors.c
// Once a kernel has faulted, every call that needs the device fails with its error. The launch
// itself does not: on a GPU it has returned by then.
cudaError_t check_no_fault(struct simulator *simulator);

// device.c
void devices_start(struct simulator *simulator);
cudaError_t check_device(const char *call, int device);
cudaError_t check_device_as(cudaError_t error, const char *call, int device);
// Stores a number for the program, or refuses a null pointer.
cudaError_t answer(const char *call, int *where, int value);

// device_settings.c
struct device_settings usual_settings(void);
// On the device of the running operation.
uint64_t running_limit(const struct simulator *simulator, enum cudaLimit limit);
// A launch fixes the sizes of the heap and of printf's buffer if it uses them, and gets the stack
// that it needs.
void settle_limits(struct simulator *simulator, const struct kernel *kernel,
                   const struct place *launch);
void check_printed_bytes(struct simulator *simulator, const struct place *launch);

// peers.c
// The legacy stream keeps a copy or a memset in order with all the work of the devices that it
// reaches. Returns whether the host must then wait for it.
bool wait_for_peers(struct simulator *simulator, const struct CUstream_st *stream,
                    const struct region *to, const struct region *from);

// allocations.c
// On the current device.
cudaError_t allocate_region(struct simulator *simulator, const char *call, struct label label,
                            size_t bytes, struct region **region);
cudaError_t allocate_pointer(const char *call, enum region_kind kind, void **pointer, size_t bytes);
// Reports a region from address_space_allocate(), or refuses the call if that is NULL.
cudaError_t finish_allocation(struct simulator *simulator, const char *call,
                              const struct label *label, size_t bytes, struct region *region);
// Refuses a call that is to allocate `*pointer` and cannot be made.
cudaError_t check_allocation(struct simulator *simulator, const char *call, void **pointer);
// The allocation that starts at `pointer`, or NULL, having refused the call. `kinds` has a bit for
// each kind of region that the call can free.
struct region *find_allocation(struct simulator *simulator, const char *call, void *pointer,
                               unsigned kinds);
void free_region(struct simulator *simulator, struct region *region);

// pools.c
void pools_start(struct simulator *simulator);
struct memory_pool *find_pool(struct simulator *simulator, cudaMemPool_t handle, const char *call);
void pool_take(struct memory_pool *pool, uint64_t bytes);

// copies.c
// Slices of rows of bytes. A plain copy is one row.
struct copy {
    const char *call;
    void *to;
    const void *from;
    size_t to_pitch, from_pitch, width, height;
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool is_async;
    size_t depth, to_slice_pitch, from_slice_pitch; // a depth of 0 stands for one slice
    unsigned element_bytes;                         // of a memset's value, if more than 1
};
cudaError_t run_copy(struct simulator *simulator, const struct copy *copy);
// Takes the destination's half of a copy.
cudaError_t run_fill(struct copy rows, int value);
// What those two refuse, for rows that are not empty.
cudaError_t check_copy(struct simulator *simulator, const struct copy *copy);
cudaError_t check_fill(struct simulator *simulator, const struct copy *rows);

// symbols.c
// Fills in the variable's end of `copy`, or refuses the call.
cudaError_t describe_symbol_copy(struct simulator *simulator, struct copy *copy, bool to_symbol,
                                 const void *symbol, size_t offset);

// volumes.c
// Fills in the geometry and the kind of `copy`, whose `call` is set, or refuses the call.
cudaError_t describe_copy_3d(struct simulator *simulator,
                             const struct cudaMemcpy3DParms *parameters, struct copy *copy);

// registration.c
// Returns NULL, having refused the call, for anything but a kernel that can run.
struct kernel *find_kernel(struct simulator *simulator, const void *stub);
// Both give the current device's own. This one returns NULL for anything but a variable.
struct region *look_up_variable(struct simulator *simulator, const void *stand_in);

// launches.c
struct launch_request {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool is_cooperative;
    const void *stub;
    const struct place *place; // of the <<< >>>, if that is how it was written
    const struct kernel *kernel;
};
// Fills in the request's kernel and place, or refuses the launch.
cudaError_t check_launch(struct simulator *simulator, struct launch_request *request,
                         void **arguments);
void run_launch(struct simulator *simulator, struct CUstream_st *stream,
                const struct launch_request *request, void **arguments);

// resources.c
void resources_start_reading(struct simulator *simulator);
// For a kernel that has just been prepared.
void find_resources(struct simulator *simulator, struct kernel *kernel);

// kernel_attributes.c
struct cudaFuncAttributes kernel_attributes(const struct function *kernel);
uint32_t blocks_per_multiprocessor(const struct function *kernel, uint64_t threads,
                                   uint64_t dynamic_shared_bytes);
bool fits_large_card(const struct function *kernel, const struct launch_shape *shape);
struct refusal kernel_refusal(const struct function *kernel, const struct launch_shape *shape,
                              bool is_cooperative);
