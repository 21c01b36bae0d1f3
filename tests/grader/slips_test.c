// Which slips explain which findings, each beside a look-alike that must explain nothing.
#include "tests/grader/testing.h"

#include <unistd.h>

#include "grader/diagnosis/slips.h"

// The finding lies on the lines that are marked `// here`, the last of them first.
struct example {
    enum finding_kind kind;
    const char *code;      // in a kernel `k`
    const char *hint_part; // NULL if the hint must stay
    const char *buffer;
    struct kernel_record kernel;
};

static struct source *source_of(const char *body)
{
    g_autofree char
        *path = NULL,
        *text = g_strdup_printf(
            "__device__ int sum(int v) { return v + __shfl_down_sync(~0u, v, 1); }\n"
            "__global__ void k(int *a, int *b, int rows, int cols, int n)\n{\n%s\n}\n"
            "__global__ void unused(int *a) { a[blockIdx.x * gridDim.x + threadIdx.x] = 0; }\n",
            body);
    close(g_file_open_tmp("slips-XXXXXX.cu", &path, NULL));
    assert_true(g_file_set_contents(path, text, -1, NULL));
    struct source *source = source_read(path, NULL, NULL);
    unlink(path);
    return source;
}

static char *hint_for(struct example example)
{
    struct source *source = source_of(example.code);
    const struct source_file *file = source_main(source);
    struct finding *finding = finding_new(example.kind, "something");
    finding->is_within_launch = true;
    finding->buffer = g_strdup(example.buffer);
    for (unsigned line = file->line_count; line > 0; line--)
        if (g_str_has_suffix(file->lines[line - 1], "// here"))
            finding_locate(finding, file, line, NULL);
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof example.kernel);
    g_strlcpy(example.kernel.name, "k(int*, int*, int, int, int)", sizeof example.kernel.name);
    example.kernel.widest_grid = 4;
    g_array_append_val(kernels, example.kernel);
    slips_explain(finding, source, kernels);
    char *hint = g_steal_pointer(&finding->hint);
    finding_unref(finding);
    source_unref(source);
    return hint;
}

static void expect_example(struct example example)
{
    g_autofree char *hint = hint_for(example);
    bool is_right = example.hint_part ? hint && strstr(hint, example.hint_part) : !hint;
    if (!is_right)
        print_error("%s\nhas the hint: %s\n", example.code, hint ? hint : "none");
    assert_true(is_right);
}

#define EXPECT(kind, ...) expect_example((struct example){FINDING_##kind, .code = __VA_ARGS__})

static void expect_index(const char *formula, const char *hint_part)
{
    g_autofree char *code = g_strdup_printf(
        "int bx = blockIdx.x, t = threadIdx.x;\nint i = %s;\na[i] = 1; // here", formula);
    EXPECT(RACE, code, hint_part);
    EXPECT(MISMATCH, code, hint_part);
}

TEST(a_threads_index)
{
    const char *right = "blockIdx.x * blockDim.x + threadIdx.x";
    expect_index("blockIdx.x * gridDim.x + threadIdx.x", right);
    expect_index("threadIdx.x + (gridDim.x * (size_t)blockIdx.x)", right);
    expect_index("static_cast<int>(bx) * gridDim.x + t", right);
    expect_index("threadIdx.x * blockDim.x + blockIdx.x", right);
    expect_index("blockIdx.x + blockDim.x + threadIdx.x", right);
    expect_index("blockIdx.y * gridDim.y + threadIdx.y", "blockIdx.y * blockDim.y");

    expect_index(right, NULL);
    expect_index("blockIdx.y * gridDim.x + blockIdx.x", NULL);
    expect_index("blockIdx.x * gridDim.x + blockIdx.y", NULL);
    expect_index("threadIdx.x * gridDim.x + blockIdx.x", NULL);
    expect_index("blockIdx.x * blockDim.y + threadIdx.y", NULL);
    expect_index("blockIdx.y * blockDim.y + threadIdx.x", NULL);
    expect_index("(blockIdx.y * gridDim.x + bx) * blockDim.x + t", NULL);
    expect_index("bx * blockDim.x * 2 + t + blockDim.x", NULL);
    expect_index("blockDim.x * blockDim.x", NULL);
}

