#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpuci::harness {

/// One line of JSON for the application. Records travel on descriptor 3, apart from whatever
/// the measured code prints.
class Record {
public:
    explicit Record(const char* type);

    Record& text(const char* key, const std::string& value);
    Record& texts(const char* key, const std::vector<std::string>& values);
    Record& flag(const char* key, bool value);
    Record& numbers(const char* key, const std::vector<double>& values);

    template <class Number> Record& number(const char* key, Number value) { return add(key, format(static_cast<double>(value))); }

    template <class Number> Record& number(const char* key, std::optional<Number> value) { return value ? number(key, *value) : *this; }

    void send() const;

private:
    static std::string format(double value);
    Record& add(const char* key, const std::string& json);

    std::string m_json;
};

/// The process may not survive what follows, so the application is told what it was trying. "" ends the stage.
void announceStage(int caseId, const char* name);

} // namespace gpuci::harness
