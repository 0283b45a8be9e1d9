// How a message is packed into a string. engine/base/message.h is its home: this part is also compiled with programs.
#pragma once

// BEGIN msgid [PLURAL msgid_plural PLURAL count] [VALUE text]… END. The marks are U+FDD0 to U+FDD3, which Unicode keeps
// for a program's internal use.
#define MARK_BEGIN "\xef\xb7\x90"
#define MARK_VALUE "\xef\xb7\x91"
#define MARK_PLURAL "\xef\xb7\x92"
#define MARK_END "\xef\xb7\x93"

// A message without values, or a format for text_format and all that is built on it. It is a string literal.
#define M_(msgid) MARK_BEGIN msgid MARK_END

// For code that has no text_format. The first value follows, then MARK_VALUE and each further one, and then MARK_END.
#define M_OPEN(msgid) MARK_BEGIN msgid MARK_VALUE
