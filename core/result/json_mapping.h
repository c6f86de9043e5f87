#pragma once

// Two visitors that let one description of a struct's fields both write it and read it.

#include "core/result/result.h"
#include "core/text/input_error.h"

#include <QJsonArray>
#include <QJsonObject>
#include <cmath>

namespace gpuci::json {

/// Wraps an enum with its spellings.
template <class Enum> struct Named {
    Enum& value;
    const QStringList& names;
};

template <class T> inline constexpr bool isVector = false;
template <class T> inline constexpr bool isVector<std::vector<T>> = true;
template <> inline constexpr bool isVector<QStringList> = true;

/// Specialised for each struct, with `template <class Visitor> static void visit(Visitor&, T&)`.
template <class T> struct Mapping;

class Writer {
public:
    static constexpr bool reading = false;

    template <class T> static QJsonValue write(const T& value)
    {
        if constexpr (std::is_same_v<T, Parameters>) {
            QJsonObject object;
            for (const auto& [name, written] : value) {
                const auto number = toNumber(written);
                object[name] = number && std::abs(*number) < 1e15 ? QJsonValue(*number) : QJsonValue(written);
            }
            return object;
        } else if constexpr (isVector<T>) {
            QJsonArray array;
            for (const auto& item : value)
                array.append(write(item));
            return array;
        } else if constexpr (std::is_same_v<T, QDateTime>) {
            return value.toUTC().toString(Qt::ISODateWithMs);
        } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, QString>) {
            return value;
        } else if constexpr (std::is_arithmetic_v<T>) {
            return static_cast<double>(value);
        } else {
            Writer writer;
            Mapping<T>::visit(writer, const_cast<T&>(value)); // the Writer only reads it
            return writer.m_object;
        }
    }

    template <class T> void required(const char* key, const T& value) { m_object[QLatin1String(key)] = write(value); }
    template <class Enum> void required(const char* key, Named<Enum> named)
    {
        required(key, named.names[static_cast<qsizetype>(named.value)]);
    }
    template <class Enum> void operator()(const char* key, Named<Enum> named) { required(key, named); }

    /// What is empty is left out.
    template <class T> void operator()(const char* key, const T& value)
    {
        const QJsonValue json = write(value);
        if (json != QJsonValue("") && json != QJsonArray() && json != QJsonObject())
            m_object[QLatin1String(key)] = json;
    }

    template <class T> void operator()(const char* key, const std::optional<T>& value)
    {
        if (value)
            required(key, *value);
    }

private:
    QJsonObject m_object;
};

class Reader {
public:
    static constexpr bool reading = true;

    /// Thrown with the path of the field at fault, which grows as it rises.
    struct Mistake {
        QString path;
        QString problem;
    };

    template <class T> static void read(const QJsonValue& json, T& value)
    {
        if constexpr (std::is_same_v<T, Parameters>) {
            expect(json.isObject(), "must be an object");
            const QJsonObject object = json.toObject();
            for (auto entry = object.begin(); entry != object.end(); ++entry) {
                expect(entry->isDouble() || entry->isString() || entry->isBool(), "must hold numbers and text");
                value.push_back({entry.key(), entry->isDouble() ? numberText(entry->toDouble()) : entry->toVariant().toString()});
            }
        } else if constexpr (isVector<T>) {
            expect(json.isArray(), "must be a list");
            for (const auto& item : json.toArray()) {
                try {
                    read(item, value.emplace_back());
                } catch (Mistake& mistake) {
                    mistake.path.prepend(text("[{}]", value.size() - 1));
                    throw;
                }
            }
        } else if constexpr (std::is_same_v<T, QDateTime>) {
            value = QDateTime::fromString(json.toString(), Qt::ISODateWithMs);
        } else if constexpr (std::is_same_v<T, QString>) {
            expect(json.isString(), "must be text");
            value = json.toString();
        } else if constexpr (std::is_same_v<T, bool>) {
            expect(json.isBool(), "must be true or false");
            value = json.toBool();
        } else if constexpr (std::is_arithmetic_v<T>) {
            const double number = json.toDouble();
            constexpr auto lowest = static_cast<long double>(std::numeric_limits<T>::lowest());
            constexpr auto highest = static_cast<long double>(std::numeric_limits<T>::max());
            expect(json.isDouble() && number >= lowest && number <= highest, "must be a number");
            value = static_cast<T>(number);
        } else {
            expect(json.isObject(), "must be an object");
            Reader reader;
            reader.m_object = json.toObject();
            Mapping<T>::visit(reader, value);
        }
    }

    bool has(const char* key) const { return !m_object[QLatin1String(key)].isUndefined() && !m_object[QLatin1String(key)].isNull(); }

    template <class T> void required(const char* key, T&& value)
    {
        if (!has(key))
            throw Mistake{text(".{}", key), "is missing"};
        (*this)(key, std::forward<T>(value));
    }

    template <class T> void operator()(const char* key, T& value)
    {
        try {
            if (has(key))
                read(m_object.value(QLatin1String(key)), value);
        } catch (Mistake& mistake) {
            mistake.path.prepend(text(".{}", key));
            throw;
        }
    }

    template <class T> void operator()(const char* key, std::optional<T>& value)
    {
        if (has(key))
            (*this)(key, value.emplace());
    }

    template <class Enum> void operator()(const char* key, Named<Enum> named)
    {
        const qsizetype position = named.names.indexOf(m_object.value(QLatin1String(key)).toString());
        if (position >= 0)
            named.value = static_cast<Enum>(position);
        else if (has(key))
            throw Mistake{text(".{}", key), "must be one of " + named.names.join(", ")};
    }

    static void expect(bool holds, const char* problem)
    {
        if (!holds)
            throw Mistake{{}, problem};
    }

private:
    QJsonObject m_object;
};

} // namespace gpuci::json
