// Memory that is released by the wrong function, be that CUDA's or the host's.
#include "simulator/runtime/host_bounds.h"

static const struct {
    const char *origin, *releaser;
} STORAGES[] = {
    [STORAGE_MALLOC] = {"came from malloc", "free"},
    [STORAGE_NEW] = {"came from new", "delete"},
    [STORAGE_NEW_ARRAY] = {"came from new[]", "delete[]"},
    [STORAGE_LOCAL] = {"is on the stack", NULL},
    [STORAGE_GLOBAL] = {"lasts as long as the program", NULL},
};

// `call` is given a block that another function releases, or none.
static void describe_block(struct finding_record *finding, const char *call,
                           const struct host_block *block)
{
    const char *releaser = STORAGES[block->storage].releaser;
    SET_TEXT(finding->message, "%s is given %s, which %s", call, block_name(finding, block).text,
             STORAGES[block->storage].origin);
    SET_TEXT(finding->hint, "%s",
             !releaser ? "only what was allocated is released: leave this call out."
             : block->storage == STORAGE_NEW
                 ? "release it with delete. A vector releases its elements by itself."
                 : words("release it with %s.", releaser).text);
}

static void describe_region(struct finding_record *finding, const char *call, struct region *region)
{
    const struct label *label = region->label;
    region->was_misfreed = true;
    bool is_pinned = label->kind == REGION_PINNED;
    SET_TEXT(finding->message, "%s is given %s, which is %s memory", call,
             buffer_words(finding, label).text,
             is_pinned                       ? "pinned"
             : label->kind == REGION_MANAGED ? "managed"
                                             : "device");
    if (label->allocated_at)
        SET_TEXT(finding->places[finding->place_count - 1].note, "it was allocated here");
    SET_TEXT(finding->hint, "%s",
             !label->allocated_at ? "release only what you allocated."
             : region->freed      ? "it has been freed already, so leave this call out."
             : is_pinned          ? "release it with cudaFreeHost."
                                  : "release it with cudaFree.");
}

void refuse_mismatched_free(struct simulator *simulator, const char *call, struct region *region)
{
    struct finding_record finding = finding_at_caller(simulator, FINDING_WRONG_FREE);
    describe_region(&finding, call, region);
    refuse_with(simulator, cudaErrorInvalidValue, &finding);
}

// The block that holds this very address, or ends at it.
static bool find_holder(uintptr_t address, struct host_block *block)
{
    return host_sanitizer() && host_sanitizer()->find_block(address, block) &&
           address - block->start <= block->capacity;
}

void refuse_foreign_free(struct simulator *simulator, const char *call, const void *pointer)
{
    struct host_block block;
    // AddressSanitizer is slow to find that an address is nobody's.
    bool is_host = is_host_address((uintptr_t)pointer);
    bool is_known = is_host && find_holder((uintptr_t)pointer, &block);
    struct finding_record finding = finding_at_caller(simulator, FINDING_WRONG_FREE);
    if (is_known && is_pointer_variable(simulator, &block)) {
        finding.kind = FINDING_API_ERROR;
        SET_TEXT(finding.message, "%s is given the address of the pointer %s", call,
                 block_name(&finding, &block).text);
        SET_TEXT(finding.hint, "pass the pointer itself, without &.");
    } else if (is_known) {
        describe_block(&finding, call, &block);
    } else if (is_host) {
        SET_TEXT(finding.message, "%s is given host memory that CUDA did not allocate", call);
        SET_TEXT(finding.hint, "memory from malloc goes to free, and from new to delete. Pass the "
                               "pointer itself, not its address.");
    } else {
        finding.kind = FINDING_API_ERROR;
        SET_TEXT(finding.message, "%s is given a pointer that CUDA did not return", call);
        SET_TEXT(finding.hint,
                 "was this pointer ever set? One that may stay unused starts as NULL.");
    }
    refuse_with(simulator, cudaErrorInvalidValue, &finding);
}

static void describe_release(struct finding_record *finding, uintptr_t address,
                             enum host_storage storage, const struct host_block *block)
{
    const char *call = STORAGES[storage].releaser;
    bool is_heap = storage_is_heap(block->storage);
    // new[] keeps the number of objects with destructors before the first of them.
    bool has_count = block->storage == STORAGE_NEW_ARRAY && storage != STORAGE_NEW_ARRAY &&
                     address - block->start == sizeof(size_t);
    if (block->lifetime == HOST_FREED) {
        finding->kind = FINDING_USE_AFTER_FREE;
        SET_TEXT(finding->message, "%s is given %s, which was freed already", call,
                 block_name(finding, block).text);
        SET_TEXT(finding->hint, "two pointers may name one buffer: after an assignment, or in an "
                                "object that frees it in its destructor and was copied.");
    } else if (is_heap && address != block->start && !has_count) {
        SET_TEXT(finding->message, "%s is given a pointer to byte %td of %s", call,
                 (ptrdiff_t)(address - block->start), block_name(finding, block).text);
        SET_TEXT(finding->hint, "release the very pointer that the allocation gave you.");
    } else {
        describe_block(finding, call, block);
        // All three are one allocator underneath, with GCC's library.
        if (is_heap && address == block->start)
            finding->severity = SEVERITY_WARNING;
    }
}

bool check_host_release(uintptr_t address, enum host_storage storage)
{
    ENTER_RUNTIME(simulator);
    struct region *region = address_space_find(&simulator->memory, address);
    struct finding_record finding = finding_at_caller(simulator, FINDING_WRONG_FREE);
    struct host_block block;
    if (region && !region->is_borrowed)
        describe_region(&finding, STORAGES[storage].releaser, region);
    else if (find_holder(address, &block))
        describe_release(&finding, address, storage, &block);
    else
        return false;
    refuse_with(simulator, simulator->last_error, &finding);
    return true;
}
