#include "cuda/image.h"

#include "base/file.h"
#include "base/process.h"
#include "cuda/device_runtime.h"
#include "ptx/cubin.h"
#include "ptx/fat_binary.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30, LONGEST_LOG = 16 << 20 };

// Texts follow it, each with a NUL after it, and then an empty one.
static const char linked_mark[] = "cudalab: linked PTX";

typedef struct {
    const char *bytes;
    size_t size;
} Part;

typedef struct {
    Part *items;
    int count;
} Parts;

static struct {
    pthread_mutex_t lock;
    Table parts; // by the hash of machine code
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t key_of(const void *cubin) {
    return (uint64_t)hash_bytes(HASH_START, cubin, elf_size(cubin));
}

void cudalab_made_from(const void *cubin, const void *part, size_t size) {
    Arena *arena = &known.parts.arena;
    pthread_mutex_lock(&known.lock);
    Parts *origin = table_get(&known.parts, key_of(cubin), sizeof *origin);
    bool is_new = true;
    for (int i = 0; i < origin->count; i++)
        is_new &= origin->items[i].size != size || memcmp(origin->items[i].bytes, part, size) != 0;
    if (is_new)
        *ARENA_PUSH(arena, origin->items, origin->count) = (Part){arena_copy(arena, part, size), size};
    pthread_mutex_unlock(&known.lock);
}

static Status add_text(Code *code, const char *text) {
    if (!text)
        context_lacks(shim_context(), M_("a way to run machine code, and the program loads some that has no PTX with "
                                         "it. Give it PTX, as from nvcc -ptx or nvcc -fatbin -arch=compute_75"));
    *ARENA_PUSH(&code->arena, code->texts, code->count) = text;
    return SUCCESS;
}

static Status add_elf(Code *code, const void *image, size_t size) {
    size = size == SIZE_MAX ? elf_size(image) : size;
    if (size < ELF_HEADER_BYTES || elf_size(image) > size)
        return refuse_plainly(INVALID_IMAGE);
    const void *fat_binary = object_fat_binary(&code->arena, image, &size);
    if (fat_binary)
        return code_add_image(code, fat_binary, size);
    pthread_mutex_lock(&known.lock);
    const Parts *found = table_find(&known.parts, key_of(image));
    Parts origin = found ? *found : (Parts){0};
    pthread_mutex_unlock(&known.lock);
    cubin_report(image, size, &code->report);
    for (int i = 0; i < origin.count; i++)
        REQUIRE(code_add_image(code, origin.items[i].bytes, origin.items[i].size));
    const char **texts = NULL;
    int count = origin.count ? 0 : cubin_ptx(&code->arena, image, size, &texts);
    for (int i = 0; i < count; i++)
        add_text(code, texts[i]);
    return origin.count || count ? SUCCESS : add_text(code, NULL);
}

static bool begins_with(const void *image, size_t size, const char *mark) {
    return size >= strlen(mark) && text_starts(image, mark);
}

Status code_add_image(Code *code, const void *image, size_t size) {
    const DeviceFacts *gpu = &shim_context()->sim.facts;
    if (!image)
        return refuse_plainly(INVALID_VALUE);
    if (size == SIZE_MAX && begins_with(image, size, FAT_WRAPPER_MARK))
        image = ((const void *const *)image)[1];
    if (begins_with(image, size, FAT_BINARY_MARK))
        return add_text(code, fat_binary_ptx(&code->arena, image, size, 10 * gpu->major + gpu->minor));
    if (begins_with(image, size, ELF_MARK))
        return add_elf(code, image, size);
    if (begins_with(image, size, "!<arch>\n")) {
        bool is_runtime = size < SIZE_MAX && memmem(image, size, "cuda_device_runtime", strlen("cuda_device_runtime"));
        return add_text(code, is_runtime ? device_runtime_ptx : NULL);
    }
    const char *text = image;
    if (begins_with(image, size, linked_mark)) {
        for (size_t at = sizeof linked_mark; at < size && text[at]; at += strlen(code->texts[code->count - 1]) + 1)
            add_text(code, arena_copy(&code->arena, text + at, strnlen(text + at, size - at)));
        return SUCCESS;
    }
    text = arena_copy(&code->arena, text, strnlen(text, size));
    return strstr(text, ".version") ? add_text(code, text) : refuse_plainly(INVALID_IMAGE);
}

Status code_add_file(Code *code, const char *path) {
    char *contents = NULL;
    size_t size = 0;
    Error error;
    if (!path)
        return refuse_plainly(INVALID_VALUE);
    return file_read(&code->arena, path, LARGEST_FILE, &contents, &size, &error)
               ? code_add_image(code, contents, size)
               : refuse(FILE_NOT_FOUND, "%s", error_line(&error).text);
}

// With no assembler, as in the sandbox, the registers stay unknown and only the simulator checks the text.
static Status assemble(Code *code, const char *text) {
    const DeviceFacts *gpu = &shim_context()->sim.facts;
    const char *command[] = {
        shim_setting("assembler"),
        "-v",
        arena_format(&code->arena, "-arch=sm_%d%d%s", gpu->major, gpu->minor, gpu->major >= 9 ? "a" : ""),
        "--output-file=/dev/null",
        "/proc/self/fd/0",
        code->count > 1 || strstr(text, " cudaLaunchDevice") ? "-c" : NULL,
        NULL};
    int file = memfd_create("ptx", MFD_CLOEXEC), status = 0;
    Text words = {0};
    if (file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text))
        process_filter(command, file, LONGEST_LOG, &(Control){0}, &words, &status, &(Error){0});
    close(file);
    text_add(&code->report, text_string(&words));
    for (char *rest = words.data, *line; status && (line = strsep(&rest, "\n"));) {
        const char *place = strstr(line, ", line ");
        if (strstr(line, "error") || strstr(line, "fatal"))
            text_format(&code->errors, "%s%s\n", place ? "ptxas application ptx input" : "", place ? place : line);
    }
    text_free(&words);
    const char *first = text_string(&code->errors);
    return first[0] ? refuse(strstr(first, "Unsupported .version") ? UNSUPPORTED_PTX_VERSION : INVALID_PTX, "%.*s",
                             (int)strcspn(first, "\n"), first)
                    : SUCCESS;
}

Status code_assemble(Code *code) {
    bool is_known = code->report.length;
    for (int i = 0; !is_known && i < code->count; i++)
        REQUIRE(assemble(code, code->texts[i]));
    return SUCCESS;
}

const char *code_as_image(Code *code, size_t *size) {
    Text image = {0};
    text_append(&image, linked_mark, sizeof linked_mark);
    for (int i = 0; i < code->count; i++)
        text_append(&image, code->texts[i], strlen(code->texts[i]) + 1);
    const char *kept = arena_copy(&code->arena, image.data, image.length);
    *size = image.length + 1;
    text_free(&image);
    return kept;
}

void code_free(Code *code) {
    arena_free(&code->arena);
    text_free(&code->report);
    text_free(&code->errors);
}
