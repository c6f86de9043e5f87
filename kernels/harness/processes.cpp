#include "runner.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace gpuci::harness {
namespace {

// A child and its parent take turns over a socket, a byte at a time: ready, go, done, and then
// the parent hangs up.

bool tell(int socket, char byte)
{
    return write(socket, &byte, 1) == 1;
}

std::optional<char> hear(int socket)
{
    char byte = 0;
    return read(socket, &byte, 1) == 1 ? std::optional(byte) : std::nullopt;
}

[[noreturn]] void measureWhenTold(const std::string& path, int socket)
{
    const int log = open((path + ".log").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    bool usable = false;
    try {
        const Schedule schedule = loadSchedule(path);
        Bench bench(openDevice(schedule));
        tell(socket, 0);
        if (const auto ownProcesses = hear(socket)) {
            bench.ownProcesses = static_cast<unsigned char>(*ownProcesses);
            usable = runSchedule(bench, schedule);
            Record("end").send();
        }
        std::fflush(nullptr);
        if (usable && tell(socket, 0))
            hear(socket);
        _exit(usable ? 0 : 1); // the driver frees everything faster than destructors would
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    _exit(1);
}

struct Child {
    std::string schedule;
    pid_t pid = 0;
    int socket = -1;
    std::string ending; ///< Set once it has ended.

    void reap()
    {
        int status = 0;
        if (!ending.empty() || waitpid(pid, &status, 0) < 0)
            return;
        ending = WIFSIGNALED(status) ? std::string("was killed by a signal: ") + strsignal(WTERMSIG(status))
                                     : "exited with status " + std::to_string(WEXITSTATUS(status));
    }
};

void start(Child& child, const std::vector<Child>& wave)
{
    std::array<int, 2> ends{};
    child.pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
    if (child.pid < 0)
        throw std::runtime_error(std::string("cannot start a process: ") + std::strerror(errno));
    child.socket = ends[0];
    if (child.pid == 0) {
        for (const Child& sibling : wave)
            close(sibling.socket);
        measureWhenTold(child.schedule, ends[1]);
    }
    close(ends[1]);
}

/// The end of what a process printed.
std::string output(const std::string& schedule)
{
    constexpr long kept = 4000;
    std::string text(kept, '\0');
    const int log = open((schedule + ".log").c_str(), O_RDONLY);
    const ssize_t count = pread(log, text.data(), text.size(), std::max<off_t>(lseek(log, 0, SEEK_END) - kept, 0));
    close(log);
    unlink((schedule + ".log").c_str());
    text.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return text;
}

void runWave(std::vector<Child> wave)
{
    for (Child& child : wave)
        start(child, wave);
    for (Child& child : wave)
        if (!hear(child.socket))
            child.reap();
    for (Child& child : wave) {
        Record("process").text("schedule", child.schedule).send();
        const auto alive = std::count_if(wave.begin(), wave.end(), [](const Child& each) { return each.ending.empty(); });
        if (child.ending.empty() && !(tell(child.socket, static_cast<char>(alive)) && hear(child.socket)))
            child.reap();
        Record("exit").text("ending", child.ending).text("output", output(child.schedule)).send();
    }
    for (const Child& child : wave)
        close(child.socket);
    for (Child& child : wave)
        child.reap();
}

} // namespace

void runInProcesses(const std::vector<std::string>& schedules, std::size_t together)
{
    std::vector<Child> wave;
    for (const std::string& schedule : schedules) {
        wave.emplace_back().schedule = schedule;
        if (wave.size() >= together || &schedule == &schedules.back())
            runWave(std::exchange(wave, {}));
    }
}

} // namespace gpuci::harness
