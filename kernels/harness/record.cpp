#include "record.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace gpuci::harness {
namespace {

constexpr int recordDescriptor = 3;

std::string quoted(const std::string& text)
{
    std::string json = "\"";
    for (const char c : text) {
        std::array<char, 8> escaped{c};
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
            std::snprintf(escaped.data(), escaped.size(), "\\u%04x", c);
        json += escaped.data();
    }
    return json + '"';
}

template <class T, class Format> std::string list(const std::vector<T>& values, Format format)
{
    std::string json;
    for (const T& value : values)
        json += (json.empty() ? "" : ",") + format(value);
    return '[' + json + ']';
}

} // namespace

Record::Record(const char* type)
    : m_json("{\"type\":" + quoted(type))
{
}

Record& Record::text(const char* key, const std::string& value)
{
    return add(key, quoted(value));
}

Record& Record::texts(const char* key, const std::vector<std::string>& values)
{
    return add(key, list(values, quoted));
}

Record& Record::flag(const char* key, bool value)
{
    return add(key, value ? "true" : "false");
}

Record& Record::numbers(const char* key, const std::vector<double>& values)
{
    return add(key, list(values, format));
}

std::string Record::format(double value)
{
    if (!std::isfinite(value))
        return "null";
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), value == std::floor(value) ? "%.17g" : "%.7g", value);
    // A measured program may have chosen a locale with decimal commas.
    std::replace(digits.begin(), digits.end(), ',', '.');
    return digits.data();
}

Record& Record::add(const char* key, const std::string& json)
{
    m_json += ',' + quoted(key) + ':' + json;
    return *this;
}

void Record::send() const
{
    static std::mutex mutex; // the deadline's thread also writes
    const std::lock_guard lock(mutex);
    // The first line break ends whatever a killed process left half written.
    const std::string line = '\n' + m_json + "}\n";
    for (std::size_t sent = 0; sent < line.size();) {
        const ssize_t count = write(recordDescriptor, line.data() + sent, line.size() - sent);
        if (count < 0 && errno != EINTR)
            _exit(1); // nobody is listening any more
        sent += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
}

void announceStage(int caseId, const char* name)
{
    Record("stage").number("case", caseId).text("name", name).send();
}

} // namespace gpuci::harness
