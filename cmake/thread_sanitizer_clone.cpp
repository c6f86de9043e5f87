// Linked only under ThreadSanitizer. It takes the clone() with which QProcess starts a child for a
// fork of this process, and from then on dies or reports nothing. This goes around its interceptor.

#include <cstdarg>

extern "C" int __clone(int (*child)(void*), void* stack, int flags, void* argument, ...);

extern "C" int clone(int (*child)(void*), void* stack, int flags, void* argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    int* descriptor = va_arg(rest, int*);
    va_end(rest);
    return __clone(child, stack, flags, argument, descriptor, nullptr, nullptr);
}