TEST(a_square_launch_may_take_the_grid_for_the_block)
{
    const char *code = "a[blockIdx.x * gridDim.x + threadIdx.x] = 1; // here";
    EXPECT(RACE, code, "blockDim.x", .kernel.widest_block = 32);
    EXPECT(RACE, code, NULL, .kernel.widest_block = 4);
}

TEST(the_step_of_a_loop)
{
    EXPECT(MISMATCH, "for (int i = 0; i < n; i += blockDim.x * blockDim.x) a[i] = 0;", "steps by");
    EXPECT(MISMATCH, "for (int i = 0; i < n; i += blockDim.x * gridDim.x) a[i] = 0;", NULL);
}

TEST(a_slip_must_lead_to_the_finding)
{
    const char *code = "__shared__ int tile[32];\n"
                       "int i = blockIdx.x * gridDim.x + threadIdx.x, j = i + 1;\n"
                       "tile[threadIdx.x] = a[j]; // here";
    EXPECT(OUT_OF_BOUNDS, code, "blockDim.x", "argument 0");
    EXPECT(RACE, code, NULL, "_ZZ1kE4tile");
    EXPECT(LEAK, code, NULL);
}

static void expect_element(const char *formula, const char *hint_part)
{
    g_autofree char *code = g_strdup_printf(
        "int r = threadIdx.y, c = threadIdx.x, y = min(r + 1, rows - 1), x = min(c, cols - 1);\n"
        "if (r >= rows || c >= cols) return;\nfor (int j = 0; j < r; j++)\na[%s] = 1; // here",
        formula);
    EXPECT(OUT_OF_BOUNDS, code, hint_part);
}

TEST(the_length_of_a_row)
{
    expect_element("r * rows + c", "r * cols + c");
    expect_element("c + rows * r", "r * cols + c");
    expect_element("3 * (y * rows + x)", "y * cols + x");
    expect_element("c * cols + r", "c * rows + r");

    expect_element("r * cols + c", NULL);
    expect_element("c * rows + r", NULL);
    expect_element("r * rows + j", NULL);
    expect_element("r * rows + r", NULL);
    expect_element("r * n + c", NULL);
}

TEST(a_size_in_elements)
{
    const char *buffer = "d from line 5";
    EXPECT(OUT_OF_BOUNDS,
           "float *d; int count = rows * cols;\ncudaMalloc((void **)&d, count); // here",
           "sizeof(*d)", buffer);
    EXPECT(OUT_OF_BOUNDS, "float *d; int all = n * sizeof(float);\ncudaMalloc(&d, all); // here",
           NULL, buffer);
    EXPECT(OUT_OF_BOUNDS, "float *d;\ncudaMalloc(&d, 4 * n); // here", NULL, buffer);
    EXPECT(OUT_OF_BOUNDS, "float *d;\ncudaMalloc(&d, 4096); // here", NULL, buffer);
    EXPECT(OUT_OF_BOUNDS, "unsigned char *d;\ncudaMalloc(&d, n); // here", NULL, buffer);
}

static void expect_declaration(const char *declaration, const char *store, const char *hint_part)
{
    g_autofree char *code = g_strdup_printf(
        "%s;\nint t = threadIdx.x;\n%s;\n__syncthreads();\nb[t] = s; // here", declaration, store);
    EXPECT(UNINITIALIZED_READ, code, hint_part);
    EXPECT(MISMATCH, code, hint_part);
}

TEST(a_variable_that_is_not_shared)
{
    expect_declaration("int s[64]", "s[t] = 1", "__shared__");
    expect_declaration("float other[4], s[8][8]", "s[threadIdx.y][t] = 1", "__shared__");
    expect_declaration("int s[64] = {0}", "atomicAdd(&s[a[t]], 1)", "__shared__");
    expect_declaration("int s", "if (t == 0) s = a[0]", "__shared__");
    expect_declaration("int s = 0", "atomicAdd(&s, 1)", "__shared__");

    expect_declaration("__shared__ int other[4], s[64]", "s[t] = 1", NULL);
    expect_declaration("__shared__ alignas(16) int s[64]", "s[t] = 1", NULL);
    expect_declaration("LOCAL int s[64]", "s[t] = 1", NULL);
    expect_declaration("int *s = a", "s[t] = 1", NULL);
    expect_declaration("int *s = a", "atomicAdd(&s[t], 1)", NULL);
    expect_declaration("int s[4]", "s[t % 4] = 1", NULL);
    expect_declaration("int s[4]", "s[a[t]] = 1", NULL);
    expect_declaration("int s[4]", "for (int j = 0; j < 4; j++) s[j] = t", NULL);
    expect_declaration("int s", "s = 1; if (t == 0) s = a[0]", NULL);
    EXPECT(MISMATCH,
           "int s;\nif (threadIdx.x == 0) s = a[0];\n__syncthreads();\nif (threadIdx.x == 0) b[0] "
           "= s;",
           NULL);
}

