// Finishes the captures of a run with what only the program's debug information knows, and keeps them.
#pragma once
#include "capture/receive.h"
#include "exec/program.h"
#include "exec/sites.h"

bool recording_keep(Receiver *receiver, Sites *sites, ProgramReport *report, Error *error);
