// What a teaching assistant would say about the messages that beginners, and files written for
// older versions of CUDA, get from nvcc.
#include "grader/diagnosis/build_errors.h"
#include "grader/support/text.h"

struct hint {
    const char *pattern; // matches in the message, a line feed, and the line of code
    const char *hint;
};

// A whole program has a command line of its own, and more than one file.
static const struct hint program_hints[] = {
    {"^[^\\n]*(cudaDeviceSynchronize\\b.*__(global|device)__|cudaDeviceSynchronize\" is undefined "
     "in)",
     "CUDA 12 removed waiting inside a kernel. Put what must follow the children into a kernel of "
     "its own, and launch that into cudaStreamTailLaunch."},
    {"^[^\\n]*(separate compilation|kernel launch from __device__|calling a __global__ "
     "function|Unresolved extern)",
     "a kernel that launches another, or uses device code from another file, needs -rdc=true."},
    {"incomplete type.*\\n.*\\bfragment\\s*<.*(bfloat16|tf32|double)|incomplete "
     "type.*fragment<.*(bfloat16|tf32|double)|\\n.*precision::tf32",
     "fragments of bfloat16, tf32 and double need -arch=sm_80 or later, and one of the shapes that "
     "CUDA lists for their type."},
    {"^[^\\n]*\"(checkCudaErrors|getLastCudaError)\" is undefined",
     "add #include <helper_cuda.h> at the top of the file."},
    {"^[^\\n]*\\bcutil\\w*\\.h|\"(cutilSafeCall|CUDA_SAFE_CALL|CUT_CHECK_ERROR)\"",
     "that came with the samples of CUDA 4. Include <helper_cuda.h> and use checkCudaErrors()."},
    {"^[^\\n]*(No such file or directory|cannot open source "
     "file)(?!\\n.*(\\\\|(?i:windows|conio|stdafx|tchar)))",
     "check the spelling. If it lies in another folder, name that with -I."},
    {"(was not declared in this scope|expected primary-expression|does not name a "
     "type).*\\n.*(<<<|__global__|threadIdx|blockIdx)|'__(global|device)__' does not name|"
     "^expected (';' before 'void'|expression before '<').*\\n.*(<<<|__global__)",
     "only a file whose name ends in .cu may hold CUDA code. Rename it, or add -x cu."},
};

