#include "core/host/step_exit.h"

#include "remote/text.h"

#include <cstring>

namespace gpuci {

StepExit StepExit::parse(const QString& word)
{
    const qsizetype known = QStringList{"timeout", "unheard", "lingering"}.indexOf(word);
    return {static_cast<Kind>(known + 1), word.toInt()};
}

QString StepExit::describe(const QString& what, double seconds, const QString& key) const
{
    switch (kind) {
    case Kind::TimedOut: return text("{} did not finish in {} s. If it is only slow, raise {}.", what, seconds, key);
    case Kind::OutputLost:
        return text("{} lost part of its output: its reader was killed, or its errors passed 2 GiB or filled the disk", what);
    case Kind::Lingering:
        return text("{} ended, but left a process behind that held its output open for over {} s. Wait for it, or redirect its output.",
            what, seconds);
    case Kind::Exited: break;
    }
    return code > 128 && code < 128 + 32 ? text("{} was killed by a signal: {}", what, strsignal(code - 128))
                                         : text("{} exited with status {}", what, code);
}

} // namespace gpuci
