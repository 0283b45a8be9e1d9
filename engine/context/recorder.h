// Captures a program's launches on the simulator, as assets/runtime/capture.h says.
#pragma once
#include "assets/runtime/capture.h"
#include "context/modules.h"

void context_open_recorder(Context *context); // if the environment asks for captures

// When the host makes a launch: its number if it is to be captured, and else 0.
uint64_t context_count_launch(const Kernel *kernel, const DeviceLaunch *launch);

void context_capture(const Kernel *kernel, const DeviceLaunch *launch, uint64_t number); // just before it runs
