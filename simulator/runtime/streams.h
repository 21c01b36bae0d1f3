// Streams, events and host threads: all that puts one operation before another.
#pragma once

#include <cuda_runtime_api.h>

#include "simulator/events.h"
#include "simulator/support/handles.h"

struct simulator;

enum stream_kind {
    STREAM_CREATED,
    STREAM_LEGACY,     // a device's default stream, which all its blocking streams take turns with
    STREAM_PER_THREAD, // a host thread's default stream: an ordinary blocking one
    STREAM_OF_NODE,    // runs a node of a graph, and waits for nothing but the node's dependencies
};

// What only tunes a real GPU, and is kept to be read back. Kernel nodes have it too.
struct tuning {
    int priority;
    enum cudaSynchronizationPolicy wait_policy;
    struct cudaAccessPolicyWindow cache_window;
    cudaLaunchMemSyncDomainMap domain_map;
    cudaLaunchMemSyncDomain domain;
};

// The program holds handles, never pointers to these.
struct CUstream_st {
    struct vector_clock clock; // what happens before its next operation
    enum stream_kind kind;
    cudaStream_t handle; // NULL for a default stream
    uint64_t id;         // 0 until a default stream is first used
    int device;
    unsigned flags;
    struct tuning tuning;
    bool was_not_ready; // see is_not_ready()
};

typedef ARRAY(cudaGraphNode_t) node_handles;

struct CUevent_st {
    cudaEvent_t handle;
    int device;
    unsigned flags;

    // Its latest recording: in a stream, or else in a capture.
    bool is_recorded;
    struct vector_clock clock;
    struct vector_clock work; // what comes before it: `clock`, less the recording itself
    bool was_not_ready;       // see is_not_ready()
    uint32_t operations_before;
    double host_time; // in milliseconds
    uint64_t capture_id;
    node_handles captured_nodes;
};

enum engine { ENGINE_COMPUTE, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT };

struct timing {
    const struct card_model *card;
    struct meter *meter; // NULL until something needs the time of a kernel
    bool is_labelled;
    bool has_ended;        // a case's call has returned, so what is freed now was being kept
    int64_t small_buffers; // that are allocated
    // What the operation under way has cost so far, in microseconds.
    enum engine engine;
    double work, busy; // its time, and how much of that it keeps others from the engine
    uint64_t waited_before;
};

struct device_streams {
    struct CUstream_st legacy;
    struct vector_clock all;      // what cudaDeviceSynchronize waits for
    struct vector_clock blocking; // what the legacy stream waits for
    double engines_free_at[ENGINE_COUNT];
};

struct host_function {
    cudaHostFn_t plain; // or else a callback, with what it is told
    cudaStreamCallback_t callback;
    cudaStream_t stream;
    cudaError_t status;
    void *data;

    // Filled in by queue_host_function().
    struct vector_clock clock; // at its end
    const struct place *place;
    uint64_t number;
};

struct host_functions {
    ARRAY(struct host_function) queue; // those that have not ended, the oldest first
    uint64_t last_number;
    bool is_running;  // one at a time, as on a GPU
    bool has_watcher; // a thread that runs them when the program's threads may be waiting for one
    uint32_t watcher_runs;
};

struct streams {
    struct handles created, events;
    struct device_streams devices[MAX_DEVICES];
    uint64_t last_id;
    bool may_be_concurrent; // so operations are remembered, and checked against each other

    uint32_t step_count;               // operations, host functions and recordings of events
    struct stream_operation operation; // the latest
    struct vector_clock issued;        // all operations
    struct vector_clock awaited;       // those that some host thread has waited for
    struct CUstream_st *current;       // of the operation under way
    struct timing timing;
    struct host_functions host_functions;

    uint32_t thread_count, delayed_waits;
};

struct host_thread {
    uint32_t number;
    unsigned depth; // of calls into the runtime
    cudaError_t last_error;
    int device; // from cudaSetDevice
    struct CUstream_st streams[MAX_DEVICES];
    bool is_in_per_thread_call; // where stream 0 means one of those
    enum cudaStreamCaptureMode capture_mode;
    unsigned delayed_waits;
    bool is_in_host_function;
    bool is_staging; // its operation is a cudaMemcpy from ordinary host memory to the device

