// The simulated runtime numbers from 1 the call stacks that allocate or free. In its words, one of these and a number
// stand for the variable that was allocated there, or for "line 12".
#pragma once

#define SITE_NAME "allocation#"
#define SITE_LINE "line#"
// These stand for advice on memory that was freed there, and is then used or freed again.
#define SITE_USE_CURE "use-cure#"
#define SITE_FREE_CURE "free-cure#"
enum { MOST_SITES = 4096 };
