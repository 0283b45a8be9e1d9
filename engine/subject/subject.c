#include "subject/subject.h"

#include "base/text.h"

const Parameter *subject_parameter(const Subject *subject, const char *name) {
    for (int i = 0; i < subject->parameter_count; i++)
        if (text_is(subject->parameters[i].name, name))
            return &subject->parameters[i];
    return NULL;
}

const DataFile *subject_data(const Subject *subject, const char *name) {
    for (int i = 0; i < subject->data_count; i++)
        if (text_is(subject->data[i].name, name))
            return &subject->data[i];
    return NULL;
}

const Buffer *subject_buffer(const Subject *subject, const char *name) {
    for (int i = 0; i < subject->buffer_count; i++)
        if (text_is(subject->buffers[i].name, name))
            return &subject->buffers[i];
    return NULL;
}
