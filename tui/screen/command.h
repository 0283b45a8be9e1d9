// The way into the lab. It yields the exit code.
#pragma once
#include "tui/command/options.h"

int command_lab(const Options *options);
