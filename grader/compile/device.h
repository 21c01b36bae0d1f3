// Finds out whether a GPU can be used, without making cs344 depend on a driver.
#pragma once

#include "grader/compile/toolkit.h"

enum device_state {
    DEVICE_USABLE,
    DEVICE_NO_DRIVER,
    DEVICE_OLD_DRIVER, // older than the toolkit: the runtime's error 35
    DEVICE_NOT_FOUND,
    DEVICE_TOO_OLD,      // the toolkit has dropped this card, or a set needs a later one
    DEVICE_NOT_ALLOTTED, // by Slurm
};

struct device {
    enum device_state state;
    char problem[300]; // why it is not usable, as a clause: "no NVIDIA driver is installed"
    int index;
    int count;          // of all GPUs
    int driver_version; // the CUDA version that the driver supports: 12060 for 12.6
    char name[128];
    int capability;    // 90 for 9.0
    bool is_exclusive; // it takes one process at a time
    char target[64];   // nvcc's -gencode for it
};

struct device device_probe(int index, const struct toolkit *toolkit,
                           const struct supervision *supervision);

// Rules out a usable card that is earlier than a set needs, and says whether it is still usable.
bool device_require(struct device *device, unsigned capability);

// Sets `target` from the output of nvcc --list-gpu-code. Returns false if the card is too old.
bool device_choose_target(struct device *device, const char *known_codes);
