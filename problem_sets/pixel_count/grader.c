// The cases of pixel_count, and the mistakes that can be recognised in its counts.
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/pixel_count/reference_calc.h"

enum { IMAGES, COUNTS, IMAGE_COUNT, ROWS, COLUMNS, THRESHOLD };
enum variant { NOISE, EXAMPLE, WHITE };

// The sizes are images, rows, columns, and the threshold.
static const struct test_case cases[] = {
    {"course", TIER_COURSE, "32 images of 540 x 720", .size = {32, 540, 720, 200},
     .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "2 images of 2 x 2", .size = {2, 2, 2, 100}, .variant = EXAMPLE},
    {"one", TIER_EDGE, "1 image of 1 pixel", .size = {1, 1, 1, 100}},
    {"two", TIER_EDGE, "1 image of 2 pixels", .size = {1, 1, 2, 100}},
    {"size_31", TIER_EDGE, "5 images of 1 x 31", .size = {5, 1, 31, 100}},
    {"size_32", TIER_EDGE, "5 images of 4 x 8", .size = {5, 4, 8, 100}},
    {"size_33", TIER_EDGE, "5 images of 11 x 3", .size = {5, 11, 3, 100}},
    {"size_255", TIER_EDGE, "5 images of 15 x 17", .size = {5, 15, 17, 127}},
    {"size_256", TIER_EDGE, "5 images of 16 x 16", .size = {5, 16, 16, 128}},
    {"size_257", TIER_EDGE, "5 images of 1 x 257", .size = {5, 1, 257, 50}},
    {"size_1023", TIER_EDGE, "5 images of 31 x 33", .size = {5, 31, 33, 200}},
    {"size_1024", TIER_EDGE, "5 images of 32 x 32", .size = {5, 32, 32, 200}},
    {"size_1025", TIER_EDGE, "5 images of 25 x 41", .size = {5, 25, 41, 200}},
    {"threshold_0", TIER_EDGE, "a threshold of 0", .size = {3, 37, 53, 0}},
    {"threshold_255", TIER_EDGE, "a threshold of 255", .size = {3, 37, 53, 255}},
    {"twice", TIER_EDGE, "two calls on 3 images of 40 x 50", .size = {3, 40, 50, 100},
     .extra_calls = 1},
    {"wide", TIER_EDGE, "3 images of 3 rows x 1100 columns", .size = {3, 3, 1100, 100}},
    {"tall", TIER_EDGE, "3 images of 1100 rows x 37 columns", .size = {3, 1100, 37, 100}},
    {"prime", TIER_EDGE, "7 images of 1 x 10,007", .size = {7, 1, 10007, 100}},
    {"one_short", TIER_EDGE, "2 images of 2^16 - 1 pixels", .size = {2, 255, 257, 100}},
    {"all_white", TIER_EDGE, "2 white images of 260 x 260", .size = {2, 260, 260, 254},
     .variant = WHITE},
    {"many_images", TIER_EDGE, "1025 images of 3 x 5", .size = {1025, 3, 5, 100}},
    {"past_million", TIER_EDGE, "1 image of 1031 x 1033", .size = {1, 1031, 1033, 200}},
    {"thumbnails", TIER_SCALE, "70,000 images of 9 x 11", .size = {70000, 9, 11, 100}},
    {"scale", TIER_SCALE, "1024 images of 540 x 720", .size = {1024, 540, 720, 200}},
    {0},
};

// Enough for a block of one thread for each pixel, or a reduction by 1024 threads for each row.
static uint64_t work(const struct test_case *test_case)
{
    uint64_t rows = test_case->size[0] * test_case->size[1];
    return rows * (20000 + 80 * test_case->size[2]);
}

// Each image gets a pixel that equals the threshold and, where it is most often missed, one above.
static void draw_noise(uint8_t *image, size_t pixels, uint8_t threshold, struct random *random)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < pixels; i++) {
        bits = i % 8 == 0 ? random_u64(random) : bits >> 8;
        image[i] = (uint8_t)bits;
    }
    image[pixels / 3] = threshold;
    image[pixels - 1] = 255;
}

static void make(struct call *call, struct random *random)
{
    const size_t *size = call->test_case->size;
    size_t pixels = size[1] * size[2];
    struct argument *images =
        call_add_buffer(call, "d_images", ROLE_INPUT, ELEMENT_U8, size[0] * pixels);
    images->columns = size[2];
    call_add_buffer(call, "d_counts", ROLE_OUTPUT, ELEMENT_U32, size[0]);
    call_add_scalar(call, "numImages", size[0]);
    call_add_scalar(call, "numRows", size[1]);
    call_add_scalar(call, "numCols", size[2]);
    call_add_scalar(call, "threshold", size[3]);

    static const uint8_t example[] = {200, 90, 100, 130, 101, 255, 7, 180};
    if (call->test_case->variant == EXAMPLE) {
        memcpy(images->contents, example, sizeof example);
    } else if (call->test_case->variant == WHITE) {
        memset(images->contents, 255, images->count);
    } else {
        for (size_t image = 0; image < size[0]; image++)
            draw_noise((uint8_t *)images->contents + image * pixels, pixels, size[3], random);
    }
}

static size_t image_pixels(const struct call *call)
{
    return call->arguments[ROWS].scalar * call->arguments[COLUMNS].scalar;
}

static void reference(struct call *call)
{
    pixel_count_reference(call->arguments[IMAGES].contents, call->arguments[COUNTS].expected,
                          call->arguments[COUNTS].count, image_pixels(call),
                          call->arguments[THRESHOLD].scalar);
}

