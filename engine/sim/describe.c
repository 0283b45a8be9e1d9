#include "sim/describe.h"

#include "report/site_names.h"
#include "sim/fault.h"
#include "sim/indexing.h"
#include "sim/operands.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NULL_REACH = 1 << 26, MOST_STEPS_BACK = 6, CALL_REACH = 64, FAR_OFF = 1 << 20 };

typedef struct {
    char name[sizeof((Finding *)0)->buffer];
    uint64_t address, size;
    unsigned element_size; // 0 if it is not known
    bool dynamic, read_only, freed;
    SimRegion region; // in global memory
} Array;

static Array array_named(const char *name, Window window) {
    Array array = {.address = window.address, .size = window.size};
    snprintf(array.name, sizeof array.name, "%s", name);
    return array;
}

static bool array_near(const LaneAccess *access, uint64_t address, Array *array) {
    const Launch *launch = access->warp->executor->launch;
    if (access->space == PTX_SHARED) {
        const SharedVariable *shared = shared_variable_at(launch, address);
        if (!shared)
            return false;
        *array = array_named(shared->name, shared_window(access->warp, address));
        array->dynamic = shared->dynamic;
        return true;
    }
    HeapBlock block;
    if (heap_find(&launch->sim->heap, address, &block) == HEAP_LIVE) {
        *array = array_named("block", (Window){.address = block.address, .size = block.size});
        return true;
    }
    SimRegion region;
    bool live = memory_nearest(&launch->sim->memory, address, &region);
    if (!live && !memory_freed(&launch->sim->memory, address, &region))
        return false;
    *array = array_named(region.name, (Window){.address = region.address, .size = region.size});
    array->element_size = region.element_size;
    array->read_only = region.read_only;
    array->region = region;
    array->freed = !live;
    return true;
}

// Registers are seldom used twice, so those that an address was summed from still hold the pointer. That names the
// array even if the index is so far off that another lies nearer.
static bool array_behind(const LaneAccess *access, const Insn *before, uint32_t row, int steps, Array *array) {
    const Insn *sum = steps ? insn_writing(access->warp->executor->launch->program->code, before, row) : NULL;
    if (!sum || sum->role != ROLE_VALUE || !(insn_is(sum, "add") || insn_is(sum, "cvta") || insn_is(sum, "mov")))
        return false;
    if (!access->insn->narrow && !text_ends(sum->source->opcode, "64"))
        return false;
    for (int i = 1; i <= 2 && sum->op[i] >= FIRST_FREE_ROW; i++) {
        if (array_behind(access, sum, sum->op[i], steps - 1, array))
            return true;
        uint64_t value = access->insn->narrow ? row32(access->warp, sum->op[i])[access->lane]
                                              : row64(access->warp, sum->op[i])[access->lane];
        if (array_near(access, value, array) && value - array->address <= array->size)
            return true;
    }
    return false;
}

static unsigned unit_of(const LaneAccess *access, const Array *array) {
    return array->element_size ? array->element_size : access->insn->width ? access->insn->width : access->size;
}

SourcePlace source_place_of(const Launch *launch, PtxSpace space, uint64_t array) {
    const SimProgram *program = launch->program;
    const SimModule *module = program->module;
    const SharedVariable *shared = space == PTX_SHARED ? shared_variable_at(launch, array) : NULL;
    if (space == PTX_SHARED || space == PTX_LOCAL)
        return (SourcePlace){.symbol = shared ? source_place_key(shared->symbol) : 0};
    for (int i = 0; i < module->ptx.variable_count; i++)
        if (module->addresses[i] == array)
            return (SourcePlace){.symbol = source_place_key(module->ptx.variables[i]->name)};
    for (int i = 0; i < program->kernel->ptx->parameter_count; i++) {
        Slot slot = program->kernel->slots[i];
        if (slot.size == sizeof array && !memcmp(launch->parameters + slot.offset, &array, sizeof array))
            return (SourcePlace){.symbol = source_place_key(program->kernel->ptx->name), .parameter = i + 1};
    }
    return (SourcePlace){0};
}

