// Launches from the host, in the several ways that CUDA 12 and 13 ask for one.
#include <string.h>

#include "simulator/runtime/runtime.h"

static cudaError_t refuse_launch(struct simulator *simulator, const struct kernel *kernel,
                                 const struct place *place, const struct refusal *refusal)
{
    struct finding_record finding = new_finding(FINDING_LAUNCH_FAILURE);
    finding_add_place(&finding, place,
                      "the kernel does not run, and cudaGetLastError() gives \"%s\"",
                      cudaGetErrorString(refusal->error));
    SET_TEXT(finding.message, "the launch of %s is refused: %s", kernel->name, refusal->reason);
    SET_TEXT(finding.hint, "%s", refusal->hint);
    return refuse_with(simulator, refusal->error, &finding);
}

// What grid.sync() counts in: its own size, then the barrier.
static struct region *make_workspace(struct simulator *simulator)
{
    const uint32_t contents[] = {2 * sizeof(uint32_t), 0};
    struct region *workspace = address_space_allocate(
        &simulator->memory, (struct label){.kind = REGION_DEVICE}, sizeof contents, 0);
    if (workspace) {
        memcpy(workspace->bytes, contents, sizeof contents);
        region_define(workspace, 0, sizeof contents);
    }
    return workspace;
}

static void run(struct simulator *simulator, const struct kernel *kernel,
                const struct launch_request *request)
{
    static const cudaError_t errors[] = {
        [LAUNCH_COMPLETED] = cudaSuccess,
        [LAUNCH_BAD_ADDRESS] = cudaErrorIllegalAddress,
        [LAUNCH_MISALIGNED] = cudaErrorMisalignedAddress,
        [LAUNCH_ASSERTION] = cudaErrorAssert,
        [LAUNCH_FAILED] = cudaErrorLaunchFailure,
    };
    struct region *workspace = request->is_cooperative ? make_workspace(simulator) : NULL;
    struct launch launch = {
        .kernel = kernel->function,
        .name = kernel->name,
        .place = request->place,
        .grid = {request->grid.x, request->grid.y, request->grid.z},
        .block = {request->block.x, request->block.y, request->block.z},
        .dynamic_shared_bytes = (uint32_t)request->shared_bytes,
        .workspace = workspace ? workspace->address : 0,
    };
    settle_limits(simulator, kernel, request->place);
    simulator->machine.stack_limit = running_limit(simulator, cudaLimitStackSize);
    enum launch_outcome outcome = machine_run(&simulator->machine, &launch);
    simulator->sticky_error = errors[run_children(simulator, outcome)];
    check_printed_bytes(simulator, request->place);
    machine_end_host_launch(&simulator->machine);
    if (workspace)
        address_space_free(&simulator->memory, workspace, NULL);
    if (simulator->machine.must_stop && simulator->stop)
        simulator->stop();
}

// A program that never asked how many blocks fit was written for some card, and ours is small.
static bool suits_larger_card(struct simulator *simulator, const struct launch_request *request,
                              const struct launch_shape *shape, const struct refusal *refusal)
{
    const struct function *kernel = request->kernel->function;
    if (refusal->error != cudaErrorCooperativeLaunchTooLarge || !is_program(&simulator->reporter) ||
        kernel->occupancy_is_known || !fits_large_card(kernel, shape))
        return false;
    struct finding_record finding = new_finding(FINDING_LAUNCH_FAILURE);
    finding_add_place(&finding, request->place, "the simulator runs it all the same");
    SET_TEXT(finding.message, "only a large GPU takes the launch of %s: %s", kernel->name,
             refusal->reason);
    SET_TEXT(finding.hint, "%s", refusal->hint);
    warn_once(simulator, &finding);
    return true;
}

