#pragma once

// A schedule as text: its fields in order, with each string and list led by its length.

#include "schedule.h"

#include <istream>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace gpuci::harness {

/// Walks a value's fields in one order, whichever way `Stream` points.
template <class Stream> class Codec {
public:
    explicit Codec(Stream& stream)
        : m_stream(stream)
    {
        m_stream.imbue(std::locale::classic());
        m_stream.precision(17);
    }

    template <class T> void operator()(T& value)
    {
        if constexpr (std::is_enum_v<T>) {
            auto number = static_cast<int>(value);
            (*this)(number);
            value = static_cast<T>(number);
        } else if constexpr (!std::is_arithmetic_v<T>) {
            std::apply([this](auto&... field) { ((*this)(field), ...); }, value.fields());
        } else if constexpr (reading) {
            if (!(m_stream >> value) || m_stream.get() != ' ')
                throw std::runtime_error("the schedule is incomplete; is the disk full?");
        } else {
            m_stream << value << ' ';
        }
    }

    void operator()(std::string& text)
    {
        resize(text);
        if constexpr (reading)
            m_stream.read(text.data(), static_cast<std::streamsize>(text.size()));
        else
            m_stream << text;
    }

    template <class T> void operator()(std::vector<T>& list)
    {
        resize(list);
        for (T& item : list)
            (*this)(item);
    }

    template <class T, std::size_t N> void operator()(std::array<T, N>& list)
    {
        for (T& item : list)
            (*this)(item);
    }

    template <class T> void operator()(std::optional<T>& value)
    {
        bool present = value.has_value();
        (*this)(present);
        if (present)
            (*this)(value ? *value : value.emplace());
    }

private:
    static constexpr bool reading = std::is_base_of_v<std::istream, Stream>;

    template <class Container> void resize(Container& container)
    {
        std::size_t size = container.size();
        (*this)(size);
        container.resize(size);
    }

    Stream& m_stream;
};

inline std::string writeSchedule(Schedule schedule)
{
    std::ostringstream text;
    Codec{text}(schedule);
    return text.str();
}

inline Schedule readSchedule(std::istream& text)
{
    Schedule schedule;
    Codec{text}(schedule);
    return schedule;
}

} // namespace gpuci::harness
