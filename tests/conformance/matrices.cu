// Tensor cores: what each lane holds of a matrix, and how products are rounded. A warp runs one
// form of forms/matrices.def on one set of operands. The file is compiled for compute_90.
#include "tests/conformance/conformance.h"

extern "C" {
#include "datasets/random.h"
}

#include <string.h>

enum { LANES = 32, TILE_WORDS = 1024, ROUNDS = 24 };

// PLACES: each byte tells where it lay. The first round has the low bits of that, and the second
// the high ones.
enum kind { PLACES, BITS, S32, F16, BF16, F32, F64 };

struct lane_operands {
    alignas(16) uint32_t a[16];
    uint32_t b[8], c[8];
};

struct trial {
    struct lane_operands operands[LANES];
    uint32_t tile[TILE_WORDS], results[LANES][8];
};

#define LIST1(r) "{" r "0}"
#define LIST2(r) "{" r "0," r "1}"
#define LIST4(r) "{" r "0," r "1," r "2," r "3}"
#define LIST8(r) "{" r "0," r "1," r "2," r "3," r "4," r "5," r "6," r "7}"
#define A1 LIST1("a")
#define A2 LIST2("a")
#define A4 LIST4("a")
#define A8 LIST8("a")
#define B1 LIST1("b")
#define B2 LIST2("b")
#define B4 LIST4("b")
#define B8 LIST8("b")
#define C1_IN LIST1("c")
#define C2_IN LIST2("c")
#define C4_IN LIST4("c")
#define C8_IN LIST8("c")
#define C1_OUT LIST1("d")
#define C2_OUT LIST2("d")
#define C4_OUT LIST4("d")
#define C8_OUT LIST8("d")
#define X1 LIST1("x")
#define X2 LIST2("x")
#define X4 LIST4("x")
#define X8 LIST8("x")
#define Y1 LIST1("y")
#define Y2 LIST2("y")
#define Y4 LIST4("y")
#define Z2_IN LIST2("z")
#define Z4_IN LIST4("z")
#define Z1_OUT LIST1("w")
#define Z2_OUT LIST2("w")
#define Z4_OUT LIST4("w")

#define TILE "%1"
#define SHARED_TILE "%2"
#define ROW "%3"
#define STRIDE "32"

static __global__ void run_form(struct trial *trials, unsigned wanted)
{
    __shared__ alignas(32) uint32_t tile[TILE_WORDS];
    struct trial *trial = &trials[blockIdx.x];
    unsigned lane = threadIdx.x, shared = (unsigned)__cvta_generic_to_shared(tile), form = 0;
    for (unsigned i = lane; i < TILE_WORDS; i += LANES)
        tile[i] = trial->tile[i];
    __syncwarp();

    asm volatile(".reg .b32 a<8>, b<8>, c<8>, d<8>; .reg .b64 x<8>, y<4>, z<4>, w<4>, e<4>;"
                 "ld.v4.b32 {a0,a1,a2,a3}, [%0]; ld.v4.b32 {a4,a5,a6,a7}, [%0+16];"
                 "ld.v4.b32 {b0,b1,b2,b3}, [%0+64]; ld.v4.b32 {b4,b5,b6,b7}, [%0+80];"
                 "ld.v4.b32 {c0,c1,c2,c3}, [%0+96]; ld.v4.b32 {c4,c5,c6,c7}, [%0+112];"
                 "ld.v2.b64 {x0,x1}, [%0]; ld.v2.b64 {x2,x3}, [%0+16];"
                 "ld.v2.b64 {x4,x5}, [%0+32]; ld.v2.b64 {x6,x7}, [%0+48];"
                 "ld.v2.b64 {y0,y1}, [%0+64]; ld.v2.b64 {y2,y3}, [%0+80];"
                 "ld.v2.b64 {z0,z1}, [%0+96]; ld.v2.b64 {z2,z3}, [%0+112];"
                 "mov.b64 w0, 0; mov.b64 w1, 0; mov.b64 w2, 0; mov.b64 w3, 0;"
                 "mov.b64 {d0,d1}, w0; mov.b64 {d2,d3}, w0;"
                 "mov.b64 {d4,d5}, w0; mov.b64 {d6,d7}, w0;" ::"l"(&trial->operands[lane])
                 : "memory");
#define FORM(name, text, factors, sums)                                                            \
    if (form++ == wanted)                                                                          \
        asm volatile(text ::"n"(0), "l"(tile), "r"(shared), "r"(shared + lane * 7 % LANES * 48)    \
                     : "memory");
#include "tests/conformance/forms/matrices.def"
#undef FORM
    asm volatile("mov.b64 e0, {d0,d1}; mov.b64 e1, {d2,d3}; mov.b64 e2, {d4,d5};"
                 "mov.b64 e3, {d6,d7}; or.b64 e0, e0, w0; or.b64 e1, e1, w1; or.b64 e2, e2, w2;"
                 "or.b64 e3, e3, w3; st.v2.b64 [%0], {e0,e1}; st.v2.b64 [%0+16], {e2,e3};" ::"l"(
                     trial->results[lane])
                 : "memory");

    __syncwarp();
    for (unsigned i = lane; i < TILE_WORDS; i += LANES)
        trial->tile[i] = tile[i];
}

