// What a lesson says of its results: the outcome of a "Try it", and the technique that an exercise asks for.
#include "lesson/figures.h"
#include "lesson/loader.h"

#include <stdlib.h>

enum { MOST_CLAIMS = 32, MOST_LISTED_NAMES = 16 };

#define TESTS "holds runs avoids prints"

const char *variant_names(Loader *loader) {
    const char *names = "";
    for (int i = 0; i < loader->subject->variant_count; i++)
        names = arena_format(loader->arena, "%s%s ", names, loader->subject->variants[i].name);
    return names;
}

static const char *optional_text(Loader *loader, const YamlNode *node) {
    return node ? yaml_exact(&loader->yaml, node) : NULL;
}

const char *load_names(Loader *loader, const YamlNode *node) {
    const YamlNode *list = yaml_list(&loader->yaml, node, MOST_LISTED_NAMES);
    const char *names = NULL;
    for (int i = 0; i < list->count; i++)
        names = arena_format(loader->arena, "%s%s%s", i ? names : "", i ? " " : "",
                             yaml_exact(&loader->yaml, list->items[i]));
    return names;
}

static void load_relation(Loader *loader, const YamlNode *node, Claim *claim) {
    YamlReader *yaml = &loader->yaml;
    for (int i = 0; i < node->count; i++) {
        Relation relation = (Relation)text_word_index(RELATION_NAMES, node->keys[i]->text);
        if (relation == RELATION_NONE)
            continue;
        if (claim->relation != RELATION_NONE)
            yaml_complain(yaml, node, "a claim compares one pair of times");
        claim->relation = relation;
        claim->other = yaml_choice(yaml, node->items[i], M_("unknown variant"),
                                   arena_format(loader->arena, "defaults %s", variant_names(loader))) -
                       1;
        char *end = NULL;
        const YamlNode *factor = yaml_require(yaml, node, "by");
        claim->factor = strtod(yaml_text(yaml, factor), &end);
        if (*end || !(claim->factor >= 1))
            yaml_complain(yaml, factor, "\"by\" is a factor of 1 or more, such as 1.5");
    }
}

static void load_subjects(Loader *loader, const YamlNode *node, Claim *claim) {
    const YamlNode *list = yaml_list(&loader->yaml, yaml_get(node, "variant"), MOST_VARIANTS);
    for (int i = 0; i < list->count; i++) {
        int variant = yaml_choice(&loader->yaml, list->items[i], M_("unknown variant"), variant_names(loader));
        claim->variants |= variant < 0 ? 0 : 1U << variant;
    }
    if (!list->count)
        claim->variants = (1U << loader->subject->variant_count) - 1;
}

// Where there is no check, "unchecked" takes the place of "correct", which is the first.
static int load_verdict(Loader *loader, const YamlNode *node) {
    int verdict = yaml_choice(&loader->yaml, node, M_("unknown verdict"), "correct wrong error unchecked");
    bool unchecked = loader->subject->unchecked;
    if (text_is(node->text, unchecked ? "correct" : "unchecked"))
        yaml_complain(&loader->yaml, node,
                      unchecked ? M_("a lesson with no check never has this verdict")
                                : M_("a lesson with a check never has this verdict"));
    return text_is(node->text, "unchecked") ? 0 : verdict;
}

static Claim load_claim(Loader *loader, const YamlNode *node, bool is_requirement) {
    YamlReader *yaml = &loader->yaml;
    node = yaml_map(yaml, node,
                    is_requirement ? TESTS " writes omits template recursive when on because"
                                   : TESTS
                        " when variant on verdict finding says by same_instructions_as " RELATION_NAMES);
    Claim claim = {.target = ANY_TARGET, .verdict = ANY_VERDICT, .relation = RELATION_NONE, .line = node->line};
    load_subjects(loader, node, &claim);
    load_relation(loader, node, &claim);
    claim.has_twin = yaml_get(node, "same_instructions_as") != NULL;
    claim.twin =
        yaml_choice(yaml, yaml_get(node, "same_instructions_as"), M_("unknown variant"), variant_names(loader));
    if (yaml_get(node, "on"))
        claim.target = yaml_choice(yaml, yaml_get(node, "on"), M_("unknown back end"), "gpu sim");
    if (yaml_get(node, "verdict"))
        claim.verdict = load_verdict(loader, yaml_get(node, "verdict"));
    yaml_choice(yaml, yaml_get(node, "finding"), M_("unknown finding"), FINDING_NAMES);
    claim.finding = optional_text(loader, yaml_get(node, "finding"));
    claim.says = optional_text(loader, yaml_get(node, "says"));
    claim.prints = optional_text(loader, yaml_get(node, "prints"));
    claim.runs = load_names(loader, yaml_get(node, "runs"));
    claim.avoids = load_names(loader, yaml_get(node, "avoids"));
    claim.writes = load_names(loader, yaml_get(node, "writes"));
    claim.omits = load_names(loader, yaml_get(node, "omits"));
    claim.template = optional_text(loader, yaml_get(node, "template"));
    claim.recursive = optional_text(loader, yaml_get(node, "recursive"));
    claim.when = load_formula(loader, yaml_get(node, "when"));
    claim.holds = load_formula(loader, yaml_get(node, "holds"));
    claim.because = is_requirement ? load_words(yaml, yaml_require(yaml, node, "because")) : NULL;
    if (!claim.finding && !claim.says && !claim.prints && !claim.runs && !claim.avoids && !claim.holds.text &&
        !claim.writes && !claim.omits && !claim.template && !claim.recursive && claim.verdict == ANY_VERDICT &&
        claim.relation == RELATION_NONE && !claim.has_twin)
        yaml_complain(yaml, node, "this claims nothing: it needs a key such as \"holds\"");
    return claim;
}

// The context is a scope of the figures alone.
static bool is_figure_of_grade(const void *figures, const char *name, int64_t *value) {
    name += text_starts(name, OF_SOLUTION) ? strlen(OF_SOLUTION) : 0;
    return scope_get(figures, name, value) || text_starts(name, CALLS_OF "cuda") || text_starts(name, LAUNCHES_OF) ||
           text_starts(name, FUNCTIONS_OF) || text_starts(name, RUNS_OF);
}

Claims load_claims(Loader *loader, const YamlNode *node, bool are_requirements) {
    Claims claims = {0};
    Scope outer = loader->scope;
    scope_set_shape(&loader->scope, true, (Shape){{1, 1, 1}});
    Scope figures = {0};
#define X(name, words) scope_set(&figures, #name, 0);
    RUN_FIGURES(X)
    COUNTER_FIGURES(X)
    if (are_requirements) {
        THREAD_FIGURES(X)
        USAGE_FIGURES(X)
        loader->scope.find_more = is_figure_of_grade;
        loader->scope.context = &figures;
    }
#undef X
    for (int i = 0; i < figures.count; i++)
        scope_set(&loader->scope, figures.names[i], 0);
    const YamlNode *list = yaml_list(&loader->yaml, node, MOST_CLAIMS);
    for (int i = 0; i < list->count && !loader->yaml.failed; i++)
        *ARENA_PUSH(loader->arena, claims.items, claims.count) = load_claim(loader, list->items[i], are_requirements);
    loader->scope = outer;
    return claims;
}