// Whether each count is that of the image's first `pixels` pixels whose level is from low to high.
// Of every `block` pixels, only the first 32 take part.
static bool counts_pixels(const struct call *call, size_t pixels, size_t block, unsigned low,
                          unsigned high)
{
    const struct argument *counts = &call->arguments[COUNTS];
    const uint8_t *image = call->arguments[IMAGES].contents;
    for (size_t k = 0; k < counts->count; k++, image += image_pixels(call)) {
        unsigned count = 0;
        for (size_t i = 0; i < pixels; i++)
            count += i % block < 32 && image[i] >= low && image[i] <= high;
        if (count != ((const unsigned *)counts->got)[k])
            return false;
    }
    return true;
}

static bool counts_levels(const struct call *call, size_t pixels, unsigned low, unsigned high)
{
    return counts_pixels(call, pixels, 32, low, high);
}

// Whether each count is `start` plus the right count of image `step * k`.
static bool counts_from(const struct argument *counts, unsigned start, size_t step)
{
    const unsigned *got = counts->got, *expected = counts->expected;
    for (size_t k = 0; k < counts->count; k++) {
        if (got[k] != start + expected[step * k])
            return false;
    }
    return true;
}

// The size of the groups in which the pixels were taken, if the last, partial one was left out.
static size_t find_whole_groups(const struct call *call)
{
    size_t pixels = image_pixels(call);
    for (size_t group = 4; group < pixels; group *= 2) {
        if (counts_levels(call, pixels - pixels % group, call->arguments[THRESHOLD].scalar + 1,
                          255))
            return group;
    }
    return 0;
}

// The size of the blocks, if only the first 32 pixels of each are counted.
static size_t find_blocks_of_first_warps(const struct call *call)
{
    for (size_t block = 64; block <= 1024 && block < image_pixels(call); block += 32) {
        if (counts_pixels(call, image_pixels(call), block, call->arguments[THRESHOLD].scalar + 1,
                          255))
            return block;
    }
    return 0;
}

static void explain_counts(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *counts = &call->arguments[COUNTS];
    size_t pixels = image_pixels(call);
    unsigned threshold = call->arguments[THRESHOLD].scalar;
    // With fewer than three counts, a missed remainder would fit too many other mistakes.
    size_t group = counts->count >= 3 ? find_whole_groups(call) : 0;
    size_t block = counts->count >= 3 ? find_blocks_of_first_warps(call) : 0;

    if (counts_levels(call, pixels, threshold, 255)) {
        mismatch_explain(mismatch, "threshold_included", "compare with >, not >=.",
                         "pixels that equal the threshold, %u, were counted too", threshold);
    } else if (counts_levels(call, pixels, 0, threshold)) {
        mismatch_explain(mismatch, "dark_pixels_counted", "count where pixel > threshold.",
                         "these are the counts of the pixels that are not above the threshold");
    } else if (threshold < 127 && counts_levels(call, pixels, threshold + 1, 127)) {
        mismatch_explain(
            mismatch, "signed_pixels",
            "keep pixels in unsigned char: in a signed char, 128 and above are negative.",
            "no pixel of 128 or more was counted");
    } else if (counts->count >= 3 && counts_from(counts, 0, 0)) {
        mismatch_explain(mismatch, "first_image_only", "image k starts at k * numRows * numCols.",
                         "every image got the count of image 0");
    } else if (block > 0) {
        mismatch_explain(
            mismatch, "first_warp_only",
            "a shuffle or a vote reaches only the 32 threads of a warp. Let the first thread of "
            "every warp add its count, or combine the warps in shared memory.",
            "of every %zu pixels only the first 32 were counted, which is one warp's part", block);
    } else if (group > 0) {
        size_t counted = pixels - pixels % group;
        mismatch_explain(mismatch, "remainder_missed", FIRST_PART_HINT,
                         "only the first %zu of each image's %zu pixels were counted", counted,
                         pixels);
        mismatch->is_symptom = true;
    }
}

static bool is_all_zeros(const struct argument *counts)
{
    for (size_t k = 0; k < counts->count; k++) {
        if (((const unsigned *)counts->got)[k] != 0)
            return false;
    }
    return true;
}

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *counts = &call->arguments[COUNTS];
    if (compare_exact(counts, mismatch))
        return true;
    if (mismatch->unwritten_count == mismatch->wrong_count)
        return false;

    if (counts_from(counts, POISON_BYTE * 0x01010101U, 1)) {
        mismatch_explain(mismatch, "not_cleared",
                         "clear d_counts with cudaMemset before the launch.",
                         "the right counts were added to the garbage that d_counts arrived with");
    } else if (is_all_zeros(counts)) {
        mismatch_explain(
            mismatch, "nothing_counted",
            "check that the threads reach the pixels, and that their counts reach d_counts.",
            "every count is 0");
        mismatch->is_symptom = true;
    } else if (call->arguments[IMAGES].count >= 8) {
        explain_counts(call, mismatch);
    }
    return false;
}

const struct problem_set pixel_count_set = {
    .name = "pixel_count",
    .title = "Counting bright pixels",
    .elective = true,
    .entry_points =
        (const struct entry_point[]){
            {.name = "your_count_above",
             .signature =
                 "void your_count_above(const unsigned char *d_images, unsigned *d_counts, size_t "
                 "numImages, size_t numRows, size_t numCols, unsigned char threshold)"},
            {0},
        },
    .library_kernels =
        (const struct library_kernel[]){
            {.name_part = "::DeviceReduce"},
            {.name_part = "::DeviceSegmentedReduce"},
            {.name_part = "::DeviceFixedSizeSegmentedReduce"},
            {.name_part = "::DeviceHistogram"},
            {.name_part = "reduce_by_key"},
            {0},
        },
    .cases = cases,
    .benchmarks =
        (const struct benchmark[]){
            {"scale", .speedup = 0.85, .rival = MEMORY_FLOOR},
            {0},
        },
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
