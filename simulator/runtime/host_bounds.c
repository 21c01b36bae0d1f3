// Host code and copies that leave a buffer in host memory, or use one that has gone.
#include "simulator/runtime/host_bounds.h"

#include <inttypes.h>
#include <string.h>

#include "grader/protocol/backend.h"

// A program of our own tests may use the simulator without a worker.
#pragma weak worker_host_argument

enum {
    // Within this of a variable or an allocation lies only its margin.
    HARMLESS_BYTES = 32,
    LARGEST_ELEMENT_BYTES = 16,
};

// A block of the host's own, pinned or managed memory, or an argument of the entry point.
struct host_buffer {
    struct host_block block;
    struct label label; // of the last two, whose block has no storage
};

// How host code or a call uses it.
struct host_access {
    const char *call, *role; // NULL for host code
    uint64_t address, bytes;
    bool writes;
};

static bool find_buffer(const struct simulator *simulator, uint64_t address,
                        struct host_buffer *buffer)
{
    *buffer = (struct host_buffer){0};
    struct host_block *block = &buffer->block;
    const struct region *region = address_space_find(&simulator->memory, address);
    const struct job_argument *argument =
        worker_host_argument ? worker_host_argument(address, &buffer->label.argument, &block->start)
                             : NULL;
    if (argument) {
        buffer->label.is_argument = true;
        block->bytes = block->capacity = argument->bytes;
        return true;
    }
    if (!region || region->is_borrowed)
        return host_sanitizer()->find_block(address, block);
    buffer->label = *region->label;
    block->start = region->address;
    block->bytes = block->capacity = region->size;
    // The processor itself stops an access to one that has been freed.
    return !region->freed;
}

struct words block_name(struct finding_record *finding, const struct host_block *block)
{
    if (!storage_is_heap(block->storage))
        return *block->name                      ? words("`%s`", block->name)
               : block->storage == STORAGE_LOCAL ? words("a local array")
                                                 : words("a string or constant");
    if (block->freed_at.frame_count)
        finding_add_place(finding, &block->freed_at, "it was freed here");
    return words("`{buffer:%u}`",
                 finding_add_place(finding, &block->allocated_at, "it was allocated here"));
}

static struct words buffer_name(struct finding_record *finding, const struct host_buffer *buffer)
{
    if (buffer->block.storage)
        return block_name(finding, &buffer->block);
    struct words name = buffer_words(finding, &buffer->label);
    if (buffer->label.allocated_at)
        SET_TEXT(finding->places[finding->place_count - 1].note, "it was allocated here");
    return name;
}

bool is_pointer_variable(const struct simulator *simulator, const struct host_block *block)
{
    uint64_t target;
    if (storage_is_heap(block->storage) || block->lifetime != HOST_LIVE ||
        block->bytes != sizeof target)
        return false;
    memcpy(&target, (const void *)block->start, sizeof target);
    return address_space_find(&simulator->memory, target) || is_host_address(target);
}

// A std::vector is three pointers, and the first is to its elements.
static bool is_vector_variable(const struct host_block *block)
{
    uintptr_t pointers[3];
    struct host_block elements;
    if (storage_is_heap(block->storage) || block->bytes != sizeof pointers)
        return false;
    memcpy(pointers, (const void *)block->start, sizeof pointers);
    return host_sanitizer()->find_block(pointers[0], &elements) && elements.start == pointers[0] &&
           elements.start + elements.capacity == pointers[2];
}

static bool has_spare_capacity(const struct host_block *block)
{
    return block->bytes < block->capacity;
}

static const char *bounds_hint(const struct simulator *simulator, const struct host_block *block,
                               const struct host_access *use)
{
    if (use->address < block->start)
        return "look for an index that goes below 0.";
    if (has_spare_capacity(block))
        return "a vector has size() elements. reserve() only sets memory aside for more: "
               "resize() adds them.";
    if (use->call && use->address == block->start && is_pointer_variable(simulator, block))
        return "this variable is a pointer. Pass the pointer itself, without &.";
    if (use->call && is_vector_variable(block))
        return "this is the address of the vector, whose elements lie elsewhere: pass its data().";
    if (use->call && use->writes)
        return "the array needs an element for each of these calls, and its last index is one "
               "less than their number.";
    if (block->storage == STORAGE_NEW && block->bytes <= sizeof(double))
        return "compare this with the number of elements. `new T(n)` makes one, and `new T[n]` "
               "makes n.";
    if (block->storage == STORAGE_MALLOC)
        return use->call ? "compare the size of this call with that of the allocation. Both count "
                           "bytes: n elements take n * sizeof(element)."
                         : "compare the index with the size of the allocation. malloc counts "
                           "bytes: n elements take n * sizeof(element).";
    return use->call ? "compare the size of this call, which counts bytes, with the buffer's "
                       "number of elements and their type."
                     : "the last index is one less than the number of elements.";
}

