#include "app/terminal/interrupt.h"

#include "core/result/outcome.h"

#include <atomic>
#include <csignal>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

namespace gpuci {
namespace {

sem_t signalled; // posting to it is one of the few things that a signal handler may do
std::atomic_flag alreadySignalled;

void onSignal(int /*signal*/)
{
    if (alreadySignalled.test_and_set())
        _exit(static_cast<int>(ExitCode::Interrupted));
    sem_post(&signalled);
}

std::stop_token listen()
{
    const std::stop_source source;
    sem_init(&signalled, 0, 0);
    std::thread([source] {
        while (sem_wait(&signalled) != 0) { }
        source.request_stop();
    }).detach();
    std::signal(SIGINT, onSignal);
    std::signal(SIGTERM, onSignal);
    if (std::signal(SIGHUP, onSignal) == SIG_IGN)
        std::signal(SIGHUP, SIG_IGN); // nohup
    return source.get_token();
}

} // namespace

std::stop_token interruption()
{
    static const std::stop_token token = listen();
    return token;
}

} // namespace gpuci
