// Opening the course, or the pack that --lessons names.
#pragma once
#include "lesson/catalog.h"
#include "tui/command/options.h"

#define TRUST_QUESTION                                                                                                 \
    M_("The pack in %s has programs that run on this computer, and can do all that you can. Trust it from now on?")

bool options_load_catalog(const Options *options, Catalog *catalog, Error *error); // takes --lessons and --trust
void trust_pack(Catalog *catalog); // says so on stderr if that cannot be remembered
