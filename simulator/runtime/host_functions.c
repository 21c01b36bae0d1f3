// Host functions and callbacks: work in a stream that the CPU does.
//
// One may tell any thread that its stream has come this far, by a flag, a mutex or a condition
// variable, none of which can be seen from here. So once it has run, it counts as the host having
// waited; and it runs as late as it can. That is when a wait or an operation comes after it, or
// when the program's threads have stopped, and may be waiting for it. What the host touches before
// then, it cannot have been told about.
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "simulator/runtime/runtime.h"

enum {
    // A thread that spins on a flag never blocks, and pays for the watcher's patience each time.
    PATIENT_RUNS = 8,
    NAP_MICROSECONDS = 100,
};

cudaError_t check_is_not_in_host_function(struct simulator *simulator, const char *call)
{
    if (!this_thread()->is_in_host_function)
        return cudaSuccess;
    return refuse(simulator, cudaErrorNotPermitted,
                  "such a function may not call CUDA. Put the work in the stream after it, or let "
                  "it tell another thread.",
                  "%s is in a callback or host function, where it fails", call);
}

// On a GPU another thread runs it, so it leaves nothing in this one's state.
static void call(const struct host_function *function)
{
    struct host_thread *thread = this_thread(), before = *thread;
    thread->last_error = cudaSuccess;
    thread->node_place = NULL;
    thread->is_in_host_function = true;
    if (function->callback)
        function->callback(function->stream, function->status, function->data);
    else
        function->plain(function->data);
    thread->is_in_host_function = false;
    thread->is_in_per_thread_call = before.is_in_per_thread_call;
    thread->node_place = before.node_place;
    thread->last_error = before.last_error;
}

// It stays in the queue meanwhile, so that whatever comes after it waits.
static void run(struct simulator *simulator, uint32_t index)
{
    struct host_functions *functions = &simulator->streams.host_functions;
    struct host_function function = functions->queue.items[index];
    functions->is_running = true;
    finish_waiting(simulator, &function.clock);
    unsigned depth = simulator_pause(simulator);
    call(&function);
    simulator_resume(depth);
    functions->is_running = false;
    struct host_function *done = &functions->queue.items[index];
    memmove(done, done + 1, (--functions->queue.count - index) * sizeof *done);
    events_report(&simulator->events, EVENT_HOST_FUNCTION,
                  functions->queue.count ? functions->queue.items[0].place : NULL);
}

void run_host_functions(struct simulator *simulator, const struct vector_clock *clock)
{
    struct host_functions *functions = &simulator->streams.host_functions;
    if (!functions->queue.count || this_thread()->is_in_host_function)
        return;
    const struct vector_clock at_call = *clock;
    for (uint32_t index = 0; index < functions->queue.count;) {
        if (!clock_covers(&at_call, &functions->queue.items[index].clock)) {
            index++;
        } else if (functions->is_running) {
            unsigned depth = simulator_pause(simulator);
            usleep(NAP_MICROSECONDS);
            simulator_resume(depth);
            index = 0;
        } else {
            run(simulator, index);
        }
    }
}

// Runs the oldest if it is still the one numbered `*watched`. Returns whether any is left to watch.
static bool run_if_waited_for(uint64_t *watched, bool *is_patient)
{
    ENTER_RUNTIME(simulator);
    struct host_functions *functions = &simulator->streams.host_functions;
    if (functions->queue.count && !functions->is_running &&
        functions->queue.items[0].number == *watched) {
        functions->watcher_runs++;
        run(simulator, 0);
    }
    *is_patient = functions->watcher_runs < PATIENT_RUNS;
    *watched = functions->queue.count ? functions->queue.items[0].number : 0;
    return functions->has_watcher = functions->queue.count;
}

static void *watch(void *unused)
{
    uint64_t watched = 0;
    for (bool is_patient; run_if_waited_for(&watched, &is_patient);)
        wait_for_other_threads(is_patient);
    return unused;
}

static bool start_watcher(void)
{
    // Timers and Ctrl-C are about the program's own threads.
    sigset_t theirs, before;
    sigfillset(&theirs);
    for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, 0}; *fault;)
        sigdelset(&theirs, *fault++);
    pthread_sigmask(SIG_BLOCK, &theirs, &before);
    pthread_t watcher;
    bool has_started = pthread_create(&watcher, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started && pthread_detach(watcher) == 0;
}

// What they would use may be gone by now, so they are not run.
static void on_finish(void *state, const void *event)
{
    struct simulator *simulator = state;
    struct host_functions *functions = &simulator->streams.host_functions;
    if (!*(const bool *)event || !functions->last_number)
        return;
    pthread_mutex_lock(&simulator->lock);
    if (functions->queue.count && !functions->is_running) {
        struct finding_record finding = new_finding(FINDING_RACE);
        finding_add_place(&finding, functions->queue.items[0].place,
                          "this call returns at once, and the function runs some time later");
        SET_TEXT(finding.message,
                 "the program ends without waiting for a host function, which may never run");
        SET_TEXT(finding.hint, "call cudaStreamSynchronize or cudaDeviceSynchronize after it.");
        warn_once(simulator, &finding);
        functions->queue.count = 0;
    }
    pthread_mutex_unlock(&simulator->lock);
}

void host_functions_start(struct simulator *simulator)
{
    events_listen(&simulator->events, EVENT_FINISH, on_finish, simulator);
}

void queue_host_function(struct simulator *simulator, struct CUstream_st *stream,
                         struct host_function function)
{
    struct host_functions *functions = &simulator->streams.host_functions;
    step_stream(simulator, stream);
    function.clock = stream->clock;
    function.place = caller_place(simulator);
    function.number = ++functions->last_number;
    ARRAY_PUSH(functions->queue, function);
    events_report(&simulator->events, EVENT_HOST_FUNCTION, functions->queue.items[0].place);
    functions->has_watcher = functions->has_watcher || start_watcher();
    if (!functions->has_watcher)
        run_host_functions(simulator, &function.clock);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, handle, __func__);
    if (!stream)
        return simulator->last_error;
    if (!function)
        return refuse_null(simulator, __func__);
    if (simulator->sticky_error)
        return check_no_fault(simulator);
    if (is_capturing(simulator, stream))
        return capture_host_function(simulator, stream, function, data);
    queue_host_function(simulator, stream, (struct host_function){.plain = function, .data = data});
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t function, void *data,
                                  unsigned flags)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, handle, __func__);
    if (!stream || check_is_not_capturing(simulator, stream, __func__))
        return simulator->last_error;
    if (!function || flags)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s is given no function, or flags other than 0", __func__);
    queue_host_function(simulator, stream,
                        (struct host_function){.callback = function,
                                               .stream = handle,
                                               .status = simulator->sticky_error,
                                               .data = data});
    return cudaSuccess;
}
