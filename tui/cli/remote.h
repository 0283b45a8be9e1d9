// The link to a worker elsewhere, as the command line and the settings file ask for it.
#pragma once
#include "remote/link.h"
#include "tui/command/options.h"

// If there is to be a link, this sets it up and puts it into the options. It speaks on stderr, and asks on the
// terminal.
bool remote_set_up(Options *options, Link *link, Error *error);
