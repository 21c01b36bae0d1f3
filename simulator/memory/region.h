// A piece of simulated memory with bounds of its own: an allocation, a variable, or a warp's
// stacks. It knows its bytes, and which of their bits hold something that the program put there.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/queue.h>

struct memory_pool;
struct place;

// A line of one of the student's files, or 0 in code that is not theirs.
typedef uint32_t source_line;
enum { LINE_BITS = 22 }; // the bits above them number the file

enum region_kind {
    REGION_DEVICE,   // cudaMalloc, and the buffers that the grader hands over
    REGION_HEAP,     // malloc in a kernel
    REGION_PINNED,   // cudaMallocHost
    REGION_MANAGED,  // cudaMallocManaged and __managed__
    REGION_VARIABLE, // __device__
    REGION_CONSTANT,
    REGION_PARAMETERS,
    REGION_SHARED,
    REGION_DYNAMIC_SHARED,
    REGION_LOCAL,
    // Not memory, but other places that an undefined value can come from:
    REGION_REGISTER,
    REGION_ABSENT_LANE,
};

// What the student knows a region by. Labels last as long as the process.
struct label {
    enum region_kind kind;
    const char *symbol;               // of a variable
    const struct place *allocated_at; // of an allocation
    int device;                       // that holds it, or that was current when it was pinned
    bool is_array;                    // from cudaMallocArray
    bool is_level;                    // of a mipmapped array
    bool is_argument;                 // of the entry point
    uint32_t argument;
    uint32_t array_size[3]; // in texels, with the padding of its rows
    uint32_t element_bytes; // 0 if only the accesses can tell
};

// Where an undefined value was first read. With no label: these bytes were never written at all.
struct origin {
    const struct label *label;
    source_line line;
    uint32_t index : 29;      // of the element; for a register, whatever tells it from the others
    uint32_t is_computed : 1; // and not only moved about since
    uint32_t is_chosen : 1;   // it only came out of a branch that such a value decided
    // A copy took it out of that region before a kernel read it. Until one does, there is no line,
    // and the index counts bytes.
    uint32_t is_copied : 1;
};

// Who keeps something for each region.
enum region_note {
    NOTE_RACES,
    NOTE_HOST_RACES,
    NOTE_WORK,
    NOTE_TEXTURES,
    NOTE_LIFETIME,
    NOTE_ADVICE,
    NOTE_CLAIMS,
    NOTE_GARBAGE,
    NOTE_COUNT
};

struct region {
    uint64_t address, size;
    uint8_t *bytes;
    uint64_t undefined_count; // bytes with any undefined bit
    uint8_t *defined; // for each byte, its defined bits; may be NULL while undefined_count is 0
    struct origin *origins; // for each ORIGIN_BYTES; NULL until an undefined value is stored
    uint8_t *left;          // if it is compared: the words that have an origin, as they were stored
    const struct label *label;
    bool is_input;    // of the entry point
    bool read_only;   // an input that the set declares const
    bool is_borrowed; // host memory that the program registered
    bool is_compared; // see host_writes.h
    bool freed;
    bool has_seen_reset; // which has freed it, if it is freed
    bool was_misfreed;   // the wrong function was to release it, so it is no leak as well
    uint8_t host_flags;  // of cudaHostAlloc or cudaHostRegister
    const struct place *freed_at;
    struct memory_pool *pool;  // if a stream allocated it
    TAILQ_ENTRY(region) queue; // its place in the address space's lists
    void *notes[NOTE_COUNT];
    void (*release_note[NOTE_COUNT])(void *note); // if it goes when the region does
};

enum {
    ORIGIN_BYTES = 4,
    REGION_PADDING = 32, // a widened load may reach past the end
};

// Sets up the bytes of a region of `size`, with poison that counts as undefined. Only a very large
// one can fail.
bool region_create(struct region *region, const struct label *label, uint64_t size);
void region_destroy(struct region *region);
void region_release_notes(struct region *region);

// Fresh pages of poison with a spare page at each end, or NULL.
uint8_t *map_poison(uint64_t bytes);
void unmap_poison(uint8_t *start, uint64_t bytes);
uint64_t page_bytes(void);

// Makes a part poison again, as when shared memory passes to another block.
void region_poison(struct region *region, uint64_t offset, uint64_t bytes);

void region_define(struct region *region, uint64_t offset, uint64_t bytes);

// Gives `bytes` (at most 8) that have just been stored the state of a value with these undefined
// bits.
void region_undefine(struct region *region, uint64_t offset, unsigned bytes,
                     uint64_t undefined_bits, struct origin origin);

struct origin region_origin(const struct region *region, uint64_t offset);

// Of these bytes of `defined`, how many have an undefined bit.
uint64_t count_undefined(const uint8_t *defined, uint64_t bytes);

// The offset of the first byte in a range that is not fully defined, or the end of the range.
uint64_t region_first_undefined(const struct region *region, uint64_t offset, uint64_t bytes);

// Copies bytes with their state. Those that were never written get their source as an origin.
void region_copy(struct region *to, uint64_t to_offset, const struct region *from,
                 uint64_t from_offset, uint64_t bytes);

static inline uint64_t region_undefined_bits(const struct region *region, uint64_t offset,
                                             unsigned bytes)
{
    uint64_t defined = UINT64_MAX;
    if (region->undefined_count)
        memcpy(&defined, region->defined + offset, bytes);
    return ~defined;
}

static inline bool region_is_shared(const struct region *region)
{
    return region->label->kind == REGION_SHARED || region->label->kind == REGION_DYNAMIC_SHARED;
}

static inline bool region_is_host_visible(const struct region *region)
{
    return region->label->kind == REGION_PINNED || region->label->kind == REGION_MANAGED;
}

// Elsewhere the host may write unseen, so every bit counts as defined.
static inline bool region_is_followed(const struct region *region)
{
    return !region_is_host_visible(region) || region->is_compared;
}