static void describe_stray_call(struct finding_record *finding, const struct host_block *block,
                                const struct host_access *use, struct words name)
{
    int64_t offset = (int64_t)(use->address - block->start);
    uint64_t excess = use->address + use->bytes - (block->start + block->bytes);
    SET_TEXT(
        finding->message, "%s %s of its %s, %s, which has %zu byte%s in host memory", use->call,
        offset < 0 ? "begins before the start"
                   : words("runs %" PRIu64 " byte%s past the end", excess, plural(excess)).text,
        use->role, name.text, block->bytes, plural(block->bytes));
    SET_TEXT(finding->places[0].note, "it spans %" PRIu64 " byte%s%s", use->bytes,
             plural(use->bytes), offset ? words(", from byte %" PRId64, offset).text : "");
}

static void describe_stray_access(struct finding_record *finding, const struct host_block *block,
                                  const struct host_access *use, struct words name)
{
    int64_t offset = (int64_t)(use->address - block->start), width = (int64_t)use->bytes;
    const char *verb = use->writes ? "writes" : "reads";
    bool is_element = width > 1 && width <= LARGEST_ELEMENT_BYTES && offset % width == 0 &&
                      block->bytes % use->bytes == 0;
    size_t count = block->bytes / use->bytes;
    SET_TEXT(
        finding->message, "host code %s %s of %s, which has %zu byte%s%s", verb,
        offset < 0 ? "before the start" : "past the end", name.text, block->bytes,
        plural(block->bytes),
        is_element && count
            ? words(": room for %zu value%s of %" PRId64 " bytes", count, plural(count), width).text
            : "");
    SET_TEXT(finding->places[0].note, "it %s %" PRIu64 " byte%s here, and reaches byte %" PRId64,
             verb, use->bytes, plural(use->bytes), offset);
}

static void describe_late_use(struct finding_record *finding, const struct host_block *block,
                              const struct host_access *use, struct words name)
{
    static const struct {
        const char *state, *hint;
    } endings[] = {
        [HOST_FREED] = {"has been freed", "free a buffer after its last use. A vector frees its "
                                          "elements when it goes, and moves them when it grows."},
        [HOST_OUT_OF_SCOPE] = {"has gone out of scope",
                               "a variable lasts until the closing brace of its block. Declare it "
                               "further out."},
        [HOST_RETURNED] = {"belongs to a function that has returned",
                           "a local variable goes when its function returns. Let the caller "
                           "declare it, or use malloc."},
    };
    SET_TEXT(finding->message, "%s %s, which %s",
             use->call ? words("the %s of %s is", use->role, use->call).text
                       : words("host code %s", use->writes ? "writes" : "reads").text,
             name.text, endings[block->lifetime].state);
    SET_TEXT(finding->hint, "%s",
             block->lifetime == HOST_FREED && block->storage != STORAGE_NEW
                 ? "free a buffer after its last use."
                 : endings[block->lifetime].hint);
}

static struct finding_record describe(struct simulator *simulator, const struct host_buffer *buffer,
                                      const struct host_access *use)
{
    const struct host_block *block = &buffer->block;
    bool is_live = block->lifetime == HOST_LIVE;
    struct finding_record finding =
        finding_at_caller(simulator, is_live ? FINDING_OUT_OF_BOUNDS : FINDING_USE_AFTER_FREE);
    finding.is_effect = simulator->reporter.host_has_garbage;
    if (!use->call)
        SET_TEXT(finding.places[0].note, "the CPU uses it here");
    struct words name = buffer_name(&finding, buffer);
    if (!is_live) {
        describe_late_use(&finding, block, use, name);
        return finding;
    }
    (use->call ? describe_stray_call : describe_stray_access)(&finding, block, use, name);
    SET_TEXT(finding.hint, "%s", bounds_hint(simulator, block, use));
    return finding;
}

// A buffer that is too small is one mistake, however many lines run over its end. Returns the
// finding that it first had.
static struct finding_record *report(struct simulator *simulator, const struct host_buffer *buffer,
                                     const struct host_access *use)
{
    const struct host_block *block = &buffer->block;
    const struct place *origin = &block->allocated_at;
    uint64_t key[] = {hash_bytes(0, origin->frames, origin->frame_count * sizeof *origin->frames),
                      origin->frame_count ? 0
                      : *block->name ? hash_bytes(block->bytes, block->name, strlen(block->name))
                      : buffer->label.allocated_at ? (uintptr_t)buffer->label.allocated_at
                                                   : block->start,
                      block->lifetime};
    struct table *causes = &simulator->reporter.causes;
    struct finding_record *known = table_get(causes, FINDING_OUT_OF_BOUNDS, key, sizeof key);
    if (known)
        return known;
    known = allocate(1, sizeof *known);
    *known = describe(simulator, buffer, use);
    table_set(causes, FINDING_OUT_OF_BOUNDS, key, sizeof key, known);
    send_finding(known);
    simulator->reporter.host_has_garbage = true;
    return known;
}