    // While it runs a node of a graph.
    struct executable *running_graph;
    const struct place *node_place;
    uint32_t graph_launch;
};

// operations.c
void clock_join(struct vector_clock *clock, const struct vector_clock *other);
bool clock_covers(const struct vector_clock *clock, const struct vector_clock *other);
// Puts a mark in a stream that does no work: what follows it waits for `awaited` too, if not NULL.
void mark_stream(struct simulator *simulator, struct CUstream_st *stream,
                 const struct vector_clock *awaited);
// The same for a step that can be waited for, and uses no memory that the checkers know of.
void step_stream(struct simulator *simulator, struct CUstream_st *stream);
// Host functions that come before the operation run first, and let other threads into the runtime.
void begin_operation(struct simulator *simulator, struct CUstream_st *stream, const char *name,
                     const struct place *place);
void end_operation(struct simulator *simulator);
// The host waits. Other host threads may call the runtime meanwhile, in all but the last of these.
void wait_for(struct simulator *simulator, const struct vector_clock *clock);
void wait_for_device(struct simulator *simulator, int device);
void finish_waiting(struct simulator *simulator, const struct vector_clock *clock);
// For a call that only asks. Work that nobody has waited for is not ready at the first time of
// asking, and is at the second: so a loop ends, and a call whose answer is ignored is no wait.
bool is_not_ready(const struct simulator *simulator, const struct vector_clock *clock,
                  bool *was_not_ready);

// timing.c
void timing_start(struct simulator *simulator);
void timing_measure_kernels(struct simulator *simulator); // from now on
void timing_label(struct simulator *simulator);           // as a timer is read
void timing_begin(struct simulator *simulator);
void timing_end(struct simulator *simulator, struct CUstream_st *stream); // moves its clock on
// The host has waited for a clock, or has freed a buffer.
void timing_wait(struct simulator *simulator, const struct vector_clock *clock);
void timing_free(struct simulator *simulator, const struct region *region);

// streams.c
void set_per_thread_call(bool is_in_call); // for toolkit/per_thread.c.in
// These return NULL, having refused the call, for a stream that does not exist. find_stream() is
// for work, and also refuses a stream that a capture keeps from taking any.
struct CUstream_st *look_up_stream(struct simulator *simulator, cudaStream_t handle,
                                   const char *call);
struct CUstream_st *find_stream(struct simulator *simulator, cudaStream_t handle, const char *call);
// For cudaDeviceReset: those of the device, and its events, cease to exist.
void destroy_streams(struct simulator *simulator, int device);

// host_functions.c
void host_functions_start(struct simulator *simulator);
cudaError_t check_is_not_in_host_function(struct simulator *simulator, const char *call);
void queue_host_function(struct simulator *simulator, struct CUstream_st *stream,
                         struct host_function function);
// Those that `clock` covers.
void run_host_functions(struct simulator *simulator, const struct vector_clock *clock);

// stream_attributes.c
void set_priority(struct tuning *tuning, int priority);
// These return false for an attribute that is none of the structure's.
bool get_tuning(const struct tuning *tuning, cudaLaunchAttributeID id,
                cudaLaunchAttributeValue *value);
bool set_tuning(struct tuning *tuning, cudaLaunchAttributeID id,
                const cudaLaunchAttributeValue *value);

// stream_events.c
struct CUevent_st *find_event(struct simulator *simulator, cudaEvent_t handle, const char *call);
void record_event(struct simulator *simulator, struct CUevent_st *event,
                  struct CUstream_st *stream);
void destroy_events(struct simulator *simulator, int device);

// host_threads.c
struct host_thread *this_thread(void);
// Lets other threads into the runtime, in the middle of a call. The one returns what the other
// needs.
unsigned simulator_pause(struct simulator *simulator);
void simulator_resume(unsigned depth);
void let_other_threads_run(struct simulator *simulator);
// Outside the runtime: until they are all blocked, or have computed for a while if `is_patient`.
void wait_for_other_threads(bool is_patient);
