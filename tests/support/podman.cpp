#include "tests/support/podman.h"

#include "core/text/input_error.h"
#include "remote/tool.h"

#include <QStandardPaths>
#include <unistd.h>

namespace gpuci::testing {
namespace {

// Debian's BusyBox may be linked dynamically. Its libraries go in /usr, where the host's can cover them.
constexpr auto makeImage = R"sh(set -e
mkdir -p "$1/bin" "$1/etc" "$1/tmp" "$1/root" "$1/usr/lib" "$1/usr/lib64" && cd "$1" && chmod 755 . && chmod 1777 tmp
ln -s usr/lib usr/lib64 .
cp "$(command -v busybox)" bin
for tool in $(bin/busybox --list); do [ -e "bin/$tool" ] || ln -s busybox "bin/$tool"; done
for library in $(ldd bin/busybox | grep -o '/[^ ]*'); do mkdir -p ".${library%/*}" && cp -L "$library" ".$library"; done
echo busybox >etc/image
echo 'root:x:0:0:root:/root:/bin/sh' >etc/passwd
tar cf "$1.tar" .)sh";

// A misspelt image must not send Podman to any registry. Tests of a failing pull name a port of their own.
constexpr auto registries = R"(unqualified-search-registries = []
[[registry]]
location = "localhost"
blocked = true
[[registry]]
location = "docker.io"
blocked = true
)";

constexpr auto engine = R"([containers]
netns = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "runc"
lock_type = "file"
tmp_dir = "{0}/tmp"
[network]
network_config_dir = "{0}/networks"
)";

} // namespace

QString Podman::unavailable()
{
    for (const QString name : {"podman", "busybox"})
        if (QStandardPaths::findExecutable(name).isEmpty())
            return name + " is not installed";
    return geteuid() == 0 ? "" : "a private Podman needs root";
}

Podman::Podman()
{
    writeFile(m_folder.filePath("storage.conf"),
        text("[storage]\ndriver = \"vfs\"\ngraphroot = \"{0}/store\"\nrunroot = \"{0}/run\"\n", m_folder.path()).toUtf8());
    writeFile(m_folder.filePath("containers.conf"), text(engine, m_folder.path()).toUtf8());
    writeFile(m_folder.filePath("registries.conf"), registries);
    const QString errors = remote::runTool("sh", {"-c", makeImage, "sh", m_folder.filePath("image")}).errors;
    const QString said = run({"import", m_folder.filePath("image.tar"), image});
    if (!run({"images"}).contains("busybox"))
        throw std::runtime_error(qPrintable("cannot make an image:\n" + errors + '\n' + said));
}

Podman::~Podman()
{
    run({"rm", "--all", "--force", "--time", "1"});
}

QString Podman::hostTools()
{
    return "[-v, '/usr:/usr:ro', -v, '/etc/alternatives:/etc/alternatives:ro', -v, '/etc/OpenCL:/etc/OpenCL:ro', "
           "-v, '/etc/ld.so.cache:/etc/ld.so.cache:ro']";
}

QMap<QString, QString> Podman::variables() const
{
    return {{"CONTAINERS_CONF", m_folder.filePath("containers.conf")}, {"CONTAINERS_STORAGE_CONF", m_folder.filePath("storage.conf")},
        {"CONTAINERS_REGISTRIES_CONF", m_folder.filePath("registries.conf")}};
}

void Podman::addTo(Sandbox& sandbox) const
{
    const QMap<QString, QString> all = variables();
    for (const QString& name : all.keys())
        sandbox.environment.insert(name, all[name]);
}

QString Podman::run(const QStringList& arguments) const
{
    QStringList words;
    const QMap<QString, QString> all = variables();
    for (const QString& name : all.keys())
        words << name + '=' + all[name];
    const remote::ToolOutput done = remote::runTool("env", words + QStringList{"podman"} + arguments);
    return done.succeeded ? QString::fromUtf8(done.output).trimmed() : done.errors;
}

QStringList Podman::containers() const
{
    return run({"ps", "--all", "--format", "{{.Names}}"}).split('\n', Qt::SkipEmptyParts);
}

} // namespace gpuci::testing
