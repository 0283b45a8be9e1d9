// The user's settings.yaml. The command line goes before it.
#pragma once
#include "tui/command/options.h"

bool options_read_settings(Options *options, Error *error);
