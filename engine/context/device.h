// The device interface as a front on a simulated context of its own.
#pragma once
#include "device/device.h"

// Until its analyser is told to begin, it only runs kernels and finds their faults.
void sim_device_open(const DeviceFacts *facts, Device *device);
