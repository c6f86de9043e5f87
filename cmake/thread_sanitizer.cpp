// Linked only under ThreadSanitizer, which cannot see into a Qt that was built without it.

#include <QEvent>
#include <QThreadPool>
#include <cstdarg>
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <sys/syscall.h>
#include <unistd.h>

template <class Function> static Function* original(const char* symbol)
{
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
}

// QProcess starts a child that shares our memory until it execs. The sanitizer would take that for a
// fork, and from then on die or report nothing, and the child's descriptors for our own.

extern "C" int __clone(int (*child)(void*), void* stack, int flags, void* argument, ...);

extern "C" int clone(int (*child)(void*), void* /*stack*/, int flags, void* argument, ...) noexcept
{
    va_list rest;
    va_start(rest, argument);
    int* descriptor = va_arg(rest, int*);
    va_end(rest);
    // The sanitizer's own calls overflow the stack that Qt gives. This thread waits until the child has left ours.
    alignas(64) char stack[256 << 10];
    return __clone(child, std::end(stack), flags, argument, descriptor, nullptr, nullptr);
}

extern "C" int dup3(int from, int to, int flags) noexcept
{
    return static_cast<int>(syscall(SYS_dup3, from, to, flags));
}

extern "C" int dup2(int from, int to) noexcept
{
    return from == to ? to : dup3(from, to, 0);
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

/// Where Qt itself is the last owner: the count is the block's first word, and reading it orders the free after the other owners.
extern "C" void __sanitizer_free_hook(void* block)
{
    __tsan_acquire(block);
}

/// std::timed_mutex locks through this, which GCC 12's sanitizer does not know. An early end is allowed, and callers try again.
extern "C" int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t /*clock*/, const timespec* /*deadline*/) noexcept
{
    if (pthread_mutex_trylock(mutex) == 0)
        return 0;
    usleep(1000);
    return ETIMEDOUT;
}

// Workers queue calls for the window's thread, under a lock that is unseen. So say that queuing one comes before its
// delivery, and leave Qt's own work on the queue unwatched. Later versions of Qt have another function for this.
#if QT_VERSION < QT_VERSION_CHECK(6, 7, 0)

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);

bool QMetaObject::invokeMethodImpl(QObject* receiver, QtPrivate::QSlotObjectBase* call, Qt::ConnectionType type, void* result)
{
    static const auto invoke = original<decltype(invokeMethodImpl)>(
        "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv");
    if (type != Qt::QueuedConnection)
        return invoke(receiver, call, type, result);
    __tsan_release(receiver);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    const bool queued = invoke(receiver, call, type, result);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    return queued;
}

static const bool watchesDelivery = QInternal::registerCallback(QInternal::EventNotifyCallback, [](void** receiverAndEvent) {
    if (static_cast<QEvent*>(receiverAndEvent[1])->type() == QEvent::MetaCall)
        __tsan_acquire(receiverAndEvent[0]);
    return false;
});

#endif

/// Qt shares its painting among threads that meet unseen, unless it believes that it is on one of them already.
bool QThreadPool::contains(const QThread* /*thread*/) const
{
    return true;
}

/// A file dialog lists folders on another such thread. Tests type their paths, and need no list.
void QThread::start(Priority priority)
{
    if (!inherits("QFileInfoGatherer"))
        original<void(QThread*, Priority)>("_ZN7QThread5startENS_8PriorityE")(this, priority);
}

extern "C" const char* __tsan_default_suppressions()
{
    return "race:QWaitCondition::~QWaitCondition\n" // Qt Test joins its watchdog unseen, and then destroys what that waited on
           "race:__interceptor_pthread_cond_wait\n"
           "race:tzset_internal\n" // glibc's own lock on the time zone
           "race:qEnvironmentVariable\n" // and Qt's on the environment
           "race:QString::reallocData\n" // it copies a shared text, and then lets go of it unseen
           "race:QReadWriteLock::\n"; // Qt's lock-free list of spare locks
}