static ElementWords name_element(Finding *finding, const LaneAccess *access, const Array *array, uint64_t address) {
    int64_t offset = (int64_t)(address - array->address), unit = unit_of(access, array);
    memcpy(finding->buffer, array->name, sizeof finding->buffer);
    finding->has_index = true;
    finding->index = offset < 0 ? (offset + 1) / unit - 1 : offset / unit;
    if (!access->insn->source->in_library)
        finding->place = source_place_of(access->warp->executor->launch, access->space, array->address);
    finding->place.offset = offset;
    finding->place.size = array->size;
    finding->place.unit = (uint64_t)unit;
    ElementWords element;
    snprintf(element.text, sizeof element.text, "%s[%" PRId64 "]", array->name, finding->index);
    return element;
}

ElementWords describe_element(Finding *finding, const LaneAccess *access) {
    Array array;
    if ((access->space == PTX_LOCAL || access->space == PTX_PARAM) || !array_near(access, access->address, &array))
        return (ElementWords){M_("a variable")};
    return name_element(finding, access, &array, access->address);
}

// Makes a clause of the thread and the access, on which the caller's sentence builds. The format is its object.
static void say_access(Finding *finding, const LaneAccess *access, const char *format, ...) PRINTF_LIKE(3, 4);
static void say_access(Finding *finding, const LaneAccess *access, const char *format, ...) {
    Text object = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&object, format, arguments);
    va_end(arguments);
    finding_say_access(finding, access->kind, text_string(&object));
    text_free(&object);
}

static const char *usual_cure(int64_t index, const LaneAccess *access, const Array *array, Indexing indexing) {
    uint64_t threads = (uint64_t)shape_volume(access->warp->executor->launch->block);
    if (array->dynamic && index >= 0 && array->size < threads * unit_of(access, array))
        return M_("An extern __shared__ array gets its size from the third value in <<<grid, block, bytes>>>, which "
                  "counts bytes: give the number of elements times their sizeof.");
    if (index > INT32_MAX && index <= UINT32_MAX)
        return M_("An unsigned index that goes below 0 wraps around to about 4 billion, and threadIdx and blockIdx are "
                  "unsigned: test before you subtract.");
    if (llabs(index) > FAR_OFF && (uint64_t)llabs(index) > array->size)
        return M_("An index so far off has usually overflowed, or comes from memory that was never set: check how it "
                  "is computed.");
    if (index < 0)
        return M_("Test the index against 0 before you use it: i - 1 is negative in the first thread, and n - 1 - i in "
                  "the spare ones.");
    if (access->space == PTX_LOCAL || array->read_only)
        return M_("Check the index, and the bounds of its loop, against the size that the array is declared with.");
    if (access->space == PTX_SHARED)
        return M_("A shared array belongs to one block, and must be large enough for all its threads and any border. "
                  "Its index counts within the block, and not within the grid.");
    if (indexing.test)
        return NULL;
    return array->region.pitch
               ? M_("A grid usually has more threads than there are elements: guard the access, as in if (x < width && "
                    "y < height).")
               : M_("A grid usually has more threads than there are elements: guard the access, as in if (i < n), and "
                    "check that the allocation's size is the count times sizeof.");
}

static void advise(Finding *finding, const LaneAccess *access, const Array *array) {
    Indexing indexing = indexing_of(access->warp, access->insn, access->lane, &array->region);
    const char *cure = usual_cure(finding->index, access, array, indexing);
    if (indexing.overflow)
        FINDING_SAY(finding,
                    "%s " M_("The index overflows 32 bits on line %d, where it should be %s. Compute it in 64 bits: "
                             "cast to size_t before you multiply, as in (size_t)row * width."),
                    indexing.overflow->source->line, label_count((uint64_t)indexing.true_value).text);
    else if (indexing_advise_pitch(finding, indexing))
        return;
    else if (cure)
        FINDING_SAY(finding, "%s %s", cure);
    else
        FINDING_SAY(
            finding,
            "%s " M_("The test on line %d lets this index through. Check it for <= in place of <, for an offset "
                     "such as i + 1, and for an axis that it leaves out. Or else the allocation is too small: "
                     "its size is the count times sizeof."),
            indexing.test->source->line);
}

