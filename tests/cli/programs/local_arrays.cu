// Overruns of local arrays that the optimiser hides. The argument chooses one, or none.
#include <string>

__global__ void mark(int at, int *out)
{
    char seen[5] = {};
    double weights[2] = {};
    seen[at] = 1;
    weights[at % 2] = 1;
    *out = seen[threadIdx.x] + weights[threadIdx.x];
}

template <int LAST> __global__ void square(int *out)
{
    int squares[4][1];
    for (int i = 0; i <= LAST; i++)
        squares[i][0] = i * i;
    *out = squares[1][0] + squares[3][0];
}

int main(int, char **arguments)
{
    std::string way = arguments[1];
    int *d_out;
    cudaMalloc(&d_out, sizeof *d_out);
    mark<<<1, 1>>>(way == "padding" ? 5 : 4, d_out);
    (way == "registers" ? square<4> : square<3>)<<<1, 1>>>(d_out);
    cudaFree(d_out);
}
