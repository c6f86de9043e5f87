// Linked only under ThreadSanitizer, which cannot see into a Qt that was built without it.

#include <QString>
#include <cstdarg>
#include <sys/syscall.h>
#include <unistd.h>

// QProcess starts a child that shares our memory until it execs. The sanitizer would take that for a
// fork, and from then on die or report nothing, and the child's descriptors for our own.

extern "C" int __clone(int (*child)(void*), void* stack, int flags, void* argument, ...);

extern "C" int clone(int (*child)(void*), void* stack, int flags, void* argument, ...) noexcept
{
    va_list rest;
    va_start(rest, argument);
    int* descriptor = va_arg(rest, int*);
    va_end(rest);
    return __clone(child, stack, flags, argument, descriptor, nullptr, nullptr);
}

extern "C" int dup3(int from, int to, int flags) noexcept
{
    return static_cast<int>(syscall(SYS_dup3, from, to, flags));
}

// Qt's own copies of these count references unseen, so that the last owner's free() looks like a race.

QString& QString::operator=(const QString& other) noexcept
{
    d = other.d;
    return *this;
}

QByteArray& QByteArray::operator=(const QByteArray& other) noexcept
{
    d = other.d;
    return *this;
}

/// Qt Test joins its watchdog thread unseen, and then destroys what that waited on. glibc guards its time zone with a
/// lock of its own, which is unseen too.
extern "C" const char* __tsan_default_suppressions()
{
    return "race:QWaitCondition::~QWaitCondition\nrace:__interceptor_pthread_cond_wait\nrace:tzset_internal\n";
}
