#include "report/counters.h"

#include "report/fields.h"

#define MAIN(name) FIELD(Counters, name, .known = FLAG(Counters, has_main), .most = MOST_COUNT),
#define OTHER(name) FIELD(Counters, name, .present = FLAG(Counters, has_all), .most = MOST_COUNT),
#define OF_LINE(name) FIELD(Counters, name, .zero = ZERO_IS_ABSENT, .most = MOST_COUNT),

static const Field fields[] = {MAIN_COUNTERS(MAIN) OTHER_ACCESS_COUNTERS(OTHER) FLOW_COUNTERS(OTHER)};
static const Field line_fields[] = {ALL_COUNTERS(OF_LINE)};
const RecordType counters_type = RECORD_TYPE(Counters, fields);
const RecordType line_counters_type = RECORD_TYPE(Counters, line_fields);

void counters_add(Counters *sum, const Counters *more) {
#define X(name) sum->name += more->name;
    ALL_COUNTERS(X)
#undef X
}

Counters counters_main(const Counters *counters) {
#define X(name) .name = counters->name,
    return (Counters){.has_main = counters->has_main, MAIN_COUNTERS(X)};
#undef X
}