cudaError_t check_launch(struct simulator *simulator, struct launch_request *request,
                         void **arguments)
{
    const struct kernel *kernel = request->kernel = find_kernel(simulator, request->stub);
    if (!kernel)
        return simulator->last_error;
    request->place = request->place ? request->place : caller_place(simulator);
    struct launch_shape shape = {request->grid, request->block, request->shared_bytes};
    struct refusal refusal = kernel_refusal(kernel->function, &shape, request->is_cooperative);
    if (suits_larger_card(simulator, request, &shape, &refusal))
        refusal.error = cudaSuccess;
    if (!refusal.error && !arguments && kernel->function->syntax->parameter_count)
        refusal = (struct refusal){cudaErrorInvalidValue,
                                   "pass an array with the address of each argument.",
                                   .reason = "it is given no arguments"};
    if (refusal.error)
        return refuse_launch(simulator, kernel, request->place, &refusal);
    if (kernel->function->parameter_bytes > MAX_PARAMETER_BYTES)
        return refuse_unsupported(simulator, "kernel parameters of more than 32 KiB");
    return cudaSuccess;
}

void run_launch(struct simulator *simulator, struct CUstream_st *stream,
                const struct launch_request *request, void **arguments)
{
    const struct function *function = request->kernel->function;
    begin_operation(simulator, stream, request->kernel->operation_name, request->place);
    for (uint32_t i = 0; i < function->syntax->parameter_count; i++)
        memcpy(simulator->program.parameters->bytes + function->parameters[i].offset, arguments[i],
               function->parameters[i].bytes);
    run(simulator, request->kernel, request);
    end_operation(simulator);
}

static cudaError_t launch(const void *stub, void **arguments, struct launch_request request)
{
    ENTER_RUNTIME(simulator);
    if (simulator->sticky_error)
        return check_no_fault(simulator);
    struct CUstream_st *stream = find_stream(simulator, request.stream, "the launch");
    if (!stream)
        return simulator->last_error;
    if (stream->device != this_thread()->device)
        return refuse(simulator, cudaErrorInvalidResourceHandle,
                      "a stream belongs to the device that was current at its cudaStreamCreate. "
                      "Call cudaSetDevice before the launch.",
                      "the launch is given a stream of device %d, while device %d is current",
                      stream->device, this_thread()->device);
    request.stub = stub;
    if (check_launch(simulator, &request, arguments)) {
        invalidate_capture(simulator, stream);
        return simulator->last_error;
    }
    if (is_capturing(simulator, stream))
        return capture_launch(simulator, stream, &request, arguments);
    run_launch(simulator, stream, &request, arguments);
    return cudaSuccess;
}

// `kernel<<<...>>>(arguments)` pushes its configuration, works out the arguments, which may launch
// other kernels, and calls a stub that pops the configuration and launches. The push is on the
// student's line.
enum { MAX_PUSHED = 16 };
static _Thread_local struct launch_request pushed[MAX_PUSHED];
static _Thread_local unsigned pushed_count;
static _Thread_local const struct place *popped_place;

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc chose these names

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    ENTER_RUNTIME(simulator);
    pushed[pushed_count++ % MAX_PUSHED] = (struct launch_request){grid, block, shared_bytes, stream,
                                                                  .place = caller_place(simulator)};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    if (!pushed_count) {
        ENTER_RUNTIME(simulator);
        return refuse(simulator, cudaErrorInvalidConfiguration, "",
                      "a kernel is called without <<< >>>");
    }
    const struct launch_request *request = &pushed[--pushed_count % MAX_PUSHED];
    *grid = request->grid;
    *block = request->block;
    *shared_bytes = request->shared_bytes;
    *stream = request->stream;
    popped_place = request->place;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    struct launch_request request = {grid, block, shared_bytes, stream, .place = popped_place};
    popped_place = NULL;
    return launch(stub, arguments, request);
}

// The stub's address serves as the handle.
cudaError_t __cudaGetKernel(const void **handle, const void *stub)
{
    *handle = stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    return launch(
        stub, arguments,
        (struct launch_request){grid, block, shared_bytes, stream, .is_cooperative = true});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *stub,
                                void **arguments)
{
    struct launch_request request = {configuration->gridDim, configuration->blockDim,
                                     configuration->dynamicSmemBytes,
                                     .stream = configuration->stream};
    for (unsigned i = 0; i < configuration->numAttrs; i++)
        if (configuration->attrs[i].id == cudaLaunchAttributeCooperative)
            request.is_cooperative = configuration->attrs[i].val.cooperative;
    return launch(stub, arguments, request);
}
