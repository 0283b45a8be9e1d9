// The simulated runtime numbers from 1 the call stacks that allocate or free. In its words, one of these and a number
// stand for the variable that was allocated there, or for "line 12".
#pragma once

#define SITE_NAME "allocation#"
#define SITE_LINE "line#"
enum { MOST_SITES = 4096 };