static const struct hint hints[] = {
    // Features that CUDA has removed.
    {"\\btexture is not a template|\"(texture|textureReference|cudaBindTexture\\w*|"
     "cudaUnbindTexture)\"|\\n.*\\btexture\\s*<",
     "CUDA 12 removed texture references. Make a cudaTextureObject_t with "
     "cudaCreateTextureObject(), pass it to the kernel, and read it with tex2D<T>()."},
    {"\\bsurface is not a template|\"cudaBindSurfaceToArray\"",
     "CUDA 12 removed surface references. Use a cudaSurfaceObject_t from "
     "cudaCreateSurfaceObject()."},
    {"^[^\\n]*(__shfl(_up|_down|_xor)?[\"(]|'shfl' without)",
     "today's GPUs need the _sync form, which names the lanes that take part: "
     "__shfl_down_sync(0xffffffff, value, offset), and likewise for the others."},
    {"^[^\\n]*(__(any|all|ballot)[\"(]|'vote' without)",
     "today's GPUs need the _sync form, which names the lanes that take part: "
     "__ballot_sync(0xffffffff, condition), __any_sync() or __all_sync()."},
    {"\"(cutilSafeCall|CUDA_SAFE_CALL|CUT_CHECK_ERROR|getLastCudaError)\"|\\b(cutil\\w*|helper_"
     "cuda|"
     "helper_functions)\\.h",
     "that comes from NVIDIA's samples, not from CUDA. Include \"cs344.h\" and use "
     "checkCudaErrors()."},
    {"^[^\\n]*(separate compilation|kernel launch from "
     "__device__|cudaDeviceSynchronize.*__global__)",
     "a kernel cannot launch or wait for kernels here. Do that from the host function."},

    // Files from Windows.
    {"\\n\\s*#\\s*include.*\\\\\\w",
     "write / between the folders of an #include: it works everywhere."},
    {"(?i)\\n\\s*#\\s*include\\s*[<\"](windows|conio|stdafx|tchar)\\.h",
     "only Windows has this header. Remove the line, and whatever needs it."},

    // The first weeks of CUDA.
    {"\"checkCudaErrors\" is undefined", "add #include \"cs344.h\" at the top of the file."},
    {"\"(threadI[dD]x?|thread[iI]DX|threadidx|blockI[dD]x?|blockidx|blockdim|griddim|blockSize)\" "
     "is undefined",
     "a kernel knows threadIdx, blockIdx, blockDim and gridDim, spelled just so. Anything else "
     "must be a parameter."},
    {"\"_*sync_?[tT]hreads?_*\" is undefined", "it is __syncthreads(), with two underscores."},
    {"a __global__ function call must be configured",
     "launch a kernel with its grid and block: kernel<<<blocks, threads>>>(arguments)."},
    {"a (host|__device__|device) function call cannot be configured",
     "only a function that is marked __global__ can be launched with <<<...>>>."},
    {"calling a __host__ function",
     "a kernel can call only __device__ functions. Mark yours so; in place of std::min, std::max "
     "and std::swap use min(), max() and a temporary."},
    {"calling a __device__ function.*from a __host__",
     "this works only on the GPU. Is __global__ or __device__ missing from the function around "
     "it?"},
    {"__global__ function must have a void return type",
     "a kernel returns nothing. Store the result through a pointer to device memory."},
    {"is undefined in device code",
     "a kernel cannot see the host's variables. Pass the value as a parameter."},
    {"(must have a constant value|variable length array).*\\n.*__shared__",
     "a __shared__ array needs a size known at compile time. Or declare it `extern __shared__ T "
     "name[];` and give its bytes as the launch's third number."},
    {"must have a constant value|variable length array",
     "in a kernel, the size of an array must be a constant."},
    {"initializer not allowed for __shared__",
     "let the threads store the first values, then call __syncthreads()."},
    {"no instance of overloaded function \"atomic",
     "atomics take the address of an int or an unsigned (atomicAdd also of a float), as in "
     "atomicAdd(&bins[i], 1). For the minimum of floats, reduce in shared memory."},
    {"(uint3|dim3|no operator).*\\n.*\\b(threadIdx|blockIdx|blockDim|gridDim)\\b(?!\\s*\\.)",
     "threadIdx, blockIdx, blockDim and gridDim have three parts: write .x, .y or .z."},
    {"^[^\\n]*\\n.*\\bcudaMalloc\\s*\\(\\s*\\w+\\s*,",
     "cudaMalloc() needs the address of your pointer: cudaMalloc(&pointer, bytes)."},
    {"^[^\\n]*\\n.*\\bcudaMemcpy\\s*\\((?!.*cudaMemcpy[HD]).*\\)\\s*;",
     "it is cudaMemcpy(to, from, bytes, direction), with a direction such as "
     "cudaMemcpyDeviceToHost."},
    {"\"const [^\"]*\\*(const)?\" (is incompatible with|cannot be)|must be a modifiable lvalue",
     "what is const cannot be written. Keep the const on the pointer, or work on a copy."},
    {"too much shared data",
     "a block has 48 KiB of __shared__ arrays at most. Use a smaller tile."},
    {"expected a \";\"", "the semicolon is usually missing from the end of the line before."},
    {"^(?:.*end of source|expected a \"}\"|expected a declaration)",
     "count the braces: one above this line has no partner."},
    {"unrecognized token|stray '|extended character",
     "look for a curly quote or a dash that was pasted from a web page, and type it afresh."},
    {"No such file or directory|cannot open source file",
     "check the spelling. Headers of your own go in the same folder as this file."},
    {"identifier \"\\w+\" is undefined",
     "check the spelling, and that it is declared above this line and inside the same braces."},
};

static const char *find_hint(const struct hint *table, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (g_regex_match_simple(table[i].pattern, text, TEXT_BYTES, 0))
            return table[i].hint;
    }
    return NULL;
}

const char *compiler_message_hint(const char *message, const char *code, bool is_program)
{
    g_autofree char *both = g_strconcat(message, "\n", code, NULL);
    const char *hint =
        is_program ? find_hint(program_hints, G_N_ELEMENTS(program_hints), both) : NULL;
    return hint ? hint : find_hint(hints, G_N_ELEMENTS(hints), both);
}

const char *undefined_symbol_hint(const char *symbol, bool is_program)
{
    if (!is_program)
        return "only this file and its headers are compiled, and only the CUDA runtime is linked. "
               "Do the declaration and the definition agree?";
    if (g_str_has_prefix(symbol, "omp_"))
        return "OpenMP needs -Xcompiler -fopenmp.";
    return "name every file of the program, and each library with -l. Do the declaration and the "
           "definition agree? A function of a .c file is declared extern \"C\".";
}