static void say_overrun(Finding *finding, const LaneAccess *access, const Array *array, bool in_heap) {
    unsigned unit = unit_of(access, array);
    uint64_t length = array->size / unit, offset = access->address - array->address;
    // A vector may begin inside. The element to name is its first one outside.
    uint64_t outside = offset < array->size ? array->address + array->size : access->address;
    say_access(finding, access,
               access->space == PTX_LOCAL    ? M_("its local %s")
               : access->space == PTX_SHARED ? M_("shared memory at %s")
               : in_heap                     ? M_("memory from a kernel's malloc or new at %s")
                                             : "%s",
               name_element(finding, access, array, outside).text);
    Arena arena = {0};
    const char *size = words_for_elements(&arena, length);
    if (unit == 1 || (int64_t)offset % unit)
        size = arena_format(&arena, MP_("%s of %u byte", "%s of %u bytes", unit), size, unit);
    if (array->dynamic)
        size = arena_format(&arena,
                            MP_("%s (the launch gave it %s byte of dynamic shared memory)",
                                "%s (the launch gave it %s bytes of dynamic shared memory)", array->size),
                            size, label_count(array->size).text);
    FINDING_SAY(finding,
                finding->index < 0 ? M_("%s, before its start: %s has %s.") : M_("%s, past its end: %s has %s."),
                array->name, size);
    advise(finding, access, array);
    arena_free(&arena);
}

static bool loads_a_callee(const LaneAccess *access) {
    const SimProgram *program = access->warp->executor->launch->program;
    const Insn *load = access->insn, *end = program->code + program->insn_count;
    for (const Insn *insn = load; load->role == ROLE_LOAD && insn < end && insn - load < CALL_REACH; insn++)
        if (insn->role == ROLE_CALL && insn->op[0] == load->op[0])
            return true;
    return false;
}

bool address_is_the_hosts(uint64_t address) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): this only asks whether the page is mapped
    return msync((void *)(uintptr_t)(address / page * page), 1, MS_ASYNC) == 0;
}

static void say_nowhere(Finding *finding, const LaneAccess *access) {
    bool on_host = address_is_the_hosts(access->address);
    finding->id = on_host                        ? MESSAGE_HOST_POINTER
                  : access->address < NULL_REACH ? MESSAGE_NULL_POINTER
                                                 : MESSAGE_INVALID_ADDRESS;
    say_access(finding, access, M_("address 0x%" PRIx64), access->address);
    if (on_host && loads_a_callee(access))
        FINDING_SAY(finding, M_("%s for a virtual call, and that table of functions is in the host's memory. An object "
                                "that was made on the host keeps the host's table when it is copied: construct it in a "
                                "kernel, with new."));
    else if (on_host)
        FINDING_SAY(finding,
                    M_("%s through a host pointer. A kernel cannot reach the host's variables, or memory from its "
                       "malloc or new: pass a pointer from cudaMalloc, and copy the data with cudaMemcpy. That "
                       "goes for pointers inside a struct too."));
    else if (access->address < NULL_REACH)
        FINDING_SAY(finding,
                    M_("%s through a null pointer. It was never given memory: check that cudaMalloc was called "
                       "with the pointer's address, before the launch, and that it succeeded."));
    else
        FINDING_SAY(finding,
                    M_("%s, which is in no allocation. Either the pointer was never set or the index is far off: "
                       "check where each comes from."));
}

static void say_local(Finding *finding, const LaneAccess *access) {
    if (!access->insn->op[ARRAY_OPERAND]) {
        FINDING_SAY(finding,
                    BY_ACCESS(access->kind, M_("%s reads outside its local memory."),
                              M_("%s writes outside its local memory."), M_("%s updates outside its local memory.")));
        FINDING_SAY(finding, "%s %s",
                    M_("Check the index of a local array, and that no pointer to one outlives its function."));
        return;
    }
    Array array = array_named("array", local_array(access->warp, access->insn, access->lane));
    say_overrun(finding, access, &array, false);
}

