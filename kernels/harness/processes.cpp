#include "processes.h"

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

// A child gets its schedule's path over a socket. Then it and its parent take turns, a byte at a time:
// ready, go, done, and the parent hangs up.
constexpr char leaving = 1; ///< For "done", from a child that does not wait.

bool sendByte(int socket, char byte)
{
    return write(socket, &byte, 1) == 1;
}

std::optional<char> receiveByte(int socket)
{
    char byte = 0;
    return read(socket, &byte, 1) == 1 ? std::optional(byte) : std::nullopt;
}

/// All of these stay loaded. What fails here fails again once there is a log to say so in.
void wake(const std::string& uuid)
{
    try {
        const Telemetry telemetry(wakeDevice(uuid));
        const Library tracer(environment("GPUCI_CUPTI"));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    }
}

[[noreturn]] void measureWhenTold(Runtime& runtime, int socket)
{
    std::string path;
    for (auto byte = receiveByte(socket); byte != '\n'; byte = receiveByte(socket)) {
        if (!byte)
            _exit(0);
        path += *byte;
    }
    const int log = open((path + ".log").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    bool usable = false;
    try {
        const Schedule schedule = loadSchedule(path);
        Bench bench(runtime.open(schedule));
        sendByte(socket, 0);
        if (const auto ownProcesses = receiveByte(socket)) {
            bench.ownProcesses = static_cast<unsigned char>(*ownProcesses);
            usable = runSchedule(runtime, bench, schedule);
            Record("end").send();
        }
        std::fflush(nullptr);
        if (const bool lingers = usable && runtime.mayLinger(); usable && sendByte(socket, lingers ? 0 : leaving) && lingers)
            receiveByte(socket);
        _exit(usable ? 0 : 1); // the driver frees everything faster than destructors would
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    _exit(1);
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

} // namespace

void Processes::standBy(const std::string& uuid, std::size_t count)
{
    while (m_children.size() < count)
        start(uuid);
}

void Processes::run(const std::vector<std::string>& schedules, std::size_t together)
{
    std::vector<std::string> wave;
    for (const std::string& schedule : schedules) {
        wave.push_back(schedule);
        if (wave.size() >= together || &schedule == &schedules.back())
            runWave(std::exchange(wave, {}));
    }
    dismiss(0);
}

void Processes::Child::reap()
{
    int status = 0;
    if (!ending.empty() || waitpid(pid, &status, 0) < 0)
        return;
    ending = WIFSIGNALED(status) ? std::string("was killed by a signal: ") + strsignal(WTERMSIG(status))
                                 : "exited with status " + std::to_string(WEXITSTATUS(status));
}

void Processes::start(const std::string& uuid)
{
    std::array<int, 2> ends{};
    Child& child = m_children.emplace_back();
    child.pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? m_runtime.startProcess() : -1;
    if (child.pid < 0)
        throw std::runtime_error(std::string("cannot start a process: ") + std::strerror(errno));
    child.socket = ends[0];
    if (child.pid == 0) {
        for (const Child& sibling : m_children)
            close(sibling.socket);
        if (!uuid.empty())
            wake(uuid);
        measureWhenTold(m_runtime, ends[1]);
    }
    close(ends[1]);
}

void Processes::runWave(const std::vector<std::string>& schedules)
{
    dismiss(schedules.size());
    standBy({}, schedules.size());
    for (std::size_t i = 0; i < schedules.size(); ++i) {
        m_children[i].schedule = schedules[i];
        for (const char byte : schedules[i] + '\n')
            sendByte(m_children[i].socket, byte);
    }
    for (Child& child : m_children)
        if (!receiveByte(child.socket))
            child.reap();
    for (Child& child : m_children) {
        Record("process").text("schedule", child.schedule).send();
        const auto alive = std::count_if(m_children.begin(), m_children.end(), [](const Child& each) { return each.ending.empty(); });
        const auto done =
            child.ending.empty() && sendByte(child.socket, static_cast<char>(alive)) ? receiveByte(child.socket) : std::nullopt;
        if (!done || done == leaving)
            child.reap();
        Record("exit").text("ending", done ? "" : child.ending).text("output", output(child.schedule)).send();
    }
    dismiss(0);
}

void Processes::dismiss(std::size_t kept)
{
    for (std::size_t i = kept; i < m_children.size(); ++i)
        close(m_children[i].socket);
    for (; m_children.size() > kept; m_children.pop_back())
        m_children.back().reap();
}

} // namespace gpuci::harness
