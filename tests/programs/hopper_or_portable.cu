// expect: pass
// why: the simulator lacks wgmma, so it runs the other way, on the card that was asked for
// prints: portable way on 9.0
// flags: -arch=sm_90a
#include <cstdio>

__global__ void chooseWay(int *isPortable) {
#if __CUDA_ARCH__ >= 900
    asm volatile("wgmma.fence.sync.aligned;");
#endif
#ifdef __CUDA_ARCH__
    *isPortable = __CUDA_ARCH__ < 900;
#endif
}

int main() {
    int *isPortable;
    cudaDeviceProp card;
    cudaMallocManaged(&isPortable, sizeof *isPortable);
    chooseWay<<<1, 1>>>(isPortable);
    cudaDeviceSynchronize();
    cudaGetDeviceProperties(&card, 0);
    printf("%s way on %d.%d\n", *isPortable ? "portable" : "Hopper's", card.major, card.minor);
    cudaFree(isPortable);
}