static const struct {
    const char *name;
    enum kind factors, sums;
} FORMS[] = {
#define FORM(name, text, factors, sums) {name, factors, sums},
#include "tests/conformance/forms/matrices.def"
};

// The rounds take turns at these.
enum flavour { FEW_BITS, ALIKE, SPREAD, TINY, HUGE, ODD, FLAVOURS };

static uint64_t random_float(struct random *random, int exponent_bits, int fraction_bits,
                             enum flavour flavour, bool is_sum)
{
    int top = (1 << exponent_bits) - 1, bias = top / 2, dice = (int)random_below(random, 1 << 20);
    uint64_t fraction = random_u64(random) >> (64 - fraction_bits), sign = random_below(random, 2);
    int exponent = bias - 2 + dice % 4;
    if (flavour == FEW_BITS)
        fraction &= 3ULL << (fraction_bits - 2);
    if (flavour == SPREAD)
        exponent = bias - 12 + dice % 17;
    if (flavour == TINY) // so that the sums, or the halves, are subnormal
        exponent = is_sum || exponent_bits == 5 ? dice % 3 * (dice & 8) : bias / 2 - 6 + dice % 8;
    if (flavour == HUGE)
        exponent = is_sum ? top - 1 - dice % 4 : bias + bias / 2 - 2 + dice % 3;
    if (flavour == ODD) {
        exponent = dice % 97 == 0 ? top : dice % 4 ? 0 : dice / 4 % top;
        fraction = dice % 5 ? 0 : fraction;
    }
    return (sign << exponent_bits | (uint64_t)exponent) << fraction_bits | fraction;
}

static uint64_t random_element(struct random *random, enum kind kind, enum flavour flavour,
                               bool is_sum)
{
    switch (kind) {
    case F16:
        return random_float(random, 5, 10, flavour, is_sum);
    case BF16:
        return random_float(random, 8, 7, flavour, is_sum);
    case F32:
        return random_float(random, 8, 23, flavour, is_sum);
    case F64:
        return random_float(random, 11, 52, flavour, is_sum);
    default:
        return kind == S32 && flavour == HUGE ? INT32_MAX - 40000 + random_below(random, 80000)
                                              : random_u32(random);
    }
}

static void fill(uint32_t *words, size_t count, struct random *random, enum kind kind,
                 unsigned round, bool is_sum)
{
    size_t step = kind == F64 ? 8 : kind == F16 || kind == BF16 ? 2 : 4;
    for (size_t at = 0; at < count * sizeof *words; at += step) {
        uint64_t bits = random_element(random, kind, (enum flavour)(round % FLAVOURS), is_sum);
        memcpy((char *)words + at, &bits, step);
    }
}

static void number_bytes(uint32_t *words, size_t count, size_t first, unsigned round)
{
    for (size_t at = 0; at < count * sizeof *words; at++)
        ((uint8_t *)words)[at] = (uint8_t)((first + at) >> 8 * round);
}

static void prepare(struct trial *trial, unsigned form, unsigned round, struct random *random)
{
    number_bytes(trial->tile, TILE_WORDS, 0, round % 2);
    for (unsigned lane = 0; lane < LANES; lane++) {
        struct lane_operands *operands = &trial->operands[lane];
        fill(operands->a, 16, random, FORMS[form].factors, round, false);
        fill(operands->b, 8, random, FORMS[form].factors, round, false);
        fill(operands->c, 8, random, FORMS[form].sums, round, true);
        if (FORMS[form].sums == PLACES)
            number_bytes(operands->c, 8, sizeof trial->tile + lane * sizeof operands->c, round);
    }
}

void run_matrices(struct ledger *ledger)
{
    static struct trial trials[ROUNDS];
    static uint64_t values[ROUNDS * TILE_WORDS];
    struct trial *d_trials;
    MUST(cudaMalloc(&d_trials, sizeof trials));
    for (unsigned form = 0; form < sizeof FORMS / sizeof *FORMS; form++) {
        const char *name = FORMS[form].name;
        struct random random = random_start(1, name);
        unsigned rounds = FORMS[form].sums == PLACES ? 2 : ROUNDS;
        for (unsigned round = 0; round < rounds; round++)
            prepare(&trials[round], form, round, &random);
        MUST(cudaMemcpy(d_trials, trials, sizeof trials, cudaMemcpyHostToDevice));
        run_form<<<rounds, LANES>>>(d_trials, form);
        MUST(cudaMemcpy(trials, d_trials, sizeof trials, cudaMemcpyDeviceToHost));

        bool stores = strstr(name, "store") || strstr(name, "stmatrix");
        struct results results = {name, values};
        for (unsigned round = 0; round < rounds; round++)
            for (unsigned i = 0; i < (stores ? TILE_WORDS : LANES * 8); i++)
                values[results.count++] =
                    stores ? trials[round].tile[i] : trials[round].results[i / 8][i % 8];
        ledger_add_results(ledger, &results);
    }
    MUST(cudaFree(d_trials));
}