static bool check_call(struct simulator *simulator, const struct host_access *use)
{
    struct host_buffer buffer;
    if (!host_sanitizer() || !host_sanitizer()->first_poisoned(use->address, use->bytes))
        return false;
    // Either the range starts in its buffer, or it is outside from the start.
    if (find_buffer(simulator, use->address, &buffer))
        report(simulator, &buffer, use);
    return true;
}

bool check_host_range(struct simulator *simulator, const char *call, const char *role,
                      uint64_t address, uint64_t bytes)
{
    return check_call(simulator,
                      &(struct host_access){call, role, address, bytes, .writes = false});
}

void check_handle_place(struct simulator *simulator, const char *call, const void *place)
{
    check_call(simulator, &(struct host_access){call, "destination", (uintptr_t)place, sizeof place,
                                                .writes = true});
}

// What is left of a buffer that has gone, or of a vector's capacity, is used as a GPU would. But
// AddressSanitizer keeps notes in what has been freed, and a pointer is still needed.
static size_t usable_bytes(const void *pointer, size_t bytes, bool writes)
{
    uint64_t address = (uintptr_t)pointer,
             poisoned = host_sanitizer()->first_poisoned(address, bytes);
    struct host_block block;
    if (!poisoned)
        return bytes;
    if (!host_sanitizer()->find_block(address, &block) || address - block.start >= block.capacity)
        return poisoned - address;
    if (writes && (block.lifetime == HOST_FREED ||
                   is_pointer_variable(simulator_instance(), &block) || is_vector_variable(&block)))
        return 0;
    return smaller(bytes, block.start + block.capacity - address);
}

void *move_within_bounds(void *to, const void *from, size_t bytes)
{
    size_t room = usable_bytes(to, bytes, true), moved = usable_bytes(from, room, false);
    memmove(to, from, moved);
    memset((char *)to + moved, 0, room - moved);
    return to;
}

static bool damages_others(const struct host_block *block, const struct host_access *use)
{
    // Of a memset or its like, only the first bad byte is known, and the size of the whole.
    uint64_t end = use->address + use->bytes;
    if (use->bytes > HARMLESS_BYTES && use->address >= block->start)
        end -= smaller(use->bytes, use->address - block->start);
    return use->writes && block->storage &&
           (end > block->start + block->capacity + HARMLESS_BYTES ||
            use->address + HARMLESS_BYTES < block->start);
}

// Within pinned and managed memory, only what holds garbage or is on its way is poisoned.
// Registered memory may also have gone, and then it stays poisoned.
static bool is_only_watched(struct simulator *simulator, uintptr_t address, size_t bytes,
                            bool writes)
{
    const struct region *region = address_space_find(&simulator->memory, address);
    if (!region || region->freed || address - region->address >= region->size)
        return false;
    events_report(&simulator->events, EVENT_WATCHED_USE,
                  &(struct host_use){address, bytes, writes, caller_place(simulator)});
    return region->is_borrowed ? !host_sanitizer()->first_poisoned(address, 1)
                               : bytes <= region->size;
}

static bool on_access(uintptr_t address, size_t bytes, bool writes)
{
    // A loop may go all through a buffer that has gone, or through a vector's capacity.
    static _Thread_local struct {
        uintptr_t start;
        size_t bytes;
    } reported;
    if (address - reported.start < reported.bytes)
        return true;
    ENTER_RUNTIME(simulator);
    if (is_only_watched(simulator, address, bytes, writes))
        return false;
    struct host_buffer buffer;
    struct host_access use = {.address = address, bytes, writes};
    if (!find_buffer(simulator, address, &buffer))
        return true;
    // A memset or its like that is longer than the whole buffer, and met a watched byte first.
    if (buffer.label.allocated_at && address - buffer.block.start < buffer.block.bytes)
        use.address = buffer.block.start + buffer.block.bytes;
    struct finding_record *finding = report(simulator, &buffer, &use);
    reported.start = buffer.block.start;
    reported.bytes = storage_is_heap(buffer.block.storage) ? buffer.block.capacity : 0;
    // Such a write cannot be held back, and whatever came after it would only mislead.
    if (damages_others(&buffer.block, &use) && simulator->stop) {
        finding->ends_case = true;
        send_finding(finding);
        simulator->stop();
    }
    return true;
}

// Before the program's own static constructors.
__attribute__((constructor(102))) static void listen_to_sanitizer(void)
{
    static const struct host_listener listener = {on_access, check_host_release};
    if (host_sanitizer())
        host_sanitizer()->listen(&listener);
}
