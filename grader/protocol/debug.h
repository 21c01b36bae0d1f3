// What the debugger in cs344 and its stub in the simulator say to each other. The debugger knows
// the source and its DWARF. The stub knows threads and memory, and is told the rest.
//
// A run is a sequence of moments, which is the same each time: a group of lanes begins a statement
// or has made an access, a checker has a finding, a launch begins or ends. Their number is the
// time.
#pragma once

#include <stddef.h>

#include "grader/protocol/record.h"

// Sockets that a debugged process inherits. The second is for the one replay that runs at a time.
enum { LIVE_FD = 6, REPLAY_FD = 7 };

// A checkpoint starts a replay each time that it gets this signal.
#define REPLAY_SIGNAL SIGUSR1

// Offsets in a module count from here.
#define MODULE_START "\n.version "

// A module's number in the upper half, and an offset in its text in the lower.
typedef uint64_t code_address;

// What the stub does before the statement at an offset. The value of a variable that lives in
// registers is kept in a slot of its function, since the registers are soon used for other things.
struct mark {
    enum mark_kind {
        MARK_STATEMENT,
        MARK_REGISTER, // the slot takes the value of the register `name`
        MARK_CONSTANT,
        MARK_FORGET, // it is undefined again
        MARK_LOSE,   // it has a value that nothing uses, and the compiler has not kept
        // The stub adds these itself.
        MARK_ENTRY,
        MARK_ACCESS,
    } kind;
    uint32_t offset;
    uint32_t slot;
    uint32_t line;  // equal for the statements of one line of one file
    uint32_t depth; // of inlined calls
    char name[12];
    uint64_t constant;
};

// A frame's depth counts this much more than an inlined call's.
enum { DEPTH_OF_CALL = 1 << 8 };

// Expressions are compiled to the steps of a stack machine, so that a condition costs no message.
// An integer has 64 bits, and a real number is a double.
enum step_kind {
    STEP_CONSTANT,
    STEP_SLOT,
    STEP_SYMBOL, // the address of the one whose name is `bytes` long at this code_address
    // It begins the last two operands of a STEP_CHOOSE. If its operand is 1, a && b is meant, and
    // where a holds for no lane the rest can be skipped.
    STEP_ALTERNATIVES,
    // These replace the top of the stack.
    STEP_LOAD,   // of `bytes`, of which the bits in the operand must be defined
    STEP_NARROW, // to so many bits
    STEP_FROM_SINGLE,
    STEP_FROM_HALF,
    STEP_ROUND_TO_SINGLE,
    STEP_TO_REAL,
    STEP_TO_INTEGER, // of so many bits
    // These take two values.
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_REMAINDER,
    STEP_SHIFT_LEFT,
    STEP_SHIFT_RIGHT,
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_EQUAL,
    STEP_NOT_EQUAL,
    STEP_LESS,
    STEP_LESS_OR_EQUAL,
    STEP_GREATER,
    STEP_GREATER_OR_EQUAL,
    // a ? b : c. What goes wrong in the one that is not chosen does not count.
    STEP_CHOOSE,
};

enum domain { DOMAIN_UNSIGNED, DOMAIN_SIGNED, DOMAIN_REAL };

struct step {
    uint8_t kind;   // enum step_kind
    uint8_t domain; // enum domain
    uint16_t frame; // counted from the innermost
    uint32_t bytes;
    uint64_t operand;
};

enum { MAX_STEPS = 200 };

struct code {
    uint32_t count;
    struct step steps[MAX_STEPS];
};

// threadIdx, blockIdx, blockDim and gridDim seem to lie here, three words each.
#define INDICES_ADDRESS UINT64_C(0xFFFF000000000000)

enum value_state {
    VALUE_KNOWN,
    VALUE_UNDEFINED,
    VALUE_LOST,
    VALUE_UNREADABLE,
    VALUE_DIVIDED_BY_ZERO
};

struct evaluation {
    enum value_state state;
    uint64_t bits;  // if it is unreadable, the address
    uint32_t bytes; // and how many were wanted there
};

// A reason to stop.
struct trigger {
    enum trigger_kind { TRIGGER_BREAKPOINT, TRIGGER_STEP, TRIGGER_ACCESS } kind;
    struct thread_id thread; // the only one that counts; with a launch of 0, any

    code_address address;
    struct code condition;

    // A step ends at a statement that is less deep than this, or as deep and in another line.
    uint32_t depth, line;
    bool enters_calls;    // or deeper
    bool outlives_thread; // once the thread has ended, it ends at any statement