static bool is_in_absent_block(const LaneAccess *access) {
    const Block *owner = shared_owner(access->warp, access->address);
    return access->address <= UINT32_MAX && owner != access->warp->block && (!owner || !owner->live_warps);
}

void describe_bad_access(Finding *finding, const LaneAccess *access) {
    const Insn *insn = access->insn;
    HeapBlock block;
    HeapState in_heap = heap_find(&access->warp->executor->launch->sim->heap, access->address, &block);
    Array array;

    if (access->space == PTX_LOCAL) {
        say_local(finding, access);
    } else if (access->space == PTX_PARAM) {
        if (access->kind != ACCESS_READ)
            finding->id = MESSAGE_READ_ONLY_WRITE;
        FINDING_SAY(
            finding,
            BY_ACCESS(
                access->kind,
                M_("%s reads outside the kernel's parameters. Check the index of an array that is passed by value."),
                M_("%s writes a kernel parameter, which is read-only. Change a copy of it."),
                M_("%s updates a kernel parameter, which is read-only. Change a copy of it.")));
    } else if (access->space == PTX_SHARED && is_in_absent_block(access)) {
        say_access(finding, access, M_("the shared memory of block %u of its cluster"),
                   shared_rank_of((uint32_t)access->address));
        FINDING_SAY(finding, shared_owner(access->warp, access->address)
                                 ? M_("%s, which has already ended. Call cluster.sync() before any block returns.")
                                 : M_("%s, and the cluster has no such block. Check the rank."));
    } else if (in_heap == HEAP_FREED) {
        finding->id = MESSAGE_USE_AFTER_FREE;
        say_access(finding, access, M_("memory that a kernel has freed"));
        FINDING_SAY(finding, M_("%s. Free it only when every thread is done with it."));
    } else if (!(insn_accesses(insn) &&
                 array_behind(access, insn, insn->op[ADDRESS_OPERAND], MOST_STEPS_BACK, &array)) &&
               !array_near(access, access->address, &array)) {
        if (access->space == PTX_SHARED) {
            say_access(finding, access, M_("shared memory far outside every shared array"));
            FINDING_SAY(finding, M_("%s. Check how the index is computed."));
        } else {
            say_nowhere(finding, access);
        }
    } else if (array.freed) {
        finding->id = MESSAGE_USE_AFTER_FREE;
        say_access(finding, access, "%s", name_element(finding, access, &array, access->address).text);
        FINDING_SAY(finding,
                    text_starts(array.name, SITE_NAME) // the context knows where, and adds the cure
                        ? M_("%s, but %s has been freed.")
                        : M_("%s, but %s has been freed. Free memory only after the last kernel that uses it."),
                    array.name);
    } else if (array.read_only && access->kind != ACCESS_READ) {
        finding->id = MESSAGE_READ_ONLY_WRITE;
        memcpy(finding->buffer, array.name, sizeof finding->buffer);
        say_access(finding, access, "%s", array.name);
        FINDING_SAY(
            finding,
            M_("%s, which is constant memory. Only the host can set that: declare it __device__ if a kernel must."));
    } else {
        say_overrun(finding, access, &array, in_heap == HEAP_LIVE);
    }
}

void describe_misaligned(Finding *finding, const LaneAccess *access) {
    ElementWords element = describe_element(finding, access);
    Array array;
    if (finding->has_index && array_near(access, access->address, &array))
        say_access(finding, access, M_("%u bytes at %s (byte %" PRIu64 " of %s)"), access->size, element.text,
                   access->address - array.address, array.name);
    else
        say_access(finding, access, M_("%u bytes at %s"), access->size, element.text);
    FINDING_SAY(
        finding,
        M_("%s, an address that is no multiple of %u. A GPU moves a value only at a multiple of its size, and a "
           "cast to a wider type such as float4 or double does not make it so: take the parts one by one, or pad "
           "the data so that each value starts at such an address."),
        access->size);
}