TEST(a_variable_that_is_never_set)
{
    EXPECT(UNINITIALIZED_READ, "float total;\ntotal += a[0]; // here", "give `total` a value");
    EXPECT(MISMATCH, "for (int i; i < n; i++) a[i] = 0;", "give `i` a value");
    EXPECT(MISMATCH, "int i;\nfor (i = 0; i < n; i++) a[i] = 0;", NULL);
    EXPECT(MISMATCH, "int count;\nfetch(&count);\ncount += 1;", NULL);
    EXPECT(MISMATCH, "int s;\nfor (int i = 0; i < n; i++) if (i) s += 1; else s = 0;", NULL);
    EXPECT(MISMATCH, "static int calls;\ncalls++;", NULL);
}

TEST(a_warp_that_is_taken_for_the_block)
{
    const char *code = "int v = sum(a[threadIdx.x]);\nif (threadIdx.x == 0) atomicAdd(b, v);";
    EXPECT(MISMATCH, code, "32 threads of a warp", .kernel.widest_block = 256);
    EXPECT(MISMATCH, code, NULL, .kernel.widest_block = 32);
    EXPECT(MISMATCH, "int v = sum(1);\nif (threadIdx.x % 32 == 0) atomicAdd(b, v);", NULL,
           .kernel.widest_block = 256);
    EXPECT(MISMATCH, "int v = sum(1);\n__syncthreads();\nif (threadIdx.x == 0) atomicAdd(b, v);",
           NULL, .kernel.widest_block = 256);
    EXPECT(MISMATCH, "a[threadIdx.x] = sum(1);\nif (threadIdx.x == 0) atomicAdd(b, 1);", NULL,
           .kernel.widest_block = 256);
}

TEST(an_update_over_two_lines)
{
    EXPECT(RACE, "int old = a[b[n]]; // here\na[b[n]] = old + 1; // here", "atomic");
    EXPECT(RACE, "if (n > *a) // here\n*a = n; // here", "atomic");
    EXPECT(RACE, "int left = a[n - 1]; // here\na[n] = left; // here", NULL);
    EXPECT(RACE, "int old = a[n]; // here\na[n] = a[rows]; // here", NULL);
}

TEST(an_index_that_is_ignored)
{
    EXPECT(MISMATCH, "a[threadIdx.x] = 1;", "never uses blockIdx.x",
           .kernel.ignored_index = "blockIdx.x");
    EXPECT(MISMATCH, "a[threadIdx.x] = 1;", NULL);
}

TEST(bears_code_that_is_cut_short)
{
    const char *code = "int s[4], i = blockIdx.x * blockDim.x + static_cast<int>(threadIdx.x);\n"
                       "if (threadIdx.x == 0) { cudaMalloc(&a, sum(n)); s[i % 4] = a[i][i]; }";
    for (size_t length = 0; length <= strlen(code); length++) {
        g_autofree char *start = g_strdup_printf("%.*s // here", (int)length, code);
        EXPECT(OUT_OF_BOUNDS, start, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threads_index),
        cmocka_unit_test(a_square_launch_may_take_the_grid_for_the_block),
        cmocka_unit_test(the_step_of_a_loop),
        cmocka_unit_test(a_slip_must_lead_to_the_finding),
        cmocka_unit_test(the_length_of_a_row),
        cmocka_unit_test(a_size_in_elements),
        cmocka_unit_test(a_variable_that_is_not_shared),
        cmocka_unit_test(a_variable_that_is_never_set),
        cmocka_unit_test(a_warp_that_is_taken_for_the_block),
        cmocka_unit_test(an_update_over_two_lines),
        cmocka_unit_test(an_index_that_is_ignored),
        cmocka_unit_test(bears_code_that_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