    uint64_t start, bytes;  // of memory
    struct thread_id owner; // of shared memory: any thread of its block
    bool on_read, on_write, only_changes;
    bool only_undefined;  // then any buffer counts, and `start` is the index of an element
    uint32_t source_line; // of the access, or 0 for any
};

// Triggers follow it. They count from one time on, and the run stops at the other in any event.
struct run_order {
    uint64_t from, until;
    bool collects;     // hits, and does not stop at them
    bool is_recording; // the live process makes checkpoints
    uint32_t trigger_count;
};

enum { MAX_ACCESS_BYTES = 32 };

struct hit {
    uint64_t time;
    uint32_t trigger;
    struct thread_id thread;
    uint32_t lanes;       // of its warp, for which the trigger holds too
    uint32_t depth, line; // of a statement
    bool has_failed;      // a condition could not be evaluated
};

struct launch_state {
    uint64_t serial; // 0 between launches
    uint32_t grid[3], block[3];
    uint64_t blocks_ended;
    char kernel[200];
    struct place place;
};

struct stop {
    enum stop_reason {
        STOP_TRIGGER,
        STOP_TIME,
        STOP_PAUSE,
        STOP_FINDING,    // the live process only: its record has come just before
        STOP_LAUNCH_END, // a replay goes no further
        STOP_END,        // the debugger's own: the program has ended
        STOP_HOST,       // the same: it has been suspended in host code
    } reason;
    struct hit hit; // without a trigger, its time, and a thread that is running if there is one
    struct launch_state launch;
    // Of an access: what a lane has touched, and what was there before.
    uint64_t address;
    uint32_t bytes;
    bool has_written;
    uint8_t old[MAX_ACCESS_BYTES], old_defined[MAX_ACCESS_BYTES];
};

enum { MAX_FRAMES = 200 };

struct thread_state {
    enum thread_status {
        THREAD_TO_COME, // its block has not started
        THREAD_ACTIVE,  // one of the lanes that are running
        THREAD_READY,
        THREAD_AT_BARRIER,
        THREAD_AT_COLLECTIVE,
        THREAD_ENDED,
    } status;
    uint32_t depth;          // of calls
    uint64_t result_address; // right after a call, of what that returned
    uint32_t frame_count;
    code_address frames[MAX_FRAMES]; // innermost first
};

struct query {
    struct thread_id thread;
    uint64_t address, bytes;
    struct code code;
};

enum { MAX_READ_BYTES = 1 << 16 };

struct buffer_state {
    enum buffer_kind { BUFFER_NONE, BUFFER_GLOBAL, BUFFER_SHARED, BUFFER_PRIVATE } kind;
    bool is_freed;
    uint64_t start, bytes;
    struct finding_record name; // in its message
};

struct checkpoint_record {
    int32_t process;
    bool begins_launch; // from the host
    uint64_t time, launch, blocks_begun;
    uint64_t changed_bytes, resident_bytes; // the first since the previous one
};

// Memory that a call of the runtime has written, or a set's case has filled.
struct transfer_record {
    uint64_t time;
    uint64_t start, bytes;
    char call[40];
    uint32_t frame_count;
    uint64_t frames[MAX_HOST_FRAMES];
    bool is_argument, is_filled; // it has just been placed
    uint32_t argument;
};

enum message_type {
    // To the stub. It looks for the first two while it runs, too.
    MESSAGE_RUN,      // struct run_order
    MESSAGE_PAUSE,    // nothing
    MESSAGE_HEARD,    // nothing: it has heard of a stop, so the next order is meant to end that
    MESSAGE_PLAN,     // a module's code_address, then its marks in the order of their offsets
    MESSAGE_THREAD,   // struct query, as are the rest; the reply is a struct thread_state
    MESSAGE_EVALUATE, // a struct evaluation
    MESSAGE_READ,     // the bytes, then the defined bits of each; fewer if not all can be read
    MESSAGE_BUFFER,   // a struct buffer_state
    // From the stub.
    MESSAGE_REPLY,
    MESSAGE_STARTED,    // its process, an int32_t; then it waits for an order
    MESSAGE_MODULE,     // its text; then it waits for the plan and an order
    MESSAGE_CHECKPOINT, // struct checkpoint_record
    MESSAGE_TRANSFER,   // struct transfer_record
    MESSAGE_FINDING,    // struct finding_record
    MESSAGE_HIT,        // some struct hit
    MESSAGE_STOP,       // struct stop
};

// Each returns false if the other side has gone. The caller frees a body, which ends with an extra
// zero byte.
bool message_send(int socket, enum message_type type, const void *body, size_t bytes);
bool message_receive(int socket, enum message_type *type, void **body, size_t *bytes);
